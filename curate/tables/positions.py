"""Pupil positions that the user supplies, in the pixels of the upright photo."""

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from curate.common.names import absolute, path_text
from curate.tables.answers import is_unknown, number_in
from curate.tables.cells import plain
from curate.tables.columns import PATH_ALIASES
from curate.tables.file_names import FileMatcher
from curate.tables.table import read_table
from data_manifests.errors import CurateError

COLUMNS = ("x_image_left", "y_image_left", "x_image_right", "y_image_right")
# The one pupil of an image of one eye.
_ONE_PUPIL = ("x", "y")
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9],\d{3}")

# The x and y of the pupil on the picture's left, then of the other. One pupil is given twice.
Pupils = tuple[tuple[float, float], tuple[float, float]]


def read_positions(path: Path, photos: Iterable[Path]) -> dict[Path, Pupils]:
    """The pupils of those photos that the table lists."""
    table = read_table(path, ("path",), PATH_ALIASES)
    table.require(_ONE_PUPIL if "x" in table.columns and "y" in table.columns else COLUMNS)
    by_name = {path_text(absolute(photo)): photo for photo in photos}
    rows = list(table.rows())
    matches = FileMatcher(by_name).match_all(path, [plain(cells["path"]) for _, cells in rows])
    found: dict[Path, Pupils] = {}
    for (line, cells), names in zip(rows, matches, strict=True):
        pupils = pupils_in(cells, table.place(line))
        if len(names) > 1:
            raise CurateError(
                f"{table.place(line)}: its path fits several photos. Give more of it."
            )
        if pupils and names and found.setdefault(by_name[names[0]], pupils) != pupils:
            raise CurateError(
                f"{table.place(line)}: an earlier row gives this photo other positions."
            )
    if not found:
        raise CurateError(f"No row of {path} matches a photo. Its paths must be relative to it.")
    return found


def pupils_in(cells: Mapping[str, str], place: str) -> Pupils | None:
    """A row's pupils, or None if it gives none. `place` names the row in an error."""
    texts = [cells.get(column, "") for column in COLUMNS]
    pairs = texts[:2], texts[2:], [cells.get(column, "") for column in _ONE_PUPIL]
    given = [pair for pair in pairs if not all(map(is_unknown, pair))]
    if not given:
        return None
    if len(given) == 1:
        texts = 2 * given[0]
    if unclear := next(filter(_THOUSANDS_OR_DECIMAL.fullmatch, texts), None):
        raise CurateError(f"{place}: the comma in {unclear} could mean two things. Use a point.")
    # Among whole numbers, 1.200 is likelier to have a thousands point than three decimals.
    pointed = [text for text in texts if "." in text]
    if pointed and all(re.fullmatch(r"[1-9]\.\d{3}", text) for text in pointed):
        raise CurateError(
            f"{place}: the point in {pointed[0]} could mean two things. "
            "Write thousands without one, or give another number of decimals."
        )
    numbers = [number for number in map(number_in, texts) if number is not None]
    if len(numbers) < len(COLUMNS):
        raise CurateError(f"{place}: {', '.join(COLUMNS)} must be numbers in pairs, or empty.")
    x0, y0, x1, y1 = numbers
    if all(0 <= number <= 1 for number in numbers) and any(numbers):
        raise CurateError(f"{place}: give the positions in pixels, not as shares of the picture.")
    if not (math.isfinite(x0 + y0 + x1 + y1) and (x1 - x0 >= 2 or (x0, y0) == (x1, y1))):
        raise CurateError(
            f"{place}: x_image_left must be less than x_image_right. They are the sides of the "
            "picture, not of the person."
        )
    return (x0, y0), (x1, y1)
