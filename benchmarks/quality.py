"""What the quality limits keep of London and FairFace, and how the formats folder is read."""

from collections import Counter

import pandas as pd
from PIL import Image, ImageFilter

import curate
from benchmarks.common import arguments, scratch, table
from benchmarks.edits import scaled
from benchmarks.labelled import workspace_of
from curate.corpus.records import cause_of


def causes(workspace, paths):
    curate.add(workspace, paths)
    records = {record.source: record.reason for record in curate.list_records(workspace)}
    return pd.Series([cause_of(records[str(path)] or "kept") for path in paths])


def london(workspace, data, folder):
    frontal = sorted(data.glob("subjects/*/*_0[38].jpg"))

    def altered(name, change):
        for path in frontal:
            change(Image.open(path)).save(folder / f"{name}-{path.name}", quality=90)
        return sorted(folder.glob(f"{name}-*"))

    sets = {
        "Frontal": frontal,
        "Three-quarter views": sorted(data.glob("subjects/*/*_0[2479].jpg")),
        "Profiles": sorted(data.glob("profiles/**/*.jpg")),
        "Blurred by 5% of the eye distance": altered(
            "blur", lambda im: im.filter(ImageFilter.GaussianBlur(7))
        ),
        "About 20 px between the eyes": altered("tiny", lambda im: scaled(im, 0.14)),
    }
    table(
        ("London", "Photos", "Kept"),
        ((k, len(v), (causes(workspace, v) == "kept").mean()) for k, v in sets.items()),
    )


def fairface(workspace, data):
    faces = pd.read_csv(data / "fairface_label_val.csv")
    faces["cause"] = causes(workspace, [data / file for file in faces.file])
    common = [
        cause for cause in faces.cause.value_counts().index if cause not in ("kept", "no face")
    ][:4]
    faces["everyone"] = "**All**"
    rows = []
    for column in "race", "gender", "age", "everyone":
        for group, own in faces.groupby(column).cause:
            shares = (
                (own != "no face").mean(),
                (own == "kept").mean(),
                *((own == c).mean() for c in common),
            )
            rows.append((group, len(own), *shares))
    table(("FairFace", "Faces", "Detected", "Kept", *map(str.capitalize, common)), rows)
    races = pd.DataFrame(rows[: faces.race.nunique()])
    detected, kept = 100 * (races[[2, 3]].max() - races[[2, 3]].min())
    print(f"\nGap between races: {detected:.1f} points in detection, {kept:.1f} in keeping.")


def formats(workspace, data):
    files = [path for path in data.rglob("*") if path.suffix in (".png", ".jpg")]
    outcomes = causes(workspace, files)
    table(("Format files", "Count"), Counter(outcomes).items())


def main():
    options = arguments(__doc__, "london", "fairface", "formats", "work")
    with scratch() as folder:
        workspace = curate.Workspace(folder / "workspace")
        london(workspace, options.london, folder)
        formats(workspace, options.formats)
    fairface(workspace_of("fairface", options.fairface, options.work), options.fairface)


if __name__ == "__main__":
    main()
