"""Copies found and photos wrongly merged, beside whole-image pHash and CleanVision."""

import contextlib
import io
from collections import Counter, defaultdict
from pathlib import Path

import imagehash
import numpy as np
from PIL import Image
from scipy.sparse.csgraph import connected_components

from benchmarks.common import CURRENT, comparing, scratch, table
from benchmarks.copy_sets import opened, parser, photo_sets
from benchmarks.edits import EDITS, jpeg
from benchmarks.retouches import RETOUCHES
from curate.workflows.orl import orl_faces
from periocular.finders import DEFAULT_FINDER, finder_named
from periocular.image import Picture

_DEMO_SUBJECTS = 20


def written(files, folder):
    """Write the content of each (photo, kind), in this order."""
    (folder / "files").mkdir()
    paths = [folder / f"files/{photo}.{kind}.jpg" for photo, kind in files]
    for path, content in zip(paths, files.values(), strict=True):
        path.write_bytes(content)
    return list(map(str, paths))


def kept_copies(version, folder):
    """For each written file that passes the quality limits, the path of its kept copy."""
    records = version.records(folder / version.name, folder / "files")
    paths = {record["id"]: path for path, record in records.items()}
    return {p: paths[r["duplicate_of"] or r["id"]] for p, r in records.items() if not r["reason"]}


def photo_and_kind(path):
    return tuple(Path(path).name.split(".")[:2])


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


def score(groups):
    """The share found of each edit, and the photos merged with another."""
    named = {photo_and_kind(path): group for path, group in groups.items()}
    photos_in, found = defaultdict(set), defaultdict(list)
    for (photo, kind), group in named.items():
        photos_in[group].add(photo)
        if kind != "original" and (photo, "original") in named:
            found[kind].append(group == named[photo, "original"])
    merged = {photo for photos in photos_in.values() for photo in sorted(photos)[1:]}
    shares = {kind: _share(found[kind]) for kind in EDITS if found}
    if found:
        shares["All edits"] = _share([hit for hits in found.values() for hit in hits])
    count = len({photo for photo, _ in named})
    return shares | {"Photos merged into another": f"{len(merged)} of {count:,}"}


def copies(name, photos, edited, options):
    """All the photos in one corpus, with every edit of the first few."""
    random, files = np.random.default_rng(1), {(n, "original"): d for n, d in photos.items()}
    for photo in list(photos)[:edited]:
        image = opened(photos[photo])
        files |= {(photo, kind): edit(image, random) for kind, edit in EDITS.items()}
    with scratch() as folder:
        paths = written(files, folder)
        methods = {version.name: kept_copies(version, folder) for version in options.versions}
        kept = methods[CURRENT.name]
        if options.rivals:
            rivals = {"pHash within 10 bits": by_phash, "CleanVision": by_cleanvision}
            for rival, group in rivals.items():
                methods[rival] = {path: key for path, key in group(paths).items() if path in kept}
    columns = list(map(score, methods.values()))
    table((name, *methods), ((row, *(column[row] for column in columns)) for row in columns[0]))
    pairs = {tuple(sorted(photo_and_kind(path)[0] for path in pair)) for pair in kept.items()}
    print("\nMerged:", *sorted("=".join(pair) for pair in pairs if pair[0] != pair[1]), flush=True)


def before_and_after(name, photos, options):
    """Each photo with all its retouched versions, and with marked and mirrored copies.

    The marked copies' files are older than the original's, so only the pixels can tell.
    """
    random, files = np.random.default_rng(3), {}
    for photo in list(photos)[: options.photos // 3]:
        image = opened(photos[photo])
        if face := finder_named(DEFAULT_FINDER).find(Picture(photos[photo])):
            files |= {(photo, k): jpeg(change(image, face), 90) for k, change in RETOUCHES.items()}
            marked = "watermarked", "captioned", "screenshot"
            files |= {(photo, kind): EDITS[kind](image, random) for kind in marked}
            files[photo, "original"] = photos[photo]
            files[photo, "mirrored"] = EDITS["mirrored"](image, random)
    with scratch() as folder:
        written(files, folder)
        columns = [_mistakes(kept_copies(version, folder)) for version in options.versions]
    header = name, *(version.name for version in options.versions)
    table(header, ((row, *(column[row] for column in columns)) for row in columns[0]))


def _mistakes(kept):
    named = {photo_and_kind(path): photo_and_kind(best) for path, best in kept.items()}
    wrong, pairs = Counter(), Counter()
    for (photo, kind), best in named.items():
        if kind != "original" and (instead := named.get((photo, "original"))):
            pairs[kind] += 1
            wrong[kind] += instead == (best if kind in RETOUCHES else (photo, kind))
    rows = {f"Original merged with: {kind}": kind for kind in RETOUCHES}
    rows |= {f"Original displaced by: {kind}": kind for kind in EDITS if kind in pairs}
    return {row: f"{wrong[kind]} of {pairs[kind]}" for row, kind in rows.items()}


def _share(hits):
    return f"{np.mean(hits):.1%} of {len(hits):,}" if hits else "none usable"


def _demo_photos():
    photos = {}
    for subject, photo, face in orl_faces():
        if subject <= _DEMO_SUBJECTS:
            face.save(content := io.BytesIO(), "PNG")
            photos[f"s{subject}-{photo}"] = content.getvalue()
    return photos


def main():
    arguments = parser(__doc__, photos=100)
    arguments.add_argument("--rivals", action="store_true", help="run pHash and CleanVision too")
    arguments.add_argument("--orl", action="store_true", help="the demo's photos")
    options = comparing(arguments)
    for name, photos in photo_sets(options):
        copies(name, photos, 0 if name == "CFP" else options.photos, options)
        if name != "CFP":
            before_and_after(name, photos, options)
    if options.orl:
        copies("ORL", _demo_photos(), 0, options)


if __name__ == "__main__":
    main()
