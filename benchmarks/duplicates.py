"""Copies found and photos wrongly merged, beside whole-image pHash and CleanVision."""

import contextlib
import io
from collections import defaultdict

import imagehash
import numpy as np
from PIL import Image
from scipy.sparse.csgraph import connected_components

import curate
from benchmarks.common import arguments, scratch, table
from benchmarks.edits import EDITS


def lay_out(london, folder):
    """All 612 photos, 30 larger originals and nine edits of 100. Names read `photo.kind.jpg`."""
    random, photos = np.random.default_rng(1), sorted(london.glob("subjects/*/*.jpg"))
    folder.mkdir()
    for kind, paths in ("original", photos), ("full-size", london.glob("full-size/*.jpg")):
        for path in paths:
            (folder / f"{path.stem}.{kind}.jpg").write_bytes(path.read_bytes())
    for path in random.choice(photos, 100, replace=False):
        for kind, edit in EDITS.items():
            (folder / f"{path.stem}.{kind}.jpg").write_bytes(edit(Image.open(path), random))
    return sorted(map(str, folder.iterdir()))


def by_phash(files):
    bits = np.array([imagehash.phash(Image.open(file)).hash.ravel() for file in files], int)
    near = bits @ (1 - bits.T) + (1 - bits) @ bits.T <= 10
    return dict(zip(files, connected_components(near)[1], strict=True))


def by_cleanvision(files):
    from cleanvision import Imagelab

    kinds = {"exact_duplicates": {}, "near_duplicates": {}}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        lab = Imagelab(filepaths=files)
        lab.find_issues(kinds, n_jobs=2)
    sets = [members for kind in kinds for members in lab.info[kind]["sets"]]
    return {file: file for file in files} | {
        file: members[0] for members in sets for file in members
    }


def score(groups, usable):
    """The share found of each edit and of all, and the files merged with another photo."""
    named = {
        tuple(file.rpartition("/")[2].split(".")[:2]): (file, group)
        for file, group in groups.items()
    }
    photos_in, found = defaultdict(set), defaultdict(list)
    for (photo, kind), (file, group) in named.items():
        photos_in[group].add(photo)
        original, its_group = named[photo, "original"]
        if kind != "original" and {file, original} <= usable:
            found[kind].append(group == its_group)
    edits = [hit for kind in EDITS for hit in found[kind]]
    merged = sum(len(photos_in[group]) > 1 for group in groups.values())
    shares = {kind: np.mean(found[kind]) for kind in (*EDITS, "full-size")}
    return shares | {
        f"All {len(edits)} usable edits": np.mean(edits),
        "Files merged with another photo": merged,
    }


def main():
    london = arguments(__doc__, "london").london
    with scratch() as folder:
        files, workspace = lay_out(london, folder / "files"), curate.Workspace(folder / "workspace")
        curate.add(workspace, files)
        records = curate.list_records(workspace)
        usable = {record.source for record in records if not record.reason}
        ours = {record.source: record.duplicate_of or record.id for record in records}
        columns = [
            score(groups, usable) for groups in (ours, by_phash(files), by_cleanvision(files))
        ]
    table(
        ("Copies found", "curate", "pHash within 10 bits", "CleanVision"),
        ((k, *(c[k] for c in columns)) for k in columns[0]),
    )


if __name__ == "__main__":
    main()
