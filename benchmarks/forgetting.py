"""What the hashes of forgotten photos keep out, rightly and wrongly."""

import numpy as np

from benchmarks.common import table
from benchmarks.copy_sets import opened, parser, photo_sets
from benchmarks.edits import EDITS, eyes_only
from curate.duplicates.hash_check import EyeHashes, HashCheck, eye_hash
from curate.ingest.analysis import analyse
from periocular.finders import DEFAULT_FINDER, FORMAT_1_FINDER

_KINDS = (
    "resized",
    "recompressed",
    "grey",
    "brightness",
    "mirrored",
    "cropped",
    "bordered",
    "tilted",
    "eyes only",
)


def analysed(photos, finder):
    found = {name: analyse(data, finder) for name, data in photos.items()}
    return {name: analysis for name, analysis in found.items() if analysis.face}


def is_blocked(analysis, fingerprints, eye_hashes=()):
    face = analysis.thumbnail
    is_known = HashCheck(fingerprints).holds(analysis.face.fingerprint, face)
    return is_known or bool(EyeHashes(eye_hashes).find(face))


def edited(data, kind, random):
    return eyes_only(data, random) if kind == "eyes only" else EDITS[kind](opened(data), random)


def measure(name, photos, options):
    random, faces = np.random.default_rng(2), analysed(photos, DEFAULT_FINDER)
    marks = {photo: (a.face.fingerprint, eye_hash(a.thumbnail)) for photo, a in faces.items()}
    sample = {photo: photos[photo] for photo in list(faces)[: options.photos]}
    earlier = analysed(sample, FORMAT_1_FINDER)
    forgotten = {
        f"Forgotten with {DEFAULT_FINDER}": {photo: marks[photo] for photo in sample},
        "Forgotten in format 1": {photo: (a.face.fingerprint,) for photo, a in earlier.items()},
    }
    rows = []
    for kind in _KINDS:
        copies = {photo: edited(data, kind, random) for photo, data in sample.items()}
        copies, shares = analysed(copies, DEFAULT_FINDER), []
        for stored in forgotten.values():
            hashes = list(zip(*stored.values(), strict=True))
            shares.append(np.mean([is_blocked(copies[p], *hashes) for p in copies.keys() & stored]))
        rows.append((f"Copies blocked: {kind}", *shares))
    table((f"{name}, {len(sample)} photos", *forgotten), rows)
    blocked = [
        photo
        for photo, analysis in faces.items()
        if is_blocked(analysis, *zip(*(marks[p] for p in marks if p != photo), strict=True))
    ]
    print(f"\nBlocked if all others were forgotten: {len(blocked)} of {len(faces):,}", *blocked)


def main():
    options = parser(__doc__, photos=100).parse_args()
    for name, photos in photo_sets(options):
        measure(name, photos, options)


if __name__ == "__main__":
    main()
