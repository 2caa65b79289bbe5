"""Rows of text, and the limits on how many a compressed file may unpack to."""

from dataclasses import dataclass
from pathlib import Path

from data_manifests.errors import CurateError

# Workbooks and Parquet files are compressed, so their size says little of the work that they are.
MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 20_000_000
MAX_ROWS = 2_000_000

# Rows, each with its line number.
Grid = list[tuple[int, list[str]]]


@dataclass
class Budget:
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


def cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return ", ".join(map(cell_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()
