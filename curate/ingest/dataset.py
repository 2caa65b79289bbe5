"""Reading a dataset as it is given: paths and tables in, pictures and rows out.

Nothing here changes a workspace, and no picture is decoded.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from curate import archives
from curate.common.names import absolute, is_url, path_text
from curate.common.sources import Provenance
from curate.discovery import MANIFEST, METADATA, find_dataset, is_export
from curate.formats.cards import card_classes
from curate.formats.name_patterns import NamePattern
from curate.formats.sidecars import PHOTO, sidecar_grid
from curate.tables.documents import Document, open_document
from curate.tables.label_reader import LabelReader
from curate.tables.label_rows import LabelTable, Problem, Row
from curate.tables.labels import labels_in, read_labels
from curate.tables.lists import read_list
from curate.tables.roles import AGE_ROLES, Column, ColumnOptions, given_columns, refuse_unused
from curate.tables.split_names import SPLITS
from curate.tables.table import Table, find_table
from curate.workspace import Workspace
from data_manifests.attributes import Catalogue, words_of
from data_manifests.errors import CurateError

# A table's flag for its codes. In a pattern of names, they go into the braces.
_CODES = re.compile(r"--column (\w+)=\w+(:[^`]+)")


@dataclass
class Dataset:
    """The pictures that some paths hold or list, and the tables about them.

    Attributes
    ----------
    photos
        Files, also in archives and shards, in the order that is quickest for
        `curate.archives.read_file`. A manifest's may be missing, if the workspace has its face.
    embedded
        For some of `urls`, the shard's own copy of the picture.
    roots
        The paths that were named. For an archive that holds just one folder, it is that folder.
    lists
        Tables whose rows name one of `photos` or `urls` exactly: lists, shards and file names.
    tables
        The other tables. `FileMatcher` finds the photos that their rows mean.
    skipped
        By path, why a file or folder was passed over.
    named_folders
        How many of each photo's folders the pattern of names takes in.
    """

    photos: list[Path] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    embedded: dict[str, Path] = field(default_factory=dict)
    roots: list[Path] = field(default_factory=list)
    lists: list[LabelTable] = field(default_factory=list)
    tables: list[LabelTable] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    named_folders: int = 0

    def take(self, table: LabelTable) -> None:
        """A picture that came from the web counts as crawled, wherever it is stored now."""
        self.lists.append(table)
        for number, row in enumerate(table.rows):
            if row.url and Path(row.name).is_relative_to(table.path):
                self.embedded[row.url] = Path(row.name)
                table.rows[number] = replace(row, name=row.url)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(
            problem
            for table in self.lists + self.tables
            for problem in sorted(table.problems, key=lambda problem: problem.line)
        )


def read_dataset(
    workspace: Workspace,
    paths: Iterable[str | Path],
    labels: Iterable[str | Path] = (),
    column: ColumnOptions = (),
    names: str | None = None,
) -> Dataset:
    """The parameters are those of `add`. Call `archives.close_archives` when done with it."""
    catalogue = workspace.catalogue
    columns = given_columns(column, catalogue)
    pattern = None if names is None else NamePattern(names)
    dataset, local = Dataset(), []

    def take_list(path: Path) -> bool:
        if table := read_list(path, catalogue, workspace.db.releases.content_of, columns):
            dataset.take(table)
        return table is not None

    for given in paths:
        if is_url(str(given)):
            dataset.urls.append(str(given))
            continue
        dataset.roots.append(archives.top_folder(path := absolute(given)))
        if not take_list(path / MANIFEST if is_export(path) else path):
            local.append(path)
    given_tables = list(dict.fromkeys(map(absolute, labels)))
    found = find_dataset(workspace, local)
    for path in (path for path in found.lists if path not in given_tables):
        # A table that merely lies there must not start downloads.
        if path.name == MANIFEST or open_document(path).pictures:
            take_list(path)
        else:
            found.skipped[path_text(path)] = "a table with no pictures; name it to have it read"
    for root, sidecars in found.sidecars.items():
        if table := _sidecar_table(root, sidecars, catalogue, columns, found.skipped):
            dataset.take(table)
    listed = [row.name for table in dataset.lists for row in table.rows]
    dataset.urls += filter(is_url, listed)
    files = archives.in_reading_order(Path(name) for name in listed if not is_url(name))
    of_urls = set(dataset.embedded.values())
    dataset.photos = [p for p in dict.fromkeys([*found.photos, *files]) if p not in of_urls]

    own = dict.fromkeys(found.metadata if dataset.photos else ())
    own |= dict.fromkeys(path for path in given_tables if path.name in METADATA)
    dataset.tables = [
        t for path in own if (t := _metadata(path, catalogue, columns, found.skipped))
    ]
    _split_as_published(dataset)
    given_tables = [p for p in given_tables if all(table.path != p for table in dataset.tables)]
    photos = list(map(path_text, dataset.photos)) or workspace.db.sightings.names()
    dataset.tables += (
        read_labels(p, catalogue, columns=columns, photos=photos) for p in given_tables
    )
    parts = (part for t in dataset.lists + dataset.tables for part in (t, *t.of_subjects))
    refuse_unused(columns, [column for part in parts for column in part.columns])
    if pattern:
        dataset.lists.append(_names_table(pattern, dataset.photos, catalogue))
        dataset.named_folders = pattern.depth - 1
    read = {path_text(table.path) for table in dataset.tables}
    dataset.skipped = {name: why for name, why in found.skipped.items() if name not in read}
    return dataset


def _metadata(
    path: Path, catalogue: Catalogue, columns: Sequence[Column], skipped: dict[str, str]
) -> LabelTable | None:
    """The table of a Hugging Face image folder. Another file of that name is left alone."""
    table = find_table(open_document(path), ("file_name",), {})
    if not table:
        skipped[path_text(path)] = "it has no column file_name; give it with --labels to read it"
        return None
    table.require(())
    classes = card_classes(path)
    names = [classes.get(heading, {}) for heading in table.headings]
    grid = [
        (line, [own.get(cell, cell) for own, cell in zip(names, cells, strict=False)])
        for line, cells in table.grid
    ]
    document = Document(path, sheets={"": [(table.header_line, table.headings), *grid]})
    if all(column.role != "file" for column in columns):
        columns = [*columns, Column("file_name", "file")]
    return labels_in(document, catalogue, ("file",), columns=columns)


def _sidecar_table(
    root: Path,
    sidecars: dict[Path, list[Path]],
    catalogue: Catalogue,
    columns: Sequence[Column],
    skipped: dict[str, str],
) -> LabelTable | None:
    grid = sidecar_grid(root, sidecars, skipped)
    told = [*columns, Column(PHOTO, "file")]
    if table := labels_in(Document(root, sheets={"": grid}), catalogue, ("file",), columns=told):
        # These rows are on no line, so a problem names its photo.
        table.problems[:] = [
            Problem(grid[p.line][1][0], 0, p.message) if p.line else p for p in table.problems
        ]
    return table


def _split_as_published(dataset: Dataset) -> None:
    """Hugging Face names the split in a shard's name, or in the folder of the pictures."""
    tables = dataset.tables + [t for t in dataset.lists if t.path.suffix.lower() == ".parquet"]

    def split_of(table: LabelTable, row: Row) -> str | None:
        folder = row.name.partition("/")[0] if "/" in row.name else ""
        return _split_named(table.path.name, table.path.parent.name, folder)

    splits = {split_of(table, row) for table in tables for row in table.rows}
    for path in (table.path for table in tables):
        if _split_named(path.name) and path.parent.is_dir():
            splits |= {_split_named(other.name) for other in path.parent.iterdir()}
        elif _split_named(path.parent.name):
            splits |= set(map(_split_named, archives.subfolders(path.parent.parent)))
    # One name alone says nothing: the Hub calls a set with no splits "train", and any folder may be
    # called "test".
    for table in tables if len(splits - {None}) > 1 else ():
        table.rows = [
            replace(row, provenance=replace(row.provenance, split=split))
            if not row.provenance.split and (split := split_of(table, row))
            else row
            for row in table.rows
        ]


