"""Files that list what to add: plain lists of URLs, and manifests."""

import zipfile
from dataclasses import replace
from pathlib import Path

from curate.common.names import absolute, is_url, path_text
from curate.common.sources import Provenance
from curate.discovery import is_photo
from curate.tables.cells import MAX_TABLE_BYTES, read_text
from curate.tables.labels import LabelTable, Row, read_labels
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


def read_list(path: Path, catalogue: Catalogue) -> LabelTable | None:
    """Rows that each name a URL or an existing file's full path; None if `path` is no list."""
    if not path.is_file() or is_photo(path) or path.stat().st_size > MAX_TABLE_BYTES:
        return None
    try:
        table = read_labels(path, catalogue, keys=("url", "file"))
    except CurateError:
        if plain := _plain_list(path):
            table = plain
        elif path.suffix.lower() in _TABLE_SUFFIXES:
            raise
        else:
            return None
    rows, table.rows = table.rows, []
    for row in rows:
        beside = path.parent / row.name.replace("\\", "/")
        if is_url(row.name):
            table.rows.append(row)
        elif "\0" not in row.name and len(row.name) < 255 and beside.is_file():
            table.rows.append(replace(row, name=path_text(absolute(beside))))
        else:
            table.report(row.line, f"{row.name!r} is no http or https URL, and no file")
    return table


def _plain_list(path: Path) -> LabelTable | None:
    try:
        lines = [] if zipfile.is_zipfile(path) else read_text(path).splitlines()
    except CurateError:
        return None
    entries = [(number, line.strip().strip('"')) for number, line in enumerate(lines, 1)]
    rows = [
        Row(number, text, {}, Provenance(), is_minor=None, sha256=None)
        for number, text in entries
        if text and not text.startswith("#")
    ]
    urls = [row.name for row in rows if is_url(row.name)]
    # A table that lacks its header must not pass for URLs with commas in them.
    if not urls or all(set(url.rpartition("/")[2]) & set(",;\t") for url in urls):
        return None
    return LabelTable(path, rows)
