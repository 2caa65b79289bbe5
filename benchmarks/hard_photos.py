"""What is kept of hard photos, animals and drawings. It leaves contact sheets in SHEETS."""

import io

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks import hard_kinds
from benchmarks.common import comparing, parser_of, scratch, table
from curate.common.workers import start_workers
from curate.ingest.analysis import analyse
from periocular.alignment import eye_distance
from periocular.finders import DEFAULT_FINDER, finder_named
from periocular.limits import QualityLimits

# The eyes are in the right place within this many eye distances of the makers' pupils.
_TOLERANCE = 0.1
_ANIMALS = 199
# The animal photos that also show a person's face (model-labelled), by their place in name order.
_WITH_PEOPLE = {2, 102, 120, 133, 197}
_TILE, _COLUMNS = 96, 14


def outcome(data, pupils):
    """Whether the face is kept, whether its eyes are right too, and its crop."""
    result = analyse(data, DEFAULT_FINDER)
    if isinstance(result, str) or not result.face:
        return False, False, None
    kept = QualityLimits().rejection(result.face.measures, DEFAULT_FINDER) is None
    if pupils is None:
        return kept, kept, result.thumbnail
    scheme = finder_named(DEFAULT_FINDER).scheme
    gaps = scheme.eye_centres(scheme.from_bytes(result.face.landmarks)) - pupils
    is_right = np.linalg.norm(gaps, axis=1).max() <= _TOLERANCE * eye_distance(pupils)
    return kept, kept and is_right, result.thumbnail


def made_from(london, change):
    random = np.random.default_rng(0)
    for path, *pupils in pd.read_csv(london / "pupils.csv").itertuples(index=False):
        original = np.asarray(Image.open(london / path))
        pixels, moved = change(original, np.reshape(pupils, (2, 2)), random)
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "PNG" if pixels.ndim == 2 else "JPEG", quality=90)
        yield file.getvalue(), moved


def files(paths):
    return ((path.read_bytes(), None) for path in paths)


def masked(mfr2):
    labels = pd.read_csv(mfr2 / "mfr2_labels.txt", header=None, skipinitialspace=True)
    rows = labels.itertuples(index=False)
    return [mfr2 / name / f"{name}_{n:04}.png" for name, n, mask in rows if mask != "no-mask"]


def save_sheet(crops, path):
    sheet = Image.new("RGB", (_COLUMNS * _TILE, (len(crops) // _COLUMNS + 1) * _TILE))
    for number, crop in enumerate(crops):
        row, column = divmod(number, _COLUMNS)
        tile = Image.open(io.BytesIO(crop)).resize((_TILE, _TILE))
        sheet.paste(tile, (column * _TILE, row * _TILE))
    sheet.save(path)


def share_kept_by(version, photos):
    """The command does not give the eyes' places, so a face with wrong ones counts too."""
    with scratch() as folder:
        (folder / "photos").mkdir()
        for number, (data, _) in enumerate(photos):
            (folder / f"photos/{number}.jpg").write_bytes(data)
        records = version.records(folder / "workspace", folder / "photos")
    return sum(not record["reason"] for record in records.values()) / len(photos)


def main():
    parser = parser_of(__doc__, "london", "mfr2", "imagenet", "sheets")
    parser.add_argument("--only", nargs="+", metavar="KIND", help="these rows of the table")
    options = comparing(parser)
    options.sheets.mkdir(parents=True, exist_ok=True)
    photos = sorted(options.imagenet.glob("*.JPEG"))[:_ANIMALS]
    animals = [path for number, path in enumerate(photos) if number not in _WITH_PEOPLE]

    def small(pixels, pupils, random):
        scene = np.asarray(Image.open(random.choice(animals)).convert("RGB"))
        return hard_kinds.small_in(cv2.resize(scene, (4000, 3000)), pixels, pupils, random)

    kinds = {
        "Real masks": files(masked(options.mfr2)),
        "Close-ups": made_from(options.london, hard_kinds.close_up),
        "Side light": made_from(options.london, hard_kinds.side_lit),
        "Any rotation": made_from(options.london, hard_kinds.turned),
        "Upside down": made_from(options.london, hard_kinds.upside_down),
        "Small in 12 megapixels": made_from(options.london, small),
        "10 or 12 bits": made_from(options.london, hard_kinds.infrared),
        "Brows cut off": made_from(options.london, hard_kinds.brows_cut_off),
        "Flat drawings": made_from(options.london, hard_kinds.flat_drawing),
        "Line drawings": made_from(options.london, hard_kinds.line_drawing),
        "Animals": files(animals),
    }

    earlier = options.versions[1:]

    def rows(workers):
        for kind in options.only or kinds:
            photos = list(kinds[kind])
            results = list(workers.map(outcome, photos))
            crops = [crop for kept, _, crop in results if kept]
            save_sheet(crops, options.sheets / f"{kind}.jpg")
            right = sum(is_right for _, is_right, _ in results)
            shares = (share_kept_by(version, photos) for version in earlier)
            yield kind, len(photos), right / len(photos), len(crops) - right, *shares

    columns = "Kept", "Kept with wrong eyes", *(f"{version.name}: kept" for version in earlier)
    with start_workers(None, jobs=1000) as workers:
        table(("Kind", "Photos", *columns), rows(workers))


if __name__ == "__main__":
    main()
