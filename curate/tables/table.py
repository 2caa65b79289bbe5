"""Finding a table in a document: its header, and its numbered rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from pathlib import Path

from curate.formats.grids import Grid
from curate.tables.columns import ALIASES, Aliases, column_names
from curate.tables.documents import MAX_TABLE_BYTES, Document, open_document
from data_manifests.errors import CurateError

HEADER_WITHIN = 30
_SEPARATORS = ",;\t|"
_FILE_OR_URL = re.compile(r"^https?://|\.(jpe?g|png|csv|tsv|xlsx)$", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """`headings` are as written; `columns` are their names, in lower case with underscores."""

    path: Path
    header_line: int
    headings: list[str]
    columns: list[str]
    grid: Grid
    sheet: str = ""

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line number, and its cells by column."""
        for line, cells in self.grid:
            row = dict(zip(self.columns, chain(cells, repeat("")), strict=False))
            row.pop("", None)
            yield line, row

    def cells_of(self, column: str) -> set[str]:
        place = self.columns.index(column)
        return {cells[place] for _, cells in self.grid if place < len(cells)}

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}" if line else str(self.path)

    def require(self, columns: Iterable[str]) -> None:
        """Refuse the table if it lacks one of these columns, or a row's values may have shifted."""
        if missing := [name for name in columns if name not in self.columns]:
            raise CurateError(f"{self.place(self.header_line)}: there is no column {missing[0]}.")
        if overlong := self.overlong_lines():
            raise self.overlong_error(overlong[0])

    def overlong_error(self, line: int) -> CurateError:
        advice = "Put quotes around values that hold the separator, or in R, set row.names=FALSE."
        return CurateError(f"{self.place(line)} has more cells than the header. {advice}")

    def overlong_lines(self, *, even_if_empty: bool = False) -> list[int]:
        """Rows with more cells than the header, in which the values may have shifted.

        A shifted row's extra cell is empty if its last value was. `even_if_empty` counts such
        rows too, unless most of several rows end in a separator.
        """
        width = len(self.columns)
        lengths = sorted(len(cells) for _, cells in self.grid) if even_if_empty else []
        usual = max(width, lengths[(len(lengths) - 1) // 2]) if len(lengths) > 1 else width
        return [
            line
            for line, cells in self.grid
            if any(cells[width:]) or (even_if_empty and len(cells) > usual)
        ]


def read_table(path: Path, required: Collection[str], aliases: Aliases = ALIASES) -> Table:
    """The table whose header, among the first rows, names one of the `required` columns."""
    document = open_document(path)
    if table := find_table(document, required, aliases):
        return table
    raise no_table_error(document, required)


def find_table(
    document: Document, required: Collection[str], aliases: Aliases = ALIASES
) -> Table | None:
    """Like `read_table`, but None if the document has no such header."""
    if document.text is None:
        tables = [t for s in document.sheets if (t := _sheet_table(document, s, required, aliases))]
        if len(tables) > 1:
            raise CurateError(
                f"{document.path} has such a table on several sheets. Save each on its own."
            )
        table = tables[0] if tables else None
    else:
        table = _text_table(document.path, document.text, required, aliases)
    if table:
        _refuse_unclear(table, required, aliases)
    return table


def bare_table(document: Document, key: re.Pattern[str]) -> Table | None:
    """The rows from the first that has such a cell. Without a header, the columns are numbered."""
    lines = io.StringIO(document.text or "", newline=None).readlines()
    grids = list(document.sheets.values())
    for separator in f"{_SEPARATORS} " if lines else "":
        top = (line[:10_000].strip("\n ") for line in lines[:HEADER_WITHIN])
        if any(key.search(c) and row[1:] for row in _reader(top, separator) for c in row):
            grids = [list(_records(document.path, [t.rstrip(" \n") for t in lines], 1, separator))]
            break
    for sheet, grid in zip(document.sheets or [""], grids, strict=False):
        for n, (number, cells) in enumerate(grid[:HEADER_WITHIN]):
            if number and any(map(key.search, cells)):  # Line 0 has the keys of JSON.
                above = [r for r in grid[:n] if r[1][1:] and _width(r[1]) >= _width(cells) - 1]
                # pandas gives its index no heading. Otherwise the last row above is the header.
                above = [row for row in above if not row[1][0]][:1] or above
                line, headings = (
                    above[-1] if above else (0, [f"{c + 1}" for c in range(len(cells))])
                )
                return replace(_table(document.path, line, headings, grid[n:], {}), sheet=sheet)
    return None


def no_table_error(document: Document, required: Collection[str]) -> CurateError:
    if not document.sheets and (document.text is None or "\0" in document.text):
        return CurateError(
            f"{document.path} is not text, xlsx or Parquet. Save it as CSV in UTF-8."
        )
    separators = "" if document.sheets else ", and separate columns by commas, semicolons or tabs"
    return CurateError(
        f"{document.path} has no header row with a column named {' or '.join(required)}. "
        f"Add one{separators}. `add --column` can name another."
    )


def without_comment(line: str) -> str:
    """A line of a list of URLs. A # with no space before it is part of the URL."""
    return re.sub(r"(?<!\S)#.*", "", line).rstrip()


def _sheet_table(
    document: Document, name: str, required: Collection[str], aliases: Aliases
) -> Table | None:
    sheet = document.sheets[name]
    if not (header := _find_header(sheet, required, aliases)):
        return None
    line, headings = header
    # A sheet's cells cannot shift, so those beyond the header are just notes.
    rows = ((number, cells[: len(headings)]) for number, cells in sheet)
    return replace(_table(document.path, line, headings, rows, aliases), sheet=name)


def _text_table(path: Path, text: str, required: Collection[str], aliases: Aliases) -> Table | None:
    lines = io.StringIO(text, newline=None).readlines()
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip(' ,;|"\t\n'))
    top = list(islice(filled, HEADER_WITHIN))
    headers = {}
    for separator in _SEPARATORS:
        # Line by line and within the reader's limit, since this may be no table at all.
        rows = (
            (number, next(_reader([line[: csv.field_size_limit()]], separator)))
            for number, line in top
        )
        if header := _find_header(rows, required, aliases):
            headers[separator] = header
    if not headers:
        return None
    separator = max(headers, key=lambda separator: _width(headers[separator][1]))
    line, headings = headers[separator]
    if column_names(headings, aliases) == ["url"]:
        separator = "\t"  # URLs may hold commas.
        lines[line:] = map(without_comment, lines[line:])
    (_, headings), *body = _records(path, lines, line, separator)
    return _table(path, line, headings, body, aliases)


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(
    path: Path, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """The rows from line `start` on, each with the line on which it begins."""
    reader = csv.reader(islice(lines, start - 1, None), delimiter=separator, skipinitialspace=True)
    line = start
    try:
        for cells in reader:
            following = start + reader.line_num
            if following > line + 1:
                # A quote that is left open swallows the next rows, which only strict mode notices.
                list(_reader(lines[line - 1 : following - 1], separator, strict=True))
            if any(cells):
                yield line, [cell.strip() for cell in cells]
            line = following
    except csv.Error as error:
        raise CurateError(f"{path}, line {line}: {error}. Is a quote open?") from error


def _find_header(
    rows: Iterable[tuple[int, list[str]]], required: Collection[str], aliases: Aliases
) -> tuple[int, list[str]] | None:
    """The widest of the first rows that name a required column: a note above it is narrower."""
    headers = [
        (line, cells)
        for line, cells in islice(rows, HEADER_WITHIN)
        if not any(_FILE_OR_URL.search(cell.strip()) for cell in cells)
        and any(name in required for name in column_names(cells, aliases))
    ]
    return max(headers, key=lambda header: _width(header[1]), default=None)


def _width(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _table(
    path: Path,
    line: int,
    headings: list[str],
    rows: Iterable[tuple[int, list[str]]],
    aliases: Aliases,
) -> Table:
    # Files that were joined repeat their header, and Markdown adds rules and fences.
    body = [
        (number, cells)
        for number, cells in rows
        if number > line
        and any(cell.strip("-:`") for cell in cells)
        and [cells[0].lstrip("\ufeff"), *cells[1:]] != headings
    ]
    return Table(path, line, headings, column_names(headings, aliases), body)


def _refuse_unclear(table: Table, required: Collection[str], aliases: Aliases) -> None:
    counts = Counter(filter(None, table.columns))
    if twice := [name for name, count in counts.items() if count > 1]:
        raise CurateError(
            f"{table.place(table.header_line)}: two columns mean {min(twice)}. Remove one."
        )
    if len(counts) * len(table.grid) > MAX_TABLE_BYTES // 2:
        raise CurateError(f"{table.path} has over {MAX_TABLE_BYTES // 2:,} cells. Split it.")
    keys = {h for h, name in zip(table.headings, table.columns, strict=True) if name in required}
    for line, cells in table.grid:
        if not keys.isdisjoint(cells) and _find_header([(line, cells)], required, aliases):
            raise CurateError(
                f"{table.place(line)} is a second header, unlike the first. "
                "Save each table in a file of its own."
            )
