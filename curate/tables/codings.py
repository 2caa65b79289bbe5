"""Whether the numbers in an attribute's column can be taken for yes and no."""

import re
from collections.abc import Collection, Mapping

from curate.tables.answers import number_in
from curate.tables.cells import Table
from curate.tables.file_names import IMAGE_SUFFIX
from data_manifests.errors import CurateError

_TOTAL = re.compile(r"(grand )?totals?\b|sum\b|count\b|$", re.IGNORECASE)


def numbers_in(table: Table, column: str) -> dict[float, int]:
    """Each number in the column, and a line that holds it. A last row of totals is left out."""
    place, rows = table.columns.index(column), table.grid
    if rows and not any(map(IMAGE_SUFFIX.search, last := rows[-1][1])) and _TOTAL.match(last[0]):
        rows = rows[:-1]
    texts = {cells[place]: line for line, cells in rows if place < len(cells)}
    return {n: line for text, line in texts.items() if (n := number_in(text)) is not None}


def point_of_a_scale(numbers: Collection[float]) -> float | None:
    """A number beside which 1 need not mean yes. Among 0s and 1s, a 9 or 99 is a missing value."""
    has_no = 0 in numbers or -1 in numbers
    return next((n for n in numbers if n > 1 and (n < 9 or not has_no)), None)


def refuse_three_values(table: Table, column: str, lines: Mapping[float, int]) -> None:
    """Beside -1, a 0 might mean no or unknown; and beside 0, so might a -1."""
    if 0 in lines and -1 in lines:
        raise CurateError(
            f"{table.path}: {column} holds both 0 (line {lines[0]}) and -1 (line {lines[-1]}), "
            "so either may mean unknown. Use one of them for no, and leave unknown cells empty."
        )
