"""What the hashes of forgotten photos keep out, rightly and wrongly."""

import numpy as np

from benchmarks.common import table
from benchmarks.copy_sets import opened, parser, photo_sets
from benchmarks.edits import EDITS
from curate.duplicates.hash_check import HashCheck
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
)


def analysed(photos, finder):
    found = {name: analyse(data, finder) for name, data in photos.items()}
    return {name: analysis for name, analysis in found.items() if analysis.face}


def is_blocked(analysis, forgotten):
    check = HashCheck(other.face.fingerprint for other in forgotten)
    return check.holds(analysis.face.fingerprint, analysis.thumbnail)


def measure(name, photos, options):
    random, faces = np.random.default_rng(2), analysed(photos, DEFAULT_FINDER)
    sample = {photo: photos[photo] for photo in list(faces)[: options.photos]}
    forgotten = {
        f"Forgotten with {DEFAULT_FINDER}": {photo: faces[photo] for photo in sample},
        "Forgotten in format 1": analysed(sample, FORMAT_1_FINDER),
    }
    rows = []
    for kind in _KINDS:
        edited = {photo: EDITS[kind](opened(data), random) for photo, data in sample.items()}
        copies = analysed(edited, DEFAULT_FINDER)
        shares = (
            np.mean(
                [is_blocked(copies[photo], stored.values()) for photo in copies.keys() & stored]
            )
            for stored in forgotten.values()
        )
        rows.append((f"Copies blocked: {kind}", *shares))
    table((f"{name}, {len(sample)} photos", *forgotten), rows)
    blocked = [
        photo
        for photo, analysis in faces.items()
        if is_blocked(analysis, (other for other in faces.values() if other is not analysis))
    ]
    print(f"\nBlocked if all others were forgotten: {len(blocked)} of {len(faces):,}", *blocked)


def main():
    options = parser(__doc__, photos=100).parse_args()
    for name, photos in photo_sets(options):
        measure(name, photos, options)


if __name__ == "__main__":
    main()
