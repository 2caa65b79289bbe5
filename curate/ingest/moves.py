"""Knowing files and label tables again after their folder was moved or renamed."""

import os
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from curate.common.names import digest, path_text
from curate.common.sources import Source
from curate.db import Database


class Moves:
    """A new path whose content the corpus has from a path that is gone is that same source."""

    def __init__(self, db: Database) -> None:
        self._db = db
        # For each image that was met, the ids of its sources that are gone, by their paths.
        self._gone: dict[int, dict[str, str]] = {}

    def follow(self, source: Source, image_id: int) -> None:
        """Hand the old path's labels, credit and subject to the new one."""
        if source.crawled:
            return
        if image_id not in self._gone:
            self._gone[image_id] = {
                row["source"]: row["id"]
                for row in self._db.sources.of_image(image_id)
                if not row["crawled"] and not os.path.lexists(row["source"])
            }
        gone = self._gone[image_id]
        if gone and not self._db.sources.get(source.id):
            old = max(gone, key=lambda path: _shared_ending(path, source.name))
            self._db.sources.rename(gone.pop(old), source)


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
