"""uMLBP against scikit-image's, the search of a large gallery, and LDA on 10,000 photos."""

import numpy as np
from skimage.feature import local_binary_pattern

import curate
from benchmarks.common import arguments, run_python, scratch, table, timed
from benchmarks.disguised import lay_out, read_london
from curate.extraction import Shot, read_shots
from curate.recognition.model import load_model
from periocular.crops import Framing, eyes_of, locate
from periocular.descriptors.lbp import umlbp
from periocular.gallery import Entry, Gallery
from periocular.image import Picture, grey

_TEMPLATES = 100_000
# The whole default matcher, on random features of the true sizes.
_LARGE_FIT = """
import numpy as np
from curate.recognition.methods import METHODS
from periocular.crops import Eyes
matcher, random = METHODS["fused"]((1, 3, 9, 12), None), np.random.default_rng(0)
blank = Eyes((np.zeros((227, 241, 3), np.uint8),) * 2)
shapes = {d.name: (10_000, *d.compute(blank).shape) for d in matcher.descriptors}
features = {name: random.random(shape, np.float32) for name, shape in shapes.items()}
matcher.fit(features, np.arange(10_000) // 20)
print(0)
"""


def scikit_image(eye):
    histograms = []
    for radius in 1, 3, 9, 12:
        codes = local_binary_pattern(eye, 8, radius, "nri_uniform").astype(int)
        corners = [(2 + 37 * row, 9 + 37 * column) for row in range(5) for column in range(5)]
        histograms += [
            np.bincount(codes[y : y + 74, x : x + 74].ravel(), minlength=59) for y, x in corners
        ]
    return np.concatenate(histograms)


def descriptor(probe):
    picture = Picture(probe.read_bytes())
    eye = grey(eyes_of(picture, locate(picture), Framing()).crops[0])
    ours, theirs = (timed(function, eye, repeats=51) for function in (umlbp, scikit_image))
    return (
        "uMLBP of one eye",
        f"{1000 * ours:.2f} ms; scikit-image takes {theirs / ours:.0f} times as long",
    )


def search(rows, folder):
    workspace, probe = curate.Workspace(folder / "workspace"), rows.path[1]
    curate.train_matcher(workspace, lay_out(rows[rows.fold != "0"], folder / "train"))
    matcher = load_model(workspace).matcher

    def encode():
        (reading,) = read_shots(workspace, [Shot(probe)], matcher.descriptors, Framing())
        return matcher.encode(reading.features)[0]

    template, names = encode(), list(map(str, range(_TEMPLATES)))
    templates = np.random.default_rng(0).random((_TEMPLATES, len(template)), np.float32)
    gallery = Gallery("").adding(
        [Entry(n, n, "", 2, t) for n, t in zip(names, templates, strict=True)]
    )
    searching = timed(gallery.search, matcher, template, 5, repeats=21)
    return [
        (f"Searching 100,000 templates of {len(template):,} values", f"{1000 * searching:.0f} ms"),
        ("Reading and encoding the probe", f"{1000 * timed(encode, repeats=21):.0f} ms"),
    ]


def main():
    rows = read_london(arguments(__doc__, "london").london)
    with scratch() as folder:
        results = [descriptor(rows.path[1]), *search(rows, folder)]
    run = run_python("-c", _LARGE_FIT)
    table(
        ("Work", "Cost"),
        [
            *results,
            (
                "Training `fused` on 10,000 photos' features",
                f"{run.seconds:.0f} s, {run.peak:.1f} GB",
            ),
        ],
    )


if __name__ == "__main__":
    main()
