"""Sets of photos of known people, as the rows of a protocol."""

import numpy as np
import pandas as pd
from PIL import Image

import curate
from benchmarks.common import scratch
from curate.extraction import read_faces, stack
from periocular.crops import Framing


def read_london(folder):
    rows = pd.read_csv(folder / "protocol.csv", dtype=str)
    return rows.assign(path=[folder / path for path in rows.path])


def read_cfp(folder):
    """Subjects 1 to 250 in two folds, with each one's first photo as the gallery.

    A probe that is a copy of the gallery photo would match itself, so it is left out.
    """
    rows = []
    for number in range(1, 251):
        first, *others = sorted((folder / f"{number:03}").rglob("*.jpg"))
        others = [path for path in others if "profile" not in path.relative_to(folder).parts]
        subject, fold, enrolled = f"cfp{number:03}", str(int(number > 125)), _sketch(first)
        rows.append((first, subject, "gallery", "first", fold))
        probes = (path for path in others if _sketch(path) @ enrolled < 0.99)
        rows += [(path, subject, "probe", "web", fold) for path in probes]
    return pd.DataFrame(rows, columns=["path", "subject", "role", "condition", "fold"])


def read_mfr2(folder):
    """Each person's first bare photo as the gallery, and every masked one as a probe."""
    names = ["subject", "number", "mask"]
    rows = pd.read_csv(folder / "mfr2_labels.txt", names=names, skipinitialspace=True)
    rows["path"] = [folder / s / f"{s}_{n:04}.png" for s, n, _ in rows.to_numpy()]
    bare = rows["mask"] == "no-mask"
    gallery = rows[bare].drop_duplicates("subject").assign(role="gallery", condition="bare")
    probes = rows[~bare].assign(role="probe", condition="masked")
    return pd.concat([gallery, probes]).drop(columns=["number", "mask"])


def read_celeba(folder, fewest=3):
    """Among images 1 to 10,000, the people who have at least this many."""
    names = ["path", "subject"]
    rows = pd.read_csv(folder / "identity_CelebA.txt", sep=r"\s+", names=names, dtype=str)
    rows = rows[rows.path <= "010000.jpg"].sort_values(["subject", "path"])
    rows = rows[rows.groupby("subject").path.transform("size") >= fewest]
    return rows.assign(path=[folder / "images" / name for name in rows.path])


def features_of(rows, descriptors, with_flawed=False, **framing):
    """The rows whose main face `identify` would search for, and their features."""
    with scratch() as folder:
        workspace = curate.Workspace(folder)
        photos, finder = curate.Capture().photos(rows.path), workspace.finder
        found = read_faces(
            workspace, photos, descriptors, Framing(**framing), finder, main_only=True
        )
        features, usable = stack(
            (f.features if with_flawed or not f.flaw else None for (f,) in found), len(rows)
        )
    return rows.iloc[usable].reset_index(drop=True), features


def trained_on(training, tested):
    """One fold, in which all of `tested` is enrolled at once."""
    return pd.concat([training.assign(role="train"), tested]).drop(columns="fold")


def save_protocol(rows, path):
    rows.to_csv(path, index=False)
    return path


def lay_out(rows, folder):
    """Link the photos as `folder/SUBJECT/photo`."""
    for row in rows.itertuples():
        (folder / row.subject).mkdir(parents=True, exist_ok=True)
        (folder / row.subject / row.path.name).symlink_to(row.path)
    return folder


def _sketch(path):
    with Image.open(path) as image:
        image.draft("L", (32, 32))
        tones = np.asarray(image.convert("L").resize((24, 24)), float).ravel()
    return (tones - tones.mean()) / np.linalg.norm(tones - tones.mean())
