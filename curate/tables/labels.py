"""Finding the label tables in a file: ours, FairFace's, CelebA's, and public lists of URLs."""

import re
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from curate.tables.ages import (
    Dates,
    age_column,
    may_tell_of_a_child,
)
from curate.tables.cells import Table, find_table, no_table_error
from curate.tables.documents import Document, open_document
from curate.tables.file_names import IMAGE_SUFFIX
from curate.tables.label_reader import LabelReader
from curate.tables.label_rows import LabelTable
from data_manifests.attributes import Catalogue, slug
from data_manifests.errors import CurateError
from data_manifests.label_tables import table_mappings


def read_labels(
    path: Path,
    catalogue: Catalogue,
    keys: Sequence[str] = ("file", "url"),
    *,
    of_subjects: bool = True,
) -> LabelTable:
    """Read a table, with what could not be used. The first filled of `keys` names each row."""
    document = open_document(path)
    if labels := labels_in(document, catalogue, keys, of_subjects=of_subjects):
        return labels
    raise no_table_error(document, keys)


def labels_in(
    document: Document, catalogue: Catalogue, keys: Sequence[str], *, of_subjects: bool = True
) -> LabelTable | None:
    """Like `read_labels`, but None if the document has no table of photos or of subjects."""
    table = _celeba_table(document) or find_table(document, keys)
    labels, unread = LabelTable(document.path), []
    if table:
        LabelReader(table, catalogue, keys, labels, labels.part() if of_subjects else None).read()
    for sheet in document.sheets or [""]:
        if table and sheet == table.sheet:
            continue
        if of_subjects and (found := _subject_table(document, sheet)):
            part = labels.part(sheet)
            LabelReader(found, catalogue, (), labels, part).read()
        elif document.sheets.get(sheet):
            unread.append(sheet)
    if not (table or labels.of_subjects):
        return None
    for sheet in unread:
        part, grid = labels.part(sheet), document.sheets[sheet]
        if may_tell_of_a_child(grid):
            raise CurateError(
                f"{part.name} may give a child's age, but cannot be used. `curate add` takes ages "
                "beside a column named `subject` or `file`. If they are no one's, remove the sheet."
            )
        part.report(grid[0][0], "the sheet is not read")
    return labels


def _subject_table(document: Document, sheet: str) -> Table | None:
    """A table of what holds for all of a subject's photos."""
    if sheet:
        document = replace(document, sheets={sheet: document.sheets[sheet]})
    table = None
    with suppress(CurateError) if sheet else nullcontext():  # A sheet may be anything.
        table = find_table(document, ("subject",))
    # With files under some other heading, its rows are about photos.
    if not table or any(IMAGE_SUFFIX.search(c) for _, cells in table.grid[:5] for c in cells):
        return None
    headings = dict(zip(table.columns, table.headings, strict=True))
    categories = table_mappings().categories
    is_of_use = any(c in categories or age_column(c, h) for c, h in headings.items())
    return table if is_of_use or Dates.among(headings).taken else None


def _celeba_table(document: Document) -> Table | None:
    """CelebA's lists are separated by spaces, and have no heading for the file."""
    text = document.text or ""
    top = "\n".join(filter(None, map(str.strip, text[:20_000].splitlines()))) + "\n"
    is_attributes = re.match(r"\d+\n[\w \t]+\n\S+[ \t]+-?[01]\s", top)
    if not is_attributes and not re.match(r"\d+\.(jpg|png)[ \t]+\d+\s", top):
        return None
    grid = [(n, cells) for n, line in enumerate(text.splitlines(), 1) if (cells := line.split())]
    line, headings = grid[1] if is_attributes else (0, ["subject"])
    headings = ["file", *headings]
    rows = grid[2:] if is_attributes else grid
    return Table(document.path, line, headings, list(map(slug, headings)), rows)
