"""Tables of results for a paper, as CSV and as LaTeX."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from curate.tables.cells import printable, write_csv

Cell = str | int | float | None

# Every LaTeX table starts so, which tells it from a file of the user's with the same name.
LATEX_SIGNATURE = "% Made by curate"
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # At the start of a row, these would be read as options of the line break before it.
    | {char: f"{{{char}}}" for char in "[]*"}
)


@dataclass(frozen=True)
class ResultTable:
    """A table whose numbers are already in the units that its header names.

    Floats are rounded to `decimals` places. None is an empty cell in CSV, and a dash in LaTeX.
    """

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    decimals: int = 2

    def files(self, stem: str) -> dict[str, bytes]:
        """The contents of `stem.csv` and `stem.tex`, by file name."""
        return {f"{stem}.csv": self.csv(), f"{stem}.tex": self.latex().encode()}

    def csv(self) -> bytes:
        return write_csv(self.header, ([*map(self._rounded, row)] for row in self.rows))

    def latex(self) -> str:
        """A `table` environment that needs no package."""
        alignment = "".join(
            "l" if any(isinstance(row[column], str) for row in self.rows) else "r"
            for column in range(len(self.header))
        )
        header, *rows = (
            " & ".join(map(self._latex_cell, row)) + r" \\" for row in (self.header, *self.rows)
        )
        lines = [
            LATEX_SIGNATURE,
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{latex_text(self.caption)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def _rounded(self, cell: Cell) -> Cell:
        if isinstance(cell, float):
            return round(float(cell), self.decimals) if math.isfinite(cell) else None
        return cell

    def _latex_cell(self, cell: Cell) -> str:
        cell = self._rounded(cell)
        if isinstance(cell, float):
            return f"{cell:.{self.decimals}f}".replace("-", "$-$")
        return "--" if cell is None else latex_text(str(cell))


def latex_text(text: str) -> str:
    """LaTeX that prints this text on one line, whatever characters it holds."""
    return " ".join(printable(text).split()).translate(_ESCAPES).replace("--", "-{}-")


def in_percent(rate: float | None) -> float | None:
    return None if rate is None else 100.0 * rate
