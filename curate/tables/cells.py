"""Text that is safe in a cell."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_CONTROLS = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # Colours and cursor movements.
    r"|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)"  # Window titles and links.
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
    r"|[\u202a-\u202e\u2066-\u2069\ud800-\udfff]"  # Reversed text, and what UTF-8 cannot hold.
)


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return csv_lines([header]) + csv_lines(rows)


def csv_lines(rows: Iterable[Sequence[object]]) -> bytes:
    """CSV in which no text can start a formula or steer a terminal. `plain` undoes the quoting."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_inert, row) for row in rows)
    return buffer.getvalue().encode()


def printable(text: str) -> str:
    """The text without ANSI codes and control characters, except tabs and line breaks."""
    return _CONTROLS.sub("", text)


def plain(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _inert(cell: object) -> object:
    if not isinstance(cell, str | Path):
        return cell
    text = printable(str(cell))
    return f"'{text}" if _FORMULA.match(text) else text
