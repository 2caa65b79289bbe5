"""Lines and tables for a terminal. Text from the web cannot control it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMERIC = re.compile(r"[-+]?[\d.,]*%?( to [\d.]+%)?")
_NEVER_WRAP = 10_000


def say(line: str = "", file: TextIO | None = None) -> None:
    print(_harmless(line), file=file)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are aligned right. With no rows, nothing is printed."""
    body = [[_cell(value) for value in row] for row in rows]
    if not body:
        return
    # These take a tenth of a second to import, which `--help` and `--json` do not need.
    from rich.console import Console
    from rich.table import Table

    grid = Table(box=None, pad_edge=False)
    for title, cells in zip(map(_harmless, header), zip(*body, strict=True), strict=True):
        grid.add_column(title, justify="right" if all(map(_NUMERIC.fullmatch, cells)) else "left")
    for row in body:
        grid.add_row(*row)
    console = Console(width=_NEVER_WRAP, markup=False, emoji=False, highlight=False)
    with console.capture() as capture:
        console.print(grid)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def some_lines(lines: Sequence[str], file: TextIO | None = None, most: int = 20) -> None:
    for line in lines[:most]:
        say(f"  {line}", file)
    if len(lines) > most:
        say(f"  and {len(lines) - most:,} more, which --json lists", file)


def left_out(reasons: Mapping[str, str], file: TextIO | None = None) -> None:
    if reasons:
        say("Left out:", file)
        some_lines([f"{name}: {reason}" for name, reason in reasons.items()], file)


def held(number: int, *, own: bool = False, file: TextIO | None = None) -> None:
    """With `own`, they are the user's photos, for which the user may be able to vouch."""
    if number:
        wait = "1 face is" if number == 1 else f"{number:,} faces are"
        say(f"{wait} held, and out of use until you have looked.", file)
        say("Release the adults under Held in `curate browse`, or by `curate keep`.", file)
        say("A child's picture stays stored until you `curate forget` it.", file)
        if own:
            say(
                "If all are adults, add them again with --adults. Then only ages hold a face.", file
            )


def left_behind(things: Sequence[str], file: TextIO | None = None) -> None:
    if things:
        say("Left for you to delete:", file)
        some_lines(things, file, most=len(things))


def _cell(value: object) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.2f}"
    return "-" if value is None else _harmless(str(value))


def _harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