def _split_named(*names: str) -> str | None:
    """From names such as `test`, `test.parquet` and `validation-00000-of-00002.parquet`."""
    for name in names:
        words = [word for word in words_of(name) if word not in ("of", "parquet")]
        if words and words[0] in SPLITS and all(any(map(str.isdigit, w)) for w in words[1:]):
            return SPLITS[words[0]]
    return None


def _names_table(pattern: NamePattern, photos: Sequence[Path], catalogue: Catalogue) -> LabelTable:
    """The parts of the names, read as a table's cells are."""
    columns = [Column("name", "file", "file")]
    for part in pattern.fields:
        role, colon, codes = part.partition(":")
        (column,) = given_columns(f"{role}={role}{colon}{codes}", catalogue)
        columns.append(replace(column, name=role))
    keys = [column.name for column in columns]
    if len(set(keys)) < len(keys):
        raise CurateError(f"{pattern.text!r} may have each role once, and not `file`.")
    values = {path_text(photo): pattern.values(photo) for photo in photos}
    grid = [(n, [name, *own]) for n, (name, own) in enumerate(values.items()) if own is not None]
    if not grid:
        example = f", such as {photos[0].name!r}," if photos else ""
        raise CurateError(f"No photo's name{example} fits {pattern.text!r}.")
    labels = LabelTable(Path(f"--names {pattern.text}"), columns=columns)
    table = Table(labels.path, 0, keys, keys, grid)
    LabelReader(table, columns, catalogue, labels, None).read(["file"])
    gives_age = any(column.role in AGE_ROLES for column in columns)
    for number, name in enumerate(values):
        if values[name] is None:
            held = ". It may be a child's, so the photo is held" * gives_age
            labels.report(number, f"the name does not fit {pattern.text}{held}")
            unclear = Row(number, name, {}, Provenance(), True, None, age_unclear=True)
            labels.rows += [unclear] * gives_age
    names = list(values)
    labels.problems[:] = [
        Problem(names[p.line], 0, _CODES.sub(r"{\1\2}", p.message)) for p in labels.problems
    ]
    return labels
