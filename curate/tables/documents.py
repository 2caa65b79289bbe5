"""What a file holds, decided from its content: text, or the cells of a workbook or Parquet file."""

import io
import math
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any

from data_manifests.errors import CurateError

MAX_TABLE_BYTES = 200_000_000
# Workbooks and Parquet files are compressed, so their size says little of the work that they are.
MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 20_000_000
MAX_ROWS = 2_000_000
# Real workbooks shrink 5 to 30 times. Small files are harmless at any ratio.
_MAX_COMPRESSION = 100
_SMALL_BYTES = 5_000_000
_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
# Programs other than spreadsheets save a formula without its value. A text's may rightly be empty.
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]{1,3}\d+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)

# Rows, each with its line number.
Grid = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Document:
    """A file's text, or its sheets by name. It has neither if it is some other kind of file."""

    path: Path
    text: str | None = None
    sheets: Mapping[str, Grid] = field(default_factory=dict)


def open_document(path: Path) -> Document:
    if not path.is_file():
        raise CurateError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise CurateError(f"{path} is over {MAX_TABLE_BYTES // 10**6} MB. Split it.")
    data = path.read_bytes()
    if data.startswith(b"PAR1"):
        return Document(path, sheets={"": _parquet_grid(path, data)})
    if data.startswith(b"PK\x03\x04"):
        return Document(path, sheets=_workbook_grids(path, data) if b"xl/workbook" in data else {})
    from charset_normalizer import from_bytes  # Slow to load, and most commands read no table.

    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    # Valid UTF-8 is never an accident, though the library may rank a short one as Windows-1252.
    text = max(readings, key=lambda r: "utf_8" in r.could_be_from_charset, default=None)
    return Document(path, None if text is None else str(text).removeprefix("\ufeff"))


@dataclass
class _Budget:
    """Stops the reading of a compressed file as soon as it has grown past a limit."""

    path: Path
    rows: int = 0
    cells: int = 0
    size: int = 0

    def spend(self, rows: int = 0, cells: int = 0, size: int = 0) -> None:
        self.rows += rows
        self.cells += cells
        self.size += size
        if self.rows > MAX_ROWS or self.cells > MAX_CELLS or self.size > MAX_UNPACKED_BYTES:
            raise CurateError(
                f"{self.path} unpacks to over {MAX_ROWS:,} rows, {MAX_CELLS:,} cells or "
                f"{MAX_UNPACKED_BYTES // 10**6} MB. Split it, or save the table alone as CSV."
            )


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def _workbook_grids(path: Path, data: bytes) -> dict[str, Grid]:
    from openpyxl import load_workbook

    budget = _Budget(path)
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


def _sheet_grid(sheet: Any, budget: _Budget) -> Grid:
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
            "=(a formula with no saved value)" if (line, column) in uncomputed else _text(value)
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


def _parquet_grid(path: Path, data: bytes) -> Grid:
    """The column names as line 1, then the rows. Embedded pictures are not decoded."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        plain = pq.ParquetFile(pa.BufferReader(data))
        metadata, schema = plain.metadata, plain.schema_arrow
        wanted = [each.name for each in schema if _holds_text_or_numbers(each.type)]
        declared = _Budget(path)
        declared.spend(metadata.num_rows)
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                declared.spend(cells=chunk.num_values, size=chunk.total_uncompressed_size)

        # As dictionaries, strings are held once however many rows repeat them.
        leaves = [column.path for column in plain.schema]
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=leaves)
        budget = _Budget(path)
        rows = [schema.names]
        for number in range(metadata.num_row_groups):
            part = file.read_row_group(number, columns=wanted)
            columns = [
                [text for chunk in part[each.name].chunks for text in _texts(chunk, budget)]
                if each.name in wanted
                else repeat(f"<{each.type}>", part.num_rows)
                for each in schema
            ]
            rows += map(list, zip(*columns, strict=True))
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise CurateError(f"{path} is a damaged Parquet file. Fetch or write it again.") from error
    return [(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]


def _holds_text_or_numbers(kind: Any) -> bool:
    from pyarrow import types

    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        kind = kind.value_type
    is_bytes = types.is_binary(kind) or types.is_large_binary(kind)
    return not (is_bytes or types.is_fixed_size_binary(kind) or types.is_nested(kind))


def _texts(array: Any, budget: _Budget) -> Iterator[str]:
    """An Arrow array's values as text. The items of a list are joined by commas."""
    from pyarrow import types

    if types.is_dictionary(array.type):
        values = [_text(value) for value in array.dictionary.to_pylist()]
        texts = ["" if index is None else values[index] for index in array.indices.to_pylist()]
    elif types.is_nested(array.type):
        items = _texts(array.flatten(), budget)
        return (", ".join(islice(items, n or 0)) for n in array.value_lengths().to_pylist())
    else:
        texts = [_text(value) for value in array.to_pylist()]
    budget.spend(size=sum(map(len, texts)))
    return iter(texts)
