"""Rank-1 on London's `pose` probes with a mask, and with another person's lower face."""

from functools import cache

import dlib
import numpy as np
import pandas as pd
from PIL import Image

import curate
from benchmarks.common import arguments, scratch, table
from benchmarks.disguises import masked, swapped
from data_manifests.downloads import package_folder
from periocular.crops import locate
from periocular.finders.dlib.model_file import locate_model
from periocular.image import Picture


def disguise(probes, folder):
    """Add a column of paths for each disguise."""
    random = np.random.default_rng(0)

    @cache
    def landmarks(path):
        return locate(Picture(path.read_bytes())).landmarks

    def load(path):
        return np.asarray(Image.open(path)), landmarks(path)

    def save(kind, path, pixels):
        Image.fromarray(pixels).save(folder / f"{kind}-{path.name}", quality=92)
        return folder / f"{kind}-{path.name}"

    # The same view of the next person.
    donors = probes.groupby(probes.path.map(lambda path: path.stem[-2:])).path.transform(
        lambda p: np.roll(p, 1)
    )
    probes["plain"] = probes.path
    probes["masked"] = [save("masked", p, masked(*load(p), random)) for p in probes.path]
    probes["swapped"] = [
        save("swapped", own, swapped(*load(own), *load(donor)))
        for own, donor in zip(probes.path, donors, strict=True)
    ]


def lay_out(rows, folder):
    for row in rows.itertuples():
        (folder / row.subject).mkdir(parents=True, exist_ok=True)
        (folder / row.subject / row.path.name).symlink_to(row.path)
    return folder


def read_london(folder):
    rows = pd.read_csv(folder / "protocol.csv", dtype=str)
    return rows.assign(path=[folder / path for path in rows.path])


def resnet():
    """dlib's whole-face network, behind its own detector."""
    detector, predictor = (
        dlib.get_frontal_face_detector(),
        dlib.shape_predictor(str(locate_model())),
    )
    weights = (
        package_folder("face_recognition_models")
        / "models/dlib_face_recognition_resnet_model_v1.dat"
    )
    network = dlib.face_recognition_model_v1(str(weights))

    def embed(path):
        pixels = np.asarray(Image.open(path).reduce(2))
        boxes = detector(pixels)
        return (
            np.array(network.compute_face_descriptor(pixels, predictor(pixels, boxes[0])))
            if boxes
            else None
        )

    return embed


def main():
    rows, embed = read_london(arguments(__doc__, "london").london), resnet()
    probes = rows[rows.condition == "pose"].copy()
    kinds = "plain", "masked", "swapped"
    outcomes = {(method, kind): [] for method in ("fused", "dlib ResNet") for kind in kinds}
    with scratch() as folder:
        disguise(probes, folder)
        for fold, own in probes.groupby("fold"):
            # Only the probes are disguised: training and gallery are as in the protocol.
            gallery = rows[(rows.fold == fold) & (rows.role == "gallery")]
            workspace = curate.Workspace(folder / fold)
            curate.train_matcher(
                workspace, lay_out(rows[rows.fold != fold], folder / f"train{fold}")
            )
            curate.enroll(workspace, lay_out(gallery, folder / f"gallery{fold}"))
            known = {row.subject: embed(row.path) for row in gallery.itertuples()}
            known = pd.DataFrame(
                {name: vector for name, vector in known.items() if vector is not None}
            )
            for kind in kinds:
                for subject, path, found in zip(
                    own.subject, own[kind], curate.identify(workspace, own[kind]), strict=True
                ):
                    ours = found.candidates[0].subject if found.candidates else None
                    theirs = (
                        None
                        if (vector := embed(path)) is None
                        else (known.sub(vector, axis=0) ** 2).sum().idxmin()
                    )
                    for method, name in ("fused", ours), ("dlib ResNet", theirs):
                        outcomes[method, kind].append((name == subject, name is None))
    table(
        ("Method", "Probes", "Rank-1", "No face found"),
        ((*key, *map(float, np.mean(results, axis=0))) for key, results in outcomes.items()),
    )


if __name__ == "__main__":
    main()
