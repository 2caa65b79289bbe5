"""Files that list what to add: plain lists of URLs, tables of URLs, and manifests."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from curate import archives
from curate.common.names import absolute, is_url, path_text
from curate.common.sources import Provenance
from curate.discovery import is_photo
from curate.tables.columns import ALIASES
from curate.tables.documents import MAX_TABLE_BYTES, Document, open_document
from curate.tables.label_rows import LabelTable, Row
from curate.tables.labels import labels_in
from curate.tables.roles import Column
from curate.tables.table import find_table, no_table_error, without_comment
from data_manifests.attributes import Catalogue, slug

_KEYS = ("url", "file")
# A file with such a name is meant as a table, so deserves a reason if it is none.
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl")


def read_list(
    path: Path,
    catalogue: Catalogue,
    is_held: Callable[[str], object] = lambda _: False,
    columns: Sequence[Column] = (),
) -> LabelTable | None:
    """Rows that each name a URL or an existing file's full path; None if `path` is no list.

    A manifest's file need not exist if the face with its id `is_held` already.
    """
    if not archives.is_file(path) or archives.is_archive(path) or is_photo(path):
        return None
    named_as_table = path.suffix.lower() in _TABLE_SUFFIXES
    if not named_as_table and (archives.size_of(path) or 0) > MAX_TABLE_BYTES:
        return None
    document = open_document(path)
    keys = _KEYS
    if pictures := [name for name in document.pictures if ALIASES.get(slug(name)) == "file"]:
        keys = _KEYS[::-1]  # What is at hand need not be downloaded.
    if (pictures or len(document.pictures) == 1) and all(c.role != "file" for c in columns):
        columns = [*columns, Column((pictures or document.pictures)[0], "file")]
    table = _plain_list(document) or labels_in(document, catalogue, keys, columns=columns)
    if table is None:
        if named_as_table:
            raise no_table_error(document, _KEYS)
        return None
    rows, table.rows = table.rows, []
    for row in rows:
        beside = path.parent / row.name.replace("\\", "/")
        if is_url(row.name):
            table.rows.append(row)
        elif archives.is_file(beside) or (row.listing and is_held(row.listing.id or "")):
            table.rows.append(replace(row, name=path_text(absolute(beside))))
        else:
            table.report(row.line, f"{row.name!r} is no http or https URL, and no file")
    return table


def _plain_list(document: Document) -> LabelTable | None:
    lines = (
        without_comment(line).strip().strip('"') for line in (document.text or "").splitlines()
    )
    rows = [
        Row(number, text, {}, Provenance(), is_minor=None, sha256=None)
        for number, text in enumerate(lines, 1)
        if text
    ]
    urls = [row.name for row in rows if is_url(row.name)]
    if not urls or find_table(document, _KEYS):
        return None
    # A table that lacks its header must not pass for URLs with commas in them.
    is_table = all(set(url.rpartition("/")[2]) & set(",;\t") for url in urls)
    return None if is_table else LabelTable(document.path, rows)
