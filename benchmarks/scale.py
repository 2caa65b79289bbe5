"""A corpus of the paper's size and a tenth of it, made of generated variations of CelebA."""

import subprocess
import sys

import numpy as np
from PIL import Image

import curate
from benchmarks.common import arguments, run_curate, scratch, table, timed
from benchmarks.variations import write_variations
from curate.tables.cells import write_csv
from data_manifests.attributes import Catalogue
from tests.support.database import sql

# Small pictures keep the run short, and make any cost that grows with the corpus stand out.
_FACE = (34, 68, 144, 188)


def measure(photos, folder, count):
    paths, names = write_variations(photos, folder / "photos", count), list(Catalogue())
    values = np.random.default_rng(0).random((count, len(names))) < 0.2
    (folder / "labels.csv").write_bytes(
        write_csv(["file", *names], ([p, *v] for p, v in zip(paths, values, strict=True)))
    )
    workspace = curate.Workspace(folder / "workspace")
    where = "--workspace", workspace.root
    run = run_curate("add", folder / "photos", "--labels", folder / "labels.csv", *where)
    ((checks,),) = sql(workspace, "SELECT count(*) FROM pixel_checks")
    return (
        f"{count:,}",
        f"{run.result['kept']:,}",
        f"{1000 * run.seconds / count:.1f}",
        f"{checks / count:.2f}",
        f"{run.peak:.2f}",
        f"{timed(python, '-m', 'curate', 'status', *where, repeats=3):.2f}",
        f"{timed(python, '-m', 'curate', 'filter', *where):.1f}",
        f"{curate.report(workspace).stat().st_size / 1e6:.1f}",
    )


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def main():
    options = arguments(__doc__, "celeba", images=68_382)
    ours, bare = (
        timed(python, *a, repeats=9) for a in (("-m", "curate", "--help"), ("-c", "import typer"))
    )
    print(f"`curate --help` takes {ours:.2f} s, {ours / bare:.1f} times a bare `import typer`.")

    def rows():
        with scratch() as faces:
            for path in options.celeba.glob("images/*.jpg"):
                Image.open(path).crop(_FACE).save(faces / path.name, quality=95)
            for count in options.images // 10, options.images:
                with scratch() as folder:
                    yield measure(sorted(faces.iterdir()), folder, count)

    table(
        (
            "Images",
            "Kept",
            "ms an image",
            "Pixel checks an image",
            "Peak GB",
            "`status` s",
            "`filter` s",
            "Report MB",
        ),
        rows(),
    )


if __name__ == "__main__":
    main()
