"""The whole chain, offline, on packaged faces."""

import io
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageFilter, ImageOps

from curate.classifiers.results import Training
from curate.classifiers.runs import model_files
from curate.common.names import absolute
from curate.db.migrations import backups
from curate.evaluation.evaluate import Evaluation, evaluate
from curate.ingest.add import Added, add
from curate.reports.page import report
from curate.tables.cells import write_csv
from curate.workflows.orl import orl_faces
from curate.workflows.train_attributes import train_attributes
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
    """Curate, train and evaluate on the ORL faces.

    Parameters
    ----------
    folder : str or Path
        The demo's workspace. An earlier demo in it is replaced, and nothing else.
    progress : callable, optional
        As for `Workspace`.

    Returns
    -------
    Demo

    Examples
    --------
    >>> print(curate.demo().report)
    """
    root = absolute(folder)
    faces = list(orl_faces())
    planted = _planted({subject: face for subject, photo, face in faces if photo == 1})
    _clear(root, {*(_file_of(subject, photo) for subject, photo, _ in faces), *planted})
    workspace, photos = Workspace(root, progress=progress), root / "demo-photos"
    workspace.make_root()
    (root / _MARKER).touch()
    labels, protocol = _lay_out(faces, photos)
    (photos / "planted").mkdir(exist_ok=True)
    for name, content in planted.items():
        (photos / name).write_bytes(content)
    trained_on = (_file_of(s, photo) for s, photo, _ in faces if s <= _LAST_TRAINING_SUBJECT)
    corpus = [photos / name for name in (*trained_on, *planted)]
    added = add(workspace, corpus, labels=[labels], creator="AT&T Laboratories Cambridge")
    training = train_attributes(workspace)
    evaluation = evaluate(workspace, protocol, methods=METHODS)
    return Demo(added, training, evaluation, str(root), str(report(workspace)))


def _clear(root: Path, photos: set[str]) -> None:
    """Delete an earlier demo's corpus and models. `photos` are the files that a demo makes."""
    if not root.exists() or not any(root.iterdir()):
        return
    if not (root / _MARKER).exists():
        raise CurateError(f"{root} holds other things than a demo. Name a new folder.")
    earlier = Workspace(root)
    with earlier.writing() as db:
        added = {
            name.replace(os.sep, "/").rpartition("/demo-photos/")[2]
            for name in db.sightings.names()
        }
        has_work = added - photos or db.reviews.count_tasks() or db.statements.has_own_work()
        if has_work or earlier.gallery_file.exists() or earlier.matcher_file.exists():
            raise CurateError(f"{root} holds work of yours. Name a new folder for the demo.")
        models = model_files(earlier)
        made = [*earlier.stored_originals(), *models, *backups(earlier.database)]
    earlier.close()
    made += [Path(f"{earlier.database}{suffix}") for suffix in ("-wal", "-shm", "")]
    for path in made:
        path.unlink(missing_ok=True)
    for folder in {path.parent for path in models}:
        with suppress(OSError):  # It holds something of the user's.
            folder.rmdir()


def _file_of(subject: int, photo: int) -> str:
    part = "training" if subject <= _LAST_TRAINING_SUBJECT else "testing"
    return f"{part}/s{subject:02}/s{subject:02}-{photo:02}.png"


def _lay_out(faces: list[tuple[int, int, Image.Image]], folder: Path) -> tuple[Path, Path]:
    """Save the photos, a label table and a protocol, as a user would have them."""
    labelled, roles = [], []
    for subject, photo, face in faces:
        trains = subject <= _LAST_TRAINING_SUBJECT
        name = f"s{subject:02}"
        file = _file_of(subject, photo)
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


def _planted(faces: dict[int, Image.Image]) -> dict[str, bytes]:
    """Copies and bad files, of the kinds that a crawl brings."""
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
    files = {}
    for name, picture in planted.items():
        picture.save(content := io.BytesIO(), "PNG" if name.endswith(".png") else "JPEG")
        files[name] = content.getvalue()
    files["truncated.jpg"] = files["mirrored.jpg"][:900]
    files["error-page.jpg"] = b"<!doctype html><title>404</title>"
    return {f"planted/{name}": content for name, content in files.items()}
