"""Finding the label tables in a file: of photos, and of subjects."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from curate.formats.grids import Grid
from curate.tables.ages import is_date, parse_age
from curate.tables.columns import ALIASES, column_names, unspaced
from curate.tables.documents import Document, open_document
from curate.tables.file_names import IMAGE_SUFFIX
from curate.tables.label_reader import LabelReader
from curate.tables.label_rows import LabelTable
from curate.tables.roles import AGE_ROLES, Column, assign_roles, flag, known_role
from curate.tables.table import Table, bare_table, find_table, no_table_error
from data_manifests.attributes import Catalogue, slug
from data_manifests.errors import CurateError
from data_manifests.label_tables import table_mappings

_TOTALS = re.compile(table_mappings().totals)
_OF_SUBJECTS = {*AGE_ROLES, "taken", "gender", "race"}


def read_labels(
    path: Path,
    catalogue: Catalogue,
    keys: Sequence[str] = ("file", "url"),
    *,
    of_subjects: bool = True,
    columns: Sequence[Column] = (),
    photos: Collection[str] | None = None,
) -> LabelTable:
    """Read a table, with what could not be used. The first filled of `keys` names each row.

    `columns` are the user's word on some. Of a table over the limit, only the rows that name one
    of `photos` are read.
    """
    document = open_document(path, photos)
    if labels := labels_in(document, catalogue, keys, of_subjects=of_subjects, columns=columns):
        return labels
    raise no_table_error(document, keys)


def labels_in(
    document: Document,
    catalogue: Catalogue,
    keys: Sequence[str],
    *,
    of_subjects: bool = True,
    columns: Sequence[Column] = (),
) -> LabelTable | None:
    """Like `read_labels`, but None if the document has no table of photos or of subjects."""
    labels, unread = LabelTable(document.path), []
    if table := _photo_table(document, keys, columns):
        subjects = labels.part() if of_subjects else None
        names = _names_in(table, keys, columns)
        rows = [row for row in table.grid if not _TOTALS.fullmatch(slug(names(row[1])))]
        table, named = replace(table, grid=rows), [row for row in rows if names(row[1])]
        labels.columns = assign_roles(table, catalogue, columns, replace(table, grid=named))
        LabelReader(table, labels.columns, catalogue, labels, subjects).read(keys)
    for sheet in (name for name in document.sheets or [""] if not (table and name == table.sheet)):
        found = _subject_table(document, sheet, columns) if of_subjects else None
        roles = assign_roles(found, catalogue, columns) if found else []
        if found and any(column.role in _OF_SUBJECTS for column in roles):
            part = labels.part(sheet)
            part.columns = roles
            LabelReader(found, roles, catalogue, labels, part).read(())
        elif document.sheets.get(sheet):
            unread.append(sheet)
    if not (table or labels.of_subjects):
        return None
    for sheet in unread:
        part, grid = labels.part(sheet), document.sheets[sheet]
        if _may_tell_of_a_child(grid):
            raise CurateError(
                f"{part.name} may give a child's age, but has no column of subjects. Name that "
                "with `--column subject=HEADING` or, if the ages are no one's, remove the sheet."
            )
        part.report(grid[0][0], "the sheet is not read")
    return labels


def _names_in(
    table: Table, keys: Sequence[str], told: Sequence[Column]
) -> Callable[[list[str]], str]:
    """What gives the cell that names a row's photo."""
    wanted = {*keys, *(unspaced(slug(column.heading)) for column in told if column.role in keys)}
    places = [place for place, name in enumerate(table.columns) if unspaced(name) in wanted]
    return lambda cells: next((cells[p] for p in places if p < len(cells) and cells[p]), "")


def _find(document: Document, roles: Sequence[str], columns: Sequence[Column]) -> Table | None:
    """The table whose header has a known heading for one of these roles, or one that was given."""
    told = {unspaced(slug(column.heading)): column.role for column in columns}
    aliases = {name: role for name, role in ALIASES.items() if unspaced(name) not in told}
    aliases |= {name: name for name, role in told.items() if role in roles}
    return find_table(document, {*roles, *told.keys() & aliases.values()}, aliases)


def _photo_table(document: Document, keys: Sequence[str], told: Sequence[Column]) -> Table | None:
    """Without a known heading, the files are in a column that has no heading, or pandas' index."""
    if (table := _find(document, keys, told)) or not (table := bare_table(document, IMAGE_SUFFIX)):
        return table
    headings = table.headings.copy()
    place = next(n for n, cell in enumerate(table.grid[0][1]) if IMAGE_SUFFIX.search(cell))
    (known_key,) = column_names([headings[place]], ALIASES)
    has_header = table.header_line or headings[0] != "1"  # The keys of JSON are on no line.
    named = {column.heading for column in told if column.role in keys}
    if has_header and (headings[place] in named or known_key in keys):
        # Only spaces part the columns, and a space in a heading or a value would shift them.
        if line := next((n for n, cells in table.grid if len(cells) != len(headings)), None):
            raise CurateError(f"{table.place(line)} does not fit the header. Save it as CSV.")
    elif has_header and slug(headings[place]) not in ("", "index", "unnamed_0", "index_level_0"):
        table.require(())
        raise CurateError(
            f"{table.place(table.header_line)} has no column named {' or '.join(keys)}. If "
            f"{headings[place]!r} names the photos, give `{flag('file', headings[place])}`."
        )
    if not (has_header or any(column.heading in headings for column in told)):
        raise CurateError(
            f"{table.path} has no header row. Add one, or say by its number what each column is, "
            f"as in `--column subject={2 - bool(place)}`."
        )
    if headings[place] not in (column.heading for column in told):
        headings[place] = "file"
    return replace(table, headings=headings, columns=list(map(slug, headings)))


def _subject_table(document: Document, sheet: str, columns: Sequence[Column]) -> Table | None:
    """A table of what holds for all of a subject's photos."""
    if sheet:
        document = replace(document, sheets={sheet: document.sheets[sheet]})
    with suppress(CurateError) if sheet else nullcontext():  # A sheet may be anything.
        return _find(document, ("subject",), columns)
    return None


def _may_tell_of_a_child(grid: Grid) -> bool:
    """Whether a sheet has the heading of an age, and anywhere a child's age or a date of birth."""
    texts = {cell for _, cells in grid for cell in cells if len(cell) <= 40}
    roles = set(map(known_role, texts))
    for text in texts if roles & {"age", "born"} else ():
        with suppress(ValueError):
            if ("born" in roles and is_date(text)) or ((a := parse_age(text)) and a.may_be_minor):
                return True
    return not roles.isdisjoint(("minor", "adult"))
