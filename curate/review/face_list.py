"""The faces that the user names for a push."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from curate.common.names import absolute, listed
from curate.corpus.targets import Targets, find_records, ids_in_table
from curate.db import Row
from curate.discovery import is_photo
from curate.tables.cells import plain
from curate.tables.documents import open_document
from curate.tables.table import find_table, without_comment
from curate.workspace import Workspace
from data_manifests.errors import CurateError

_COLUMNS = ("id", "source", "file", "url")


@dataclass(frozen=True)
class FaceList:
    """The image ids of kept faces, in order, and the number of named records that are not kept."""

    faces: list[int]
    not_kept: int


def read_faces(workspace: Workspace, faces: Targets) -> FaceList:
    """`faces` are record ids, files, folders or URLs, or else one file that lists them."""
    if isinstance(faces, str | Path) and Path(faces).is_file() and not is_photo(Path(faces)):
        records = list(_records_in(workspace, absolute(faces)))
    else:
        records = [record for name in listed(faces) for record in find_records(workspace, name)]
    kept = dict.fromkeys(record["kept_id"] for record in records if record["kept_id"])
    return FaceList(list(kept), len({record["id"] for record in records if not record["kept_id"]}))


def _records_in(workspace: Workspace, path: Path) -> Iterable[Row]:
    db, rows = workspace.db, _rows(path)
    written = [name for _, names in rows for name in names]
    meant = dict(zip(written, ids_in_table(workspace, path, written), strict=True))
    for line, names in rows:
        for name in names:
            if len(ids := meant[name]) == 1:
                yield from db.records.of(ids)
                break
        else:
            raise CurateError(
                f"{path}, line {line}: {names[-1]!r} matches {len(ids) or 'no'} records, so "
                "nothing was sent. `curate list` shows each one's id and source."
            )


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Each line's number, and the names that it gives one face."""
    document = open_document(path)
    if (suspects := _suspects(path)) is not None:
        rows = suspects
    elif table := find_table(document, _COLUMNS):
        table.require(())
        rows = [(line, [cells.get(name, "") for name in _COLUMNS]) for line, cells in table.rows()]
    elif document.text is None or "\0" in document.text:
        raise CurateError(
            f"{path} is no list of faces. Give one id, file or URL on each line, or a table with "
            f"a column named {' or '.join(_COLUMNS)}."
        )
    else:
        lines = enumerate(document.text.splitlines(), 1)
        rows = [(line, [without_comment(text).strip().strip('"')]) for line, text in lines]
    rows = [(line, [plain(name) for name in names if name]) for line, names in rows if any(names)]
    if not rows:
        raise CurateError(f"{path} names no face. Give one id, file or URL on each line.")
    return rows


def _suspects(path: Path) -> list[tuple[int, list[str]]] | None:
    """None unless it is what `curate audit --json` writes."""
    try:
        suspects = json.loads(path.read_bytes())["suspects"]
        return [(number, [str(suspect["id"])]) for number, suspect in enumerate(suspects, 1)]
    except (ValueError, KeyError, TypeError):
        return None
