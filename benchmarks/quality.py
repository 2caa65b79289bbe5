"""What the quality limits keep of London and FairFace, and how the formats folder is read."""

import pandas as pd
from PIL import Image, ImageFilter

from benchmarks.common import comparing, parser_of, scratch, table
from benchmarks.edits import scaled
from curate.corpus.records import cause_of


def causes(version, paths):
    """Why each file is rejected, or "kept". A duplicate has passed the limits, so it counts."""
    with scratch() as folder:
        records = version.records(folder / "workspace", *paths)
    return pd.Series([cause_of(records[str(path)]["reason"] or "kept") for path in paths])


def london(versions, data, folder):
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
    rows = (
        (kind, len(paths), *((causes(version, paths) == "kept").mean() for version in versions))
        for kind, paths in sets.items()
    )
    table(("London", "Photos", *(f"{version.name}: kept" for version in versions)), rows)


def fairface(version, data, every):
    faces = pd.read_csv(data / "fairface_label_val.csv")[::every].reset_index()
    faces["cause"] = causes(version, [data / file for file in faces.file])
    common = faces.cause.value_counts().index.drop(["kept", "no face"], errors="ignore")[:4]
    faces["everyone"] = "**All**"
    rows = []
    for column in "race", "gender", "age", "everyone":
        for group, own in faces.groupby(column).cause:
            shares = [(own == cause).mean() for cause in ("kept", *common)]
            rows.append((group, len(own), (own != "no face").mean(), *shares))
    title = f"FairFace, {version.name.lower()}"
    table((title, "Faces", "Detected", "Kept", *map(str.capitalize, common)), rows)
    races = pd.DataFrame(rows[: faces.race.nunique()])
    detected, kept = 100 * (races[[2, 3]].max() - races[[2, 3]].min())
    print(f"\nGap between races: {detected:.1f} points in detection, {kept:.1f} in keeping.")


def formats(version, data):
    files = [path for path in data.rglob("*") if path.suffix in (".png", ".jpg")]
    counts = causes(version, files).value_counts()
    table((f"Format files, {version.name.lower()}", "Count"), counts.items())


def main():
    options = comparing(parser_of(__doc__, "london", "fairface", "formats", every=1))
    with scratch() as folder:
        london(options.versions, options.london, folder)
    for version in options.versions:
        formats(version, options.formats)
        fairface(version, options.fairface, options.every)


if __name__ == "__main__":
    main()
