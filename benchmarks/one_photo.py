"""`add`, `describe` and `identify` of one photo, from the start of the command to its end."""

import subprocess
from statistics import median

import pandas as pd
import psutil
from PIL import Image

from benchmarks.common import comparing, parser_of, scratch, table, timed

# The default differs between versions, so both are given the first paper's method.
_METHOD = "umlbp-lda+attributes"
_LABELLED, _ENROLLED = 25, 8


def prepare(version, london, folder):
    """A workspace with an attribute model, a matcher and a gallery."""
    people = pd.read_csv(london / "london_faces_info.csv", dtype=str)
    people = people.groupby("face_gender").head(_LABELLED)
    files = [london / f"subjects/{name}/{name}_03.jpg" for name in people.face_id]
    labels = pd.DataFrame({"file": files, "male": (people.face_gender == "male").astype(int)})
    labels.to_csv(folder / "labels.csv", index=False)
    for name in people.face_id[:_ENROLLED]:
        for part, views in ("training", "0[248]"), ("gallery", "03"):
            (folder / part / name).mkdir(parents=True, exist_ok=True)
            for path in london.glob(f"subjects/{name}/*_{views}.jpg"):
                (folder / part / name / path.name).write_bytes(path.read_bytes())
    workspace = folder / version.name
    version.run(workspace, "add", *files, "--labels", folder / "labels.csv")
    version.run(workspace, "train-attributes")
    version.run(workspace, "train-matcher", folder / "training", "--method", _METHOD)
    version.run(workspace, "enroll", folder / "gallery")


def cost(version, folder, command, photo):
    """The seconds on the clock, and those of the CPU."""
    arguments = *version.command, "--json", "-w", folder / version.name, command, photo
    before = sum(psutil.Process().cpu_times()[2:4])
    seconds = timed(
        lambda: subprocess.run(arguments, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    )
    return seconds, sum(psutil.Process().cpu_times()[2:4]) - before


def main():
    options = comparing(parser_of(__doc__, "london", repeats=3))
    photos = sorted(options.london.glob("subjects/*/*_08.jpg"))[-2 * options.repeats :]

    def rows(folder):
        large = [folder / path.name for path in photos[options.repeats :]]
        for path, original in zip(large, photos[options.repeats :], strict=True):
            Image.open(original).resize((3464, 3464), Image.Resampling.LANCZOS).save(
                path, quality=92
            )
        for size, paths in ("900 px", photos[: options.repeats]), ("12 megapixels", large):
            for command in "add", "describe", "identify":
                runs = [[cost(v, folder, command, p) for v in options.versions] for p in paths]
                costs = [
                    list(map(median, zip(*own, strict=True))) for own in zip(*runs, strict=True)
                ]
                cells = (f"{clock:.2f} s ({cpu:.2f})" for clock, cpu in costs)
                yield f"`{command}`, {size}", *cells, *(costs[0][0] / c[0] for c in costs[1:])

    with scratch() as folder:
        for version in options.versions:
            prepare(version, options.london, folder)
        names = [f"{version.name} (CPU)" for version in options.versions]
        table(("One photo", *names, *["Share"] * (len(names) - 1)), rows(folder))


if __name__ == "__main__":
    main()
