"""What a file holds, decided from its content: text, or the cells of xlsx, Parquet or JSON."""

import io
import math
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from curate import archives
from curate.formats.grids import MAX_UNPACKED_BYTES, Budget, Grid, cell_text
from curate.formats.json_rows import json_grid
from curate.formats.published import published_grid
from data_manifests.errors import CurateError

MAX_TABLE_BYTES = 200_000_000
# Real workbooks shrink 5 to 30 times. Small files are harmless at any ratio.
_MAX_COMPRESSION = 100
_SMALL_BYTES = 5_000_000
_FIRST_CELL = re.compile(rb"(?:[\w.-]+/)*?((?:[\w.-]+/)?[\w.-]+\.(?:jpe?g|png))[,;\t ]")
_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
# Programs other than spreadsheets save a formula without its value. A text's may rightly be empty.
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]{1,3}\d+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


@dataclass(frozen=True)
class Document:
    """A file's text, or its sheets by name. It has neither if it is some other kind of file."""

    path: Path
    text: str | None = None
    sheets: Mapping[str, Grid] = field(default_factory=dict)
    # The headings of a Parquet file's columns of pictures.
    pictures: tuple[str, ...] = ()


def open_document(path: Path, photos: Collection[str] | None = None) -> Document:
    """Of a text over the limit, only the lines about `photos` are kept, if those are given."""
    with archives.open_file(path, seekable=True) as file:
        start, size = file.read(4), file.seek(0, io.SEEK_END)
        file.seek(0)
        if start == b"PAR1":
            from curate.formats.parquet import parquet_grid  # pyarrow is slow to load.

            cells, pictures = parquet_grid(path, file)
            return Document(path, sheets={"": cells}, pictures=pictures)
        is_cut = size > MAX_TABLE_BYTES and photos is not None and not start.startswith(b"PK")
        data = (
            _lines_about(file, photos or ())
            if is_cut
            else file.read(min(size, MAX_TABLE_BYTES + 1))
        )
    if len(data) > MAX_TABLE_BYTES:
        raise CurateError(f"{path} is over {MAX_TABLE_BYTES // 10**6} MB. Split it.")
    if data.startswith(b"PK\x03\x04"):
        return Document(path, sheets=_workbook_grids(path, data) if b"xl/workbook" in data else {})
    from charset_normalizer import from_bytes  # Slow to load, and most commands read no table.

    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    # Valid UTF-8 is never an accident, though the library may rank a short one as Windows-1252.
    best = max(readings, key=lambda r: "utf_8" in r.could_be_from_charset, default=None)
    text = None if best is None else str(best).removeprefix("\ufeff")
    if text and (grid := json_grid(path, text) or published_grid(path, text)):
        return Document(path, sheets={"": grid})
    return Document(path, text)


def _lines_about(file: IO[bytes], photos: Collection[str]) -> bytes:
    """The text with each line left empty that begins with some other photo's folder and name."""
    ends = {"/".join(Path(photo).parts[-n:]).encode() for photo in photos for n in (1, 2)}
    kept = bytearray()
    while len(kept) <= MAX_TABLE_BYTES and (line := file.readline(MAX_TABLE_BYTES)):
        kept += b"\n" if (named := _FIRST_CELL.match(line)) and named[1] not in ends else line
    return bytes(kept)


def _workbook_grids(path: Path, data: bytes) -> dict[str, Grid]:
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
