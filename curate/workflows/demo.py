"""The whole chain, offline, on packaged faces."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageFilter, ImageOps

from curate.classifiers.train import Training, train_attributes
from curate.common.names import absolute
from curate.evaluation.evaluate import Evaluation, evaluate
from curate.ingest.add import Added, add
from curate.reports.page import report
from curate.tables.cells import write_csv
from curate.workflows.orl import orl_faces
from curate.workspace import Progress, Workspace
from data_manifests.demo_labels import demo_labels
from data_manifests.errors import CurateError

METHODS = ("umlbp", "umlbp-lda", "umlbp-lda+attributes", "fused")
# Every model learns from these subjects, and is tested on the others.
_LAST_TRAINING_SUBJECT = 20
# Of so few, a random fifth would leave some attribute with one class only.
_HELD_OUT = (2, 9, 13, 16)
_MARKER = ".curate-demo"


@dataclass(frozen=True)
class Demo:
    added: Added
    training: Training
    evaluation: Evaluation
    workspace: str
    report: str


def demo(folder: str | Path = "curate-demo", *, progress: Progress | None = None) -> Demo:
    """Curate, train and evaluate on the ORL faces. An earlier demo in `folder` is replaced."""
    root = absolute(folder)
    faces = list(orl_faces())
    _clear(root)
    workspace, photos = Workspace(root, progress=progress), root / "demo-photos"
    workspace.make_root()
    (root / _MARKER).touch()
    labels, protocol = _lay_out(faces, photos)
    _plant({subject: face for subject, photo, face in faces if photo == 1}, photos / "planted")
    corpus = [photos / "training", photos / "planted"]
    added = add(workspace, corpus, labels=[labels], creator="AT&T Laboratories Cambridge")
    training = train_attributes(workspace)
    evaluation = evaluate(workspace, protocol, methods=METHODS)
    return Demo(added, training, evaluation, str(root), str(report(workspace)))


def _clear(root: Path) -> None:
    if not root.exists() or not any(root.iterdir()):
        return
    if not (root / _MARKER).exists():
        raise CurateError(
            f"{root} holds other things than a demo. Name a new folder with --workspace."
        )
    earlier = Workspace(root)
    with earlier.writing() as db:
        photos = str(root / "demo-photos")
        foreign = db.execute(
            """
            SELECT 1 FROM sources WHERE instr(source, '/demo-photos/') = 0
            UNION SELECT 1 FROM tasks UNION SELECT 1 FROM corrections
            """
        )
        if foreign.fetchone() or earlier.gallery_file.exists() or earlier.matcher_file.exists():
            raise CurateError(
                f"{root} holds work of yours. Delete it, or name a new folder with --workspace."
            )
        shutil.rmtree(photos, ignore_errors=True)
    earlier.close()
    for folder in earlier.originals, earlier.models:
        shutil.rmtree(folder, ignore_errors=True)
    for file in root.glob(f"{earlier.database.name}*"):
        file.unlink()


def _lay_out(faces: list[tuple[int, int, Image.Image]], folder: Path) -> tuple[Path, Path]:
    """Save the photos, a label table and a protocol, as a user would have them."""
    labelled, roles = [], []
    for subject, photo, face in faces:
        trains = subject <= _LAST_TRAINING_SUBJECT
        name = f"s{subject:02}"
        file = f"{'training' if trains else 'testing'}/{name}/{name}-{photo:02}.png"
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        face.save(folder / file)
        roles.append((file, name, "train" if trains else "gallery" if photo == 1 else "probe"))
        if trains:
            split = "test" if subject in _HELD_OUT else "train"
            labelled.append((file, name, split, *demo_labels(subject, photo).values()))
    labels, protocol = folder / "labels.csv", folder / "protocol.csv"
    labels.write_bytes(write_csv(("file", "subject", "split", *demo_labels(1, 1)), labelled))
    protocol.write_bytes(write_csv(("path", "subject", "role"), roles))
    return labels, protocol


def _plant(faces: dict[int, Image.Image], folder: Path) -> None:
    """Copies and bad files, of the kinds that a crawl brings."""
    folder.mkdir()
    group = Image.new("L", (2 * faces[5].width, faces[5].height))
    group.paste(faces[5])
    group.paste(faces[9], (faces[5].width, 0))
    planted = {
        "identical.png": faces[1],
        "recompressed.jpg": faces[3],
        "mirrored.jpg": ImageOps.mirror(faces[10]),
        "bordered.jpg": ImageOps.expand(faces[12], 14, "white"),
        "blurred.jpg": faces[15].filter(ImageFilter.GaussianBlur(2.2)),
        "tiny.jpg": faces[16].resize((55, 67)),
        "two-people.jpg": group,
        "no-face.jpg": Image.radial_gradient("L"),
    }
    for name, picture in planted.items():
        picture.save(folder / name)
    (folder / "truncated.jpg").write_bytes((folder / "mirrored.jpg").read_bytes()[:900])
    (folder / "error-page.jpg").write_text("<!doctype html><title>404</title>")
