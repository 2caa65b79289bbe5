"""A CSV, TSV or xlsx file as a header and numbered rows, and text that is safe in a cell."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from data_manifests.attributes import slug
from data_manifests.errors import CurateError

MAX_TABLE_BYTES = 200_000_000
_HEADER_WITHIN = 30
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

Grid = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    """Columns are named in lower case, with underscores. Rows come with their line numbers."""

    path: Path
    header_line: int
    columns: list[str]
    grid: Grid

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        for line, cells in self.grid:
            padded = cells + [""] * (len(self.columns) - len(cells))
            yield line, dict(zip(self.columns, padded, strict=False))

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def require(self, columns: Iterable[str]) -> None:
        """For a table that is only of use whole."""
        if missing := [name for name in columns if name not in self.columns]:
            raise CurateError(f"{self.place(self.header_line)}: there is no column {missing[0]}.")
        if overlong := self.overlong_lines():
            raise CurateError(
                f"{self.place(overlong[0])} has more cells than the header. "
                "Put quotes around values that hold the separator."
            )

    def overlong_lines(self) -> list[int]:
        """Rows with more cells than the header, in which the values may have shifted."""
        return [line for line, cells in self.grid if any(cells[len(self.columns) :])]


def read_text(path: Path) -> str:
    text = from_bytes(_read(path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise CurateError(f"{path} is not text or xlsx. Save it as CSV in UTF-8.")
    return str(text).removeprefix("\ufeff")


def read_table(path: Path, required: Collection[str], aliases: Mapping[str, str]) -> Table:
    """The table whose header, among the first rows, names one of the `required` columns."""
    if zipfile.is_zipfile(path):
        tables = [t for g in _sheets(path) if (t := _find_header(path, g, required, aliases))]
        if len(tables) > 1:
            raise CurateError(f"{path} has such a table on several sheets. Save each on its own.")
    else:
        text = read_text(path)
        grids = (_split(path, text, separator) for separator in ",;\t|")
        tables = [t for g in grids if (t := _find_header(path, g, required, aliases))]
    if not tables:
        raise CurateError(
            f"{path} has no header row with a column named {' or '.join(required)}. "
            "Add one, and separate the columns by commas, semicolons or tabs."
        )
    table = max(tables, key=lambda table: len(table.columns))
    if twice := {name for name in table.columns if name and table.columns.count(name) > 1}:
        raise CurateError(
            f"{path}, line {table.header_line}: two columns mean {min(twice)}. Remove one."
        )
    return table


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV in which no text can start a formula. `plain` undoes the quoting."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for part in ([header], rows)
        for row in part
    )
    return buffer.getvalue().encode()


def plain(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise CurateError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise CurateError(f"{path} is over {MAX_TABLE_BYTES // 10**6} MB. Split it.")
    return path.read_bytes()


def _split(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise CurateError(f"{path}, line {reader.line_num}: {error}. Is a quote open?") from error


def _sheets(path: Path) -> list[Grid]:
    import pandas as pd

    try:
        sheets = pd.read_excel(
            io.BytesIO(_read(path)),
            None,
            header=None,
            dtype=str,
            na_filter=False,
            engine="openpyxl",
        )
    except (ValueError, KeyError, OSError, zipfile.BadZipFile) as error:
        raise CurateError(f"{path} is not an xlsx workbook. Save it as xlsx or CSV.") from error
    return [list(enumerate(sheet.fillna("").to_numpy().tolist(), 1)) for sheet in sheets.values()]


def _find_header(
    path: Path,
    grid: Iterable[tuple[int, list[str]]],
    required: Collection[str],
    aliases: Mapping[str, str],
) -> Table | None:
    stripped = ((line, [cell.strip() for cell in cells]) for line, cells in grid)
    rows = ((line, cells) for line, cells in stripped if any(cells))
    top = [row for _, row in zip(range(_HEADER_WITHIN), rows, strict=False)]
    headers = []
    for place, (_, cells) in enumerate(top):
        names = [slug(cell) for cell in cells]
        names = [name if aliases.get(name) in names else aliases.get(name, name) for name in names]
        if any(name in required for name in names):
            headers.append((place, names))
    if not headers:
        return None
    # A note above the table, such as "File, labels.csv", is narrower than the header.
    place, names = max(headers, key=lambda header: sum(map(bool, header[1])))
    header_line, header_cells = top[place]
    body = [row for row in (*top[place + 1 :], *rows) if row[1] != header_cells]
    return Table(path, header_line, names, body)
