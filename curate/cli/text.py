"""Lines and tables for a terminal. Text from the web cannot control it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMERIC = re.compile(r"[-+]?[\d.,]*%?( to [\d.]+%)?")
_MOST_LINES = 20


def say(line: str = "", file: TextIO | None = None) -> None:
    print(_harmless(line), file=file)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are aligned right. With no rows, nothing is printed."""
    body = [[_cell(value) for value in row] for row in rows]
    if not body:
        return
    columns = []
    for title, cells in zip(map(_harmless, header), zip(*body, strict=True), strict=True):
        width = max(map(len, (title, *cells)))
        align = str.rjust if all(map(_NUMERIC.fullmatch, cells)) else str.ljust
        columns.append([align(cell, width) for cell in (title, *cells)])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def some_lines(lines: Sequence[str], file: TextIO | None = None) -> None:
    for line in lines[:_MOST_LINES]:
        say(f"  {line}", file)
    if len(lines) > _MOST_LINES:
        say(f"  and {len(lines) - _MOST_LINES:,} more, which --json lists", file)


def left_out(reasons: Mapping[str, str]) -> None:
    if reasons:
        say("Left out:")
        some_lines([f"{name}: {reason}" for name, reason in reasons.items()])


def _cell(value: object) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.2f}"
    return "-" if value is None else _harmless(str(value))


def _harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
