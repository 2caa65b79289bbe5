"""The commands at the paper's size and at a tenth of it, on corpora made from CelebA.

`--images` is the size at which commands are timed, on repeats of a small corpus. `--added` is how
many generated variations `add` reads, which takes far longer; 0 leaves that out.
"""

import subprocess
import sys

import numpy as np
from PIL import Image

import curate
from benchmarks.common import arguments, run_curate, scratch, table, timed
from benchmarks.replicas import replicate, small_corpus
from benchmarks.variations import write_variations
from curate.tables.cells import write_csv
from data_manifests.attributes import Catalogue
from tests.support.database import sql

_COMMANDS = (
    "status",
    "list",
    "list --json",
    "list --status kept --attribute eyeglasses --value disputed",
    "report",
    "filter",
)
# Small pictures keep the run short, and make any cost that grows with the corpus stand out.
_FACE = (34, 68, 144, 188)


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def time_commands(celeba, images):
    def seconds(command, workspace):
        words = "-m", "curate", "--workspace", workspace.root, *command.split()
        return f"{timed(python, *words, repeats=3):.2f}"

    with scratch() as folder:
        small, sizes = small_corpus(celeba, folder), (images // 10, images)
        workspaces = [replicate(small, folder / str(size), size) for size in sizes]
        table(
            ("Command", *(f"{size:,} images, s" for size in sizes)),
            ((f"`{c}`", *(seconds(c, workspace) for workspace in workspaces)) for c in _COMMANDS),
        )
        print(f"\nThe larger report has {workspaces[1].report_file.stat().st_size / 1e6:.1f} MB.")


def time_add(photos, count):
    with scratch() as folder:
        paths, names = write_variations(photos, folder / "photos", count), list(Catalogue())
        values = np.random.default_rng(0).random((count, len(names))) < 0.2
        rows = ([path, *own] for path, own in zip(paths, values, strict=True))
        (folder / "labels.csv").write_bytes(write_csv(["file", *names], rows))
        workspace = curate.Workspace(folder / "workspace")
        options = "--labels", folder / "labels.csv", "--workspace", workspace.root
        run = run_curate("add", folder / "photos", *options)
        ((checks,),) = sql(workspace, "SELECT count(*) FROM pixel_checks")
    each = f"{1000 * run.seconds / count:.1f}", f"{checks / count:.2f}"
    return f"{count:,}", f"{run.result['kept']:,}", *each, f"{run.peak:.2f}"


def main():
    options = arguments(__doc__, "celeba", images=68_382, added=68_382)
    ours, bare = (
        timed(python, *a, repeats=9) for a in (("-m", "curate", "--help"), ("-c", "import typer"))
    )
    print(f"`curate --help` takes {ours:.2f} s, {ours / bare:.1f} times a bare `import typer`.")
    time_commands(options.celeba, options.images)
    if options.added:
        with scratch() as faces:
            for path in options.celeba.glob("images/*.jpg"):
                Image.open(path).crop(_FACE).save(faces / path.name, quality=95)
            table(
                ("Images added", "Kept", "ms an image", "Pixel checks an image", "Peak GB"),
                (time_add(sorted(faces.iterdir()), options.added // n) for n in (10, 1)),
            )


if __name__ == "__main__":
    main()
