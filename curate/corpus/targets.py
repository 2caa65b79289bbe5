"""Which records the user means by an id, a file, a folder or a URL."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from curate.archives import read_file, stamp_of
from curate.common.names import absolute, is_url, listed, path_text, source_id
from curate.corpus.clusters import Clusters
from curate.db import Row
from curate.tables.file_names import FileMatcher
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError

Targets = str | Path | Iterable[str | Path]

SHORTEST_ID = 6


def find_records(workspace: Workspace, targets: Targets) -> list[Row]:
    """Each record once. It is an error if any target means none."""
    names = listed(targets)
    if not names:
        raise CurateError("Name at least one record, by its id, file, folder or URL.")
    return workspace.db.records.of({id_ for name in names for id_ in _ids_of(workspace, str(name))})


def named_singly(workspace: Workspace, targets: Targets) -> set[str]:
    """The ids of the records that are named themselves, and not by their folder or archive."""
    names = map(str, listed(targets))
    single = (name for name in names if is_url(name) or not _ids_within(workspace, name))
    return {id_ for name in single for id_ in _ids_of(workspace, name)}


def is_still_there(workspace: Workspace, record: Row, copies: set[int] | None = None) -> bool:
    """False if its file shows another photo now. `copies` are that file's, if they are known."""
    path, image = Path(record["source"]), record["image_id"]
    if record["crawled"] or record["manifest_id"] or not image:
        return True
    if stamp_of(path) in (None, record["stamp"]):
        return True
    if copies is None:
        from curate.corpus.copies import copies_of_file  # It loads the finder.

        try:
            copies = copies_of_file(workspace, read_file(path))[0]
        except UnreadableImageError:
            return True
    return image in Clusters(workspace).versions_of(copies)


def changed_since(record: Row) -> CurateError:
    return CurateError(
        f"{record['source']} has changed since it was added, and may be another photo now. For the "
        f"earlier one, name its record, {record['id']}. For the present one, add it first. Nothing "
        "was changed."
    )


def ids_in_table(workspace: Workspace, table: Path, names: Sequence[str]) -> list[set[str]]:
    """For each name in a table, the records that it may mean: as a file, a URL or an id's start.

    It is usable if there is exactly one. A file's name, such as 000123, may be another's id too.
    """
    sightings = workspace.db.sightings
    matches = FileMatcher(sightings.names()).match_all(table, names)
    return [
        {*map(source_id, sources)}
        | set(sightings.ids_starting(name.lower(), 2) if len(name) >= SHORTEST_ID else ())
        for name, sources in zip(names, matches, strict=True)
    ]


def find_record(workspace: Workspace, record_id: str) -> str:
    """The full id of the one record whose id starts so."""
    start = record_id.strip().lower()
    ids = workspace.db.sightings.ids_starting(start, 2)
    if len(start) < SHORTEST_ID or len(ids) != 1:
        raise CurateError(
            f"No single record has the id {record_id!r}. `curate list` shows the ids; "
            "give at least six characters of one."
        )
    return ids[0]


def _ids_of(workspace: Workspace, target: str) -> list[str]:
    sources = workspace.db.sightings
    if is_url(target):
        ids = sources.ids_named(target.strip())
    elif re.fullmatch(r"\s*[0-9a-fA-F]+\s*", target) and not Path(target).exists():
        ids = [find_record(workspace, target)]
    elif target.strip():
        ids = _ids_within(workspace, target) or sources.ids_named(path_text(absolute(target)))
    else:
        ids = []
    if not ids:
        raise CurateError(
            f"No record matches {path_text(target)!r}, so nothing was changed. "
            "`curate list` shows each one's id and source."
        )
    return ids


def _ids_within(workspace: Workspace, target: str) -> list[str]:
    """By name and not by what is on disk, so that a folder that is gone can still be named."""
    return workspace.db.sightings.ids_under(path_text(absolute(target)).rstrip(os.sep) + os.sep)
