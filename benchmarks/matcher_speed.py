"""The time that matching takes for a photo, and the cost of its heaviest parts."""

import numpy as np
from skimage.feature import local_binary_pattern

import curate
from benchmarks.common import comparing, parser_of, run_python, scratch, table, timed
from benchmarks.people import lay_out, read_london
from curate.recognition.model import load_model
from periocular.descriptors.lbp import umlbp
from periocular.gallery import Entry, Gallery

_TEMPLATES = 100_000
# The whole default matcher, on random features of the true sizes.
_LARGE_FIT = """
import numpy as np
from curate.recognition.methods import METHODS
from periocular.crops import Eyes
matcher, random = METHODS["fused"]((1, 3, 9, 12), None), np.random.default_rng(0)
blank = Eyes((np.zeros((227, 241, 3), np.uint8),) * 2)
shapes = {d.name: (10_000, *d.describe([blank])[0].shape) for d in matcher.descriptors}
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


def descriptor():
    eye = np.random.default_rng(0).integers(256, size=(227, 241), dtype=np.uint8)
    timed(umlbp, eye, repeats=100)  # By now its loops are compiled.
    ours, theirs = (timed(function, eye, repeats=51) for function in (umlbp, scikit_image))
    cost = f"{1000 * ours:.2f} ms; scikit-image takes {theirs / ours:.0f} times as long"
    return "uMLBP of one eye", cost


def search(workspace):
    model, names = load_model(workspace), list(map(str, range(_TEMPLATES)))
    template = Gallery.load(workspace.gallery_file, model.id).templates[0]
    templates = np.random.default_rng(0).random((_TEMPLATES, len(template)), np.float32)
    entries = [Entry(name, name, "", 2, own) for name, own in zip(names, templates, strict=True)]
    seconds = timed(Gallery("").adding(entries).search, model.matcher, template, 5, repeats=21)
    return f"Searching 100,000 templates of {len(template):,} values", f"{1000 * seconds:.0f} ms"


def identifying(version, method, folder, probes):
    """The seconds of `identify` for one photo, and for each further one, start-up included."""
    workspace = folder / f"{version.name}-{method}"
    version.run(workspace, "train-matcher", folder / "train", "--method", method)
    version.run(workspace, "enroll", folder / "gallery")
    one = np.median([version.run(workspace, "identify", probes[0]).seconds for _ in range(5)])
    many = version.run(workspace, "identify", *probes).seconds
    return one, (many - one) / (len(probes) - 1)


def main():
    parser = parser_of(__doc__, "london", photos=200)
    parser.add_argument("--large", action="store_true", help="also train on 10,000 photos")
    options = comparing(parser)
    rows, times = read_london(options.london), []
    probes = list(rows.path[rows.fold != "0"][: options.photos])
    with scratch() as folder:
        lay_out(rows[rows.fold == "0"].groupby("subject").head(3), folder / "train")
        lay_out(rows[(rows.fold == "1") & (rows.role == "gallery")], folder / "gallery")
        for method in "fused", "umlbp-lda":
            for version in options.versions:
                one, each = identifying(version, method, folder, probes)
                times.append((method, version.name, f"{one:.2f} s", f"{1000 * each:.0f} ms"))
        table(("Method", "Version", "`identify`, one photo", "Each further photo"), times)
        parts = [descriptor(), search(curate.Workspace(folder / "Current-fused"))]
    if options.large:
        run = run_python("-c", _LARGE_FIT)
        cost = f"{run.seconds:.0f} s, {run.peak:.1f} GB"
        parts.append(("Training `fused` on 10,000 photos' features", cost))
    table(("Work", "Cost"), parts)


if __name__ == "__main__":
    main()
