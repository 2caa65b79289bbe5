"""What a file holds, decided from its content: text, or the cells of xlsx, Parquet or JSON."""

import io
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from curate import archives
from curate.formats.grids import Grid
from curate.formats.json_rows import json_grid
from curate.formats.published import published_grid
from curate.formats.workbook import workbook_grids
from data_manifests.errors import CurateError

MAX_TABLE_BYTES = 200_000_000
_FIRST_CELL = re.compile(rb"(?:[\w.-]+/)*?((?:[\w.-]+/)?[\w.-]+\.(?:jpe?g|png))[,;\t ]")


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
        return Document(path, sheets=workbook_grids(path, data) if b"xl/workbook" in data else {})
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
