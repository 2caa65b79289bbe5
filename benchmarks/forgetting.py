"""What the hashes of forgotten photos keep out, rightly and wrongly."""

import numpy as np
from PIL import Image

from benchmarks.common import arguments, table
from benchmarks.edits import EDITS
from curate.common.workers import start_workers
from curate.corpus.blocklist import same_picture
from curate.duplicates.fingerprint import words
from curate.ingest.analysis import analyse


def fingerprints(images):
    with start_workers(None, len(images)) as workers:
        found = list(workers.map(analyse, zip(images)))
    return [words(analysis.face.fingerprint)[0] if analysis.face else None for analysis in found]


def main():
    options = arguments(__doc__, "london", "fairface")
    sets = {
        "London": sorted(options.london.glob("subjects/*/*.jpg")),
        "FairFace": sorted(options.fairface.glob("val/*.jpg"))[:1500],
    }
    columns, random = [], np.random.default_rng(2)
    for paths in sets.values():
        prints = dict(zip(paths, fingerprints([path.read_bytes() for path in paths]), strict=True))
        prints = {path: own for path, own in prints.items() if own is not None}
        stored, sample = (
            np.array(list(prints.values())),
            random.choice(list(prints), 100, replace=False),
        )
        blocked = sum(same_picture(own, stored).sum() > 1 for own in stored)
        column = {"Photos blocked if all others were forgotten": f"{blocked} of {len(stored):,}"}
        for kind in "resized", "recompressed", "grey", "brightness", "mirrored", "cropped":
            copies = fingerprints([EDITS[kind](Image.open(path), random) for path in sample])
            pairs = [
                (copy, prints[path])
                for copy, path in zip(copies, sample, strict=True)
                if copy is not None
            ]
            column[f"Copies blocked: {kind}"] = np.mean(
                [same_picture(copy, own[None])[0] for copy, own in pairs]
            )
        columns.append(column)
    table(("", *sets), ((name, *(column[name] for column in columns)) for name in columns[0]))


if __name__ == "__main__":
    main()
