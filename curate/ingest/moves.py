"""Knowing files and label tables again after their folder was moved or renamed."""

import os
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from curate.common.names import digest, path_text
from curate.common.sources import Source
from curate.db import Database
from curate.discovery import content_hash


class Moves:
    """Content that has left one path and turns up at another is the same source."""

    def __init__(self, db: Database) -> None:
        self._db = db
        # For each image that was met, the ids of the sources that it has left, by their paths.
        self._left: dict[int, dict[str, str]] = {}

    def set_aside(self, source: Source, image_id: int) -> None:
        """Another photo has taken this path. The one that was there may yet turn up elsewhere."""
        # Under its old name, forgetting one of the two photos would take the other along.
        self._db.history.set_aside(source.id, Source(f"{source.name} (image {image_id})", False))

    def follow(self, source: Source, image_id: int, sha256: str) -> None:
        """Hand the old path's labels, credit, subject and age to the new one."""
        sources = self._db.sources
        if (
            source.crawled
            or sources.get(source.id)
            or self._db.history.bring_back(source, image_id)
        ):
            return
        if image_id not in self._left:
            self._left[image_id] = {
                row["source"]: row["id"]
                for row in sources.of_image(image_id)
                if not row["crawled"] and not _holds(Path(row["source"]), row["stamp"], sha256)
            }
        left = self._left[image_id]
        while left:
            old = left.pop(max(left, key=lambda path: _shared_ending(path, source.name)))
            if sources.image_of(old) == image_id:
                sources.rename(old, source)
                return


def stamp_of(path: Path) -> str | None:
    """What changes whenever the file does."""
    if not path.is_file():
        return None
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _holds(path: Path, stamp: str | None, sha256: str) -> bool:
    return path.is_file() and (stamp_of(path) == stamp or content_hash(path) == sha256)


def table_witnesses(db: Database, tables: Iterable[Path]) -> dict[Path, str]:
    """The name under which each table's claims are stored, and replace its earlier ones.

    A table takes the place of an earlier one with its file name, if that one is gone.
    """
    known, witnesses = db.sources.label_tables(), {}
    for table in tables:
        name = path_text(table)
        same = [witness for witness, path in known.items() if path == name]
        moved = [
            witness
            for witness, path in known.items()
            if Path(path).name == table.name and not os.path.lexists(path)
        ]
        moved.sort(key=lambda witness: -_shared_ending(known[witness], name))
        new = digest(name).hex()[:16]
        while new in known:  # A table that began at this path has moved on, and kept the name.
            new = digest(new).hex()[:16]
        witnesses[table] = next(iter(same + moved), new)
        known[witnesses[table]] = name
    return witnesses


def _shared_ending(first: str, second: str) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
