"""Hashes that outlive what they were taken of. The migrations list their kinds."""

from collections.abc import Iterable

from curate.db.connection import Queries


class Blocklist(Queries):
    def of_kind(self, kind: str) -> set[bytes]:
        return set(self._db.column("SELECT hash FROM marks WHERE kind = ?", (kind,)))

    def add(self, kind: str, hashes: Iterable[bytes]) -> None:
        self._db.write_many(
            "INSERT OR IGNORE INTO marks VALUES (?, ?)", ((kind, h) for h in hashes)
        )

    def discard(self, kind: str, value: bytes) -> bool:
        """Whether it was there."""
        return bool(self._db.write("DELETE FROM marks WHERE kind = ? AND hash = ?", (kind, value)))
