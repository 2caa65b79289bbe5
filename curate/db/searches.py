"""Each query at each provider, and the results that it gave."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from curate.db.connection import AMONG, Queries, Row, among


class Searches(Queries):
    def open(self, provider: str, query: str) -> tuple[int, Any, bool]:
        """The search's id, its cursor, and whether it has reached its end."""
        key = provider, query
        self._db.write("INSERT OR IGNORE INTO searches (provider, query) VALUES (?, ?)", key)
        (row,) = self._db.rows("SELECT * FROM searches WHERE (provider, query) = (?, ?)", key)
        return row["id"], json.loads(row["cursor"] or "null"), bool(row["finished"])

    def save_page(
        self, search_id: int, hits: Iterable[tuple[str, str]], cursor: Any, finished: bool
    ) -> None:
        """Store each source id with its result as JSON, and where the search goes on."""
        with self._db.transaction():
            self._db.write_many(
                "INSERT OR IGNORE INTO hits (search_id, source_id, result) VALUES (?, ?, ?)",
                ((search_id, *hit) for hit in hits),
            )
            self._db.write(
                "UPDATE searches SET cursor = ?, finished = ? WHERE id = ?",
                (json.dumps(cursor), finished, search_id),
            )

    def hits_after(self, search_id: int, position: int, most: int) -> list[Row]:
        query = "SELECT id, result FROM hits WHERE search_id = ? AND id > ? ORDER BY id LIMIT ?"
        return self._db.rows(query, (search_id, position, most))

    def drop_hits(self, source_id: str) -> None:
        self._db.write("DELETE FROM hits WHERE source_id = ?", (source_id,))

    def source_ids(self, search_ids: Iterable[int]) -> list[str]:
        query = f"SELECT source_id FROM hits WHERE search_id {AMONG}"
        return self._db.column(query, (among(search_ids),))

    def count_kept(self, search_ids: Iterable[int]) -> int:
        return self._db.value(
            f"""
            SELECT count(DISTINCT kept_id) FROM hits
            JOIN sources ON sources.id = source_id JOIN images ON images.id = image_id
            WHERE search_id {AMONG}
            """,
            (among(search_ids),),
        )

    def unclaimed(self, search_id: int, query: str, claims: Mapping[str, bool]) -> list[str]:
        """The URLs that the search found, and that do not yet carry all its claims."""
        return self._db.column(
            """
            SELECT source FROM hits JOIN sources ON sources.id = source_id
            WHERE search_id = ? AND ? != (
                SELECT count(*) FROM claims JOIN json_each(?) ON key = attribute
                WHERE source_id = sources.id AND witness = ? AND claims.value = atom
            )
            """,
            (search_id, len(claims), json.dumps(claims), query),
        )

    def yields(self, providers: Iterable[str] | None = None) -> dict[str, tuple[int, int]]:
        """For each query, the results tried and the distinct faces kept."""
        rows = self._db.rows(
            f"""
            SELECT searches.query, count(DISTINCT records.id), count(DISTINCT kept_id)
            FROM searches JOIN hits ON search_id = searches.id
            JOIN records ON records.id = source_id
            WHERE ? OR searches.provider {AMONG} GROUP BY searches.query
            """,
            (providers is None, among(providers or ())),
        )
        return {query: (tried, kept) for query, tried, kept in rows}
