"""The cells of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from contextlib import closing
from operator import itemgetter
from pathlib import Path
from typing import Any

from curate.formats.grids import MAX_UNPACKED_BYTES, Budget, Grid, cell_text
from data_manifests.errors import CurateError

# Real workbooks shrink 5 to 30 times. Small files are harmless at any ratio.
_MAX_COMPRESSION = 100
_SMALL_BYTES = 5_000_000
_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
# Programs other than spreadsheets save a formula without its value. A text's may rightly be empty.
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]{1,3}\d+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def workbook_grids(path: Path, data: bytes) -> dict[str, Grid]:
    from openpyxl import load_workbook

    budget = Budget(path)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > min(MAX_UNPACKED_BYTES, _SMALL_BYTES + _MAX_COMPRESSION * len(data)):
            raise CurateError(
                f"{path} unpacks to {unpacked // 10**6} MB. Save the table alone as CSV."
            )
        # openpyxl warns of the styles and extensions that it passes over.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            return {sheet.title: _sheet_grid(sheet, budget) for sheet in book.worksheets}
    except CurateError:
        raise
    except Exception as error:  # openpyxl passes on whatever zlib, XML or its own parsing raises.
        raise CurateError(f"{path} is a damaged workbook. Save it again, or as CSV.") from error


def _sheet_grid(sheet: Any, budget: Budget) -> Grid:
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    # In read-only mode, openpyxl tells of merges and such formulas only through the sheet's XML.
    with sheet._get_source() as source:
        xml = source.read()
    uncomputed = {coordinate_to_tuple(cell.decode()) for cell in _UNCOMPUTED.findall(xml)}
    # Otherwise one far-off cell pads every row to the sheet's full width.
    sheet.reset_dimensions()
    grid = []
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [
            "=(a formula with no saved value)" if (line, column) in uncomputed else cell_text(value)
            for column, value in enumerate(values, 1)
        ]
        budget.spend(1, len(cells), sum(map(len, cells)))
        if any(cells):
            grid.append((line, cells))

    # A cell merged downwards, such as one age for a subject's photos, holds for all its rows.
    for merge in _MERGED_RANGE.findall(xml):
        column, top, _, bottom = (bound or 0 for bound in range_boundaries(merge.decode()))
        start = bisect_left(grid, top, key=itemgetter(0))
        rows = grid[start : bisect_right(grid, bottom, key=itemgetter(0))]
        if rows and rows[0][0] == top and len(rows[0][1]) >= column:
            for _, cells in rows[1:]:
                budget.spend(cells=max(1, column - len(cells)))
                cells += [""] * (column - len(cells))
                cells[column - 1] = rows[0][1][column - 1]
    return grid
