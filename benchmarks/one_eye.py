"""MMU2's and CASIA's infrared images of one eye, whole and cut to four fifths at a random place."""

import numpy as np
import pandas as pd
from PIL import Image

import curate
from benchmarks.common import arguments, scratch, table
from benchmarks.people import save_protocol

METHODS = "fused", "umlbp-lda", "gist+clbp", "untrained"


def read_mmu2(folder):
    """Each eye is a subject, enrolled by its first image. Its owner decides its fold.

    The set repeats a few files, and only the first of each is kept.
    """
    paths = {path.read_bytes(): path for path in sorted(folder.glob("*/*.bmp"), reverse=True)}
    rows = pd.DataFrame({"path": sorted(paths.values())})
    person = rows.path.map(lambda path: int(path.parent.name))
    eye = rows.path.map(lambda path: "left" if path.stem[-4:-2] == "01" else "right")
    rows = rows.assign(subject=person.astype(str) + "-" + eye, eye=eye, fold=person % 2)
    return rows.assign(role=np.where(rows.subject.duplicated(), "probe", "gallery"))


def read_casia(folder):
    """Eyes 1 to 54 in two folds, each enrolled by its first image. Their sides are not known."""
    paths = [path for n in range(1, 55) for path in sorted((folder / str(n)).glob("*.jpg"))]
    rows = pd.DataFrame({"path": paths, "subject": [path.parent.name for path in paths]})
    rows = rows.assign(eye="right", fold=rows.subject.astype(int) % 2)
    return rows.assign(role=np.where(rows.subject.duplicated(), "probe", "gallery"))


def cut(rows, folder):
    random, paths = np.random.default_rng(0), []
    for number, path in enumerate(rows.path):
        image = Image.open(path)
        size = np.array(image.size) * 4 // 5
        corner = random.integers(image.size - size + 1)
        paths.append(folder / f"{number}.bmp")
        image.crop((*corner, *(corner + size))).save(paths[-1])
    return rows.assign(path=paths)


def measure(rows):
    results = []
    with scratch() as folder:
        workspace = curate.Workspace(folder / "workspace")
        for version in rows, cut(rows, folder):
            protocol = save_protocol(version, folder / "protocol.csv")
            results.append(curate.evaluate(workspace, protocol, methods=METHODS))
            figures = results[-1].conditions["all"]
            print(f"{figures.probes} probes, {figures.gallery} eyes. Flaws: {results[-1].flaws}")
    table(
        ("Method", "Whole: rank-1", "EER", "Cut: rank-1", "EER"),
        (
            (name, whole.rank1, whole.eer, part.rank1, part.eer)
            for name in METHODS
            for whole, part in [[result.methods[name].conditions["all"] for result in results]]
        ),
    )


def main():
    # The search for the iris and the crop were chosen on MMU2's people before `first`.
    options = arguments(__doc__, "mmu2", "casia", first=41)
    rows = read_mmu2(options.mmu2)
    measure(rows[rows.path.map(lambda path: int(path.parent.name)) >= options.first])
    measure(read_casia(options.casia))


if __name__ == "__main__":
    main()
