"""The registry of models, and of what was exported."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from curate.db.connection import Queries, Row

ATTRIBUTES, MATCHER = "attributes", "matcher"
_FACE_BYTES = 8


class Models(Queries):
    def runs(self) -> dict[int, str]:
        """The uid of each attribute run that should have files, by its number."""
        query = "SELECT number, uid FROM models WHERE kind = ? AND uid NOTNULL ORDER BY number"
        return dict(map(tuple, self._db.rows(query, (ATTRIBUTES,))))

    def last_number(self, kind: str) -> int:
        return self._db.value("SELECT coalesce(max(number), 0) FROM models WHERE kind = ?", (kind,))

    def register(self, kind: str, number: int, uid: str | None) -> None:
        """With no `uid`, its files are gone and only its number stays taken."""
        self._db.write(
            "REPLACE INTO models (kind, number, uid) VALUES (?, ?, ?)", (kind, number, uid)
        )

    def current(self, kind: str) -> Row | None:
        return self._db.row("SELECT * FROM models WHERE kind = ? AND current", (kind,))

    def summary(self) -> dict[str, Any]:
        """The current attribute run's `training`, `tally` and `parts`. Empty if there is none."""
        current = self.current(ATTRIBUTES)
        return json.loads(current["summary"]) if current else {}

    def make_current(self, kind: str, number: int, summary: dict, stale: bool = False) -> None:
        self._db.write(
            """
            UPDATE models SET current = number = ?2, summary = iif(number = ?2, ?3, NULL),
                stale = number = ?2 AND ?4 WHERE kind = ?1
            """,
            (kind, number, json.dumps(summary), stale),
        )

    def set_stale(self, kind: str) -> None:
        """A matcher's file may be newer than a database that was restored, and so have no row."""
        if not self._db.write("UPDATE models SET stale = 1 WHERE kind = ? AND current", (kind,)):
            self._db.write("REPLACE INTO models VALUES (?, 1, NULL, 1, 1, '{}')", (kind,))

    def stale(self) -> list[str]:
        """The kinds whose current model learnt from something that was erased since."""
        return self._db.column("SELECT kind FROM models WHERE current AND stale ORDER BY kind")


class Exports(Queries):
    def add(self, path: str, contents: Iterable[str], uid: str | None = None) -> None:
        """Faces, or with `uid` a model. An earlier one at the path may have been passed on."""
        faces = b"".join({bytes.fromhex(content)[:_FACE_BYTES] for content in contents})
        entry = path, "model" if uid else "faces", uid, faces
        self._db.write("INSERT INTO exports VALUES (?, ?, ?, ?)", entry)

    def models_at(self, path: str) -> list[str]:
        return self._db.column("SELECT uid FROM exports WHERE path = ? AND uid NOTNULL", (path,))

    def paths(self) -> list[str]:
        return self._db.column("SELECT DISTINCT path FROM exports")

    def holding(self, contents: Iterable[str], uids: Collection[str]) -> list[tuple[str, str]]:
        """The path and kind of each that has one of these photos, or is one of these models."""
        wanted = {bytes.fromhex(content)[:_FACE_BYTES] for content in contents}
        found = (
            (path, kind)
            for path, kind, uid, faces in self._db.rows("SELECT * FROM exports ORDER BY rowid")
            if uid in uids
            or any(faces[n : n + _FACE_BYTES] in wanted for n in range(0, len(faces), _FACE_BYTES))
        )
        return list(dict.fromkeys(found))
