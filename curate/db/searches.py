"""Each query at each provider, and the results that it gave."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from curate.db.connection import AMONG, Queries, Row, among

_INTO_HITS = "INTO hits (search_id, source_id, result) VALUES (?, ?, ?)"
_KEPT_HITS = f"""
    FROM hits JOIN sources ON sources.id = source_id JOIN images ON images.id = image_id
    WHERE search_id {AMONG} AND kept_id NOTNULL
"""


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
        rows = [(search_id, *hit) for hit in hits]
        with self._db.transaction():
            # A result that has changed is stored anew, so that the running crawl comes to it.
            self._db.write_many(
                "DELETE FROM hits WHERE (search_id, source_id) = (?, ?) AND result != ?", rows
            )
            self._db.write_many(f"INSERT OR IGNORE {_INTO_HITS}", rows)
            self._db.write(
                "UPDATE searches SET cursor = ?, finished = ? WHERE id = ?",
                (json.dumps(cursor), finished, search_id),
            )

    def replace_hit(self, search_id: int, old_source_id: str, hit: tuple[str, str]) -> None:
        """For a result that turns out to be another URL of a picture that the corpus has."""
        with self._db.transaction():
            self._db.write(
                "DELETE FROM hits WHERE (search_id, source_id) = (?, ?)", (search_id, old_source_id)
            )
            self._db.write(f"INSERT OR IGNORE {_INTO_HITS}", (search_id, *hit))

    def save_pick(self, search_id: int, hit: tuple[str, str], screened: bool) -> None:
        """Store one picture of a bulk source. `screened` is false only for a random one."""
        with self._db.transaction():
            # An earlier try that failed may have chosen it in the other way.
            self.drop_hits(hit[0])
            self._db.write("DELETE FROM passed_over WHERE source_id = ?", hit[:1])
            self._db.write(
                "INSERT INTO hits (search_id, source_id, result, screened) VALUES (?, ?, ?, ?)",
                (search_id, *hit, screened),
            )

    def hits_after(self, search_id: int, position: int, most: int) -> list[Row]:
        """Those of format 1 are left out until the provider gives them again, with their tags."""
        return self._db.rows(
            """
            SELECT id, result FROM hits
            WHERE search_id = ? AND id > ? AND json_type(result, '$.tags') NOTNULL
            ORDER BY id LIMIT ?
            """,
            (search_id, position, most),
        )

    def held_urls(self) -> list[str]:
        """The URLs whose pictures the corpus has, whether or not it kept them."""
        return self._db.column("SELECT source FROM sources WHERE crawled AND image_id NOTNULL")

    def settled_sources(self) -> set[str]:
        """The ids of the crawled sources that are not worth another try."""
        query = "SELECT id FROM sources WHERE crawled AND refusal_kind IS NOT 'passing'"
        return set(self._db.column(query))

    def pass_over(self, pictures: Iterable[tuple[str, str]]) -> None:
        """Note each source id with the attribute for which it was looked at."""
        self._db.write_many("INSERT OR IGNORE INTO passed_over VALUES (?, ?)", pictures)

    def passed_over(self) -> dict[str, set[str]]:
        """By source id, the attributes for which a picture was looked at and not kept."""
        found = defaultdict(set)
        for source_id, attribute in self._db.rows("SELECT source_id, attribute FROM passed_over"):
            found[source_id].add(attribute)
        return dict(found)

    def screened_images(self) -> set[int]:
        """The kept images that a crawl picked for their looks, so that they are no fair test.

        An image is not among them if a copy of it also came in any other way.
        """
        return set(
            self._db.column(
                """
                SELECT kept_id FROM sources JOIN images ON images.id = image_id
                WHERE kept_id NOTNULL GROUP BY kept_id
                HAVING min(sources.id IN (SELECT source_id FROM hits WHERE screened))
                """
            )
        )

    def drawn_and_picked(self, search_id: int) -> tuple[int, int]:
        """How many of a search's kept faces were drawn at random, and how many were screened."""
        query = f"SELECT min(screened) {_KEPT_HITS} GROUP BY kept_id"
        flags = self._db.column(query, (among([search_id]),))
        return flags.count(0), flags.count(1)

    def kept_by_provider(self, search_ids: Iterable[int]) -> dict[str, int]:
        """Each kept face of these searches counts for the provider that found it first."""
        rows = self._db.rows(
            f"""
            SELECT provider, count(*)
            FROM (SELECT search_id, min(hits.id) {_KEPT_HITS} GROUP BY kept_id)
            JOIN searches ON searches.id = search_id GROUP BY provider
            """,
            (among(search_ids),),
        )
        return dict(map(tuple, rows))

    def drop_hits(self, source_id: str) -> None:
        self._db.write("DELETE FROM hits WHERE source_id = ?", (source_id,))

    def source_ids(self, search_ids: Iterable[int]) -> list[str]:
        query = f"SELECT source_id FROM hits WHERE search_id {AMONG}"
        return self._db.column(query, (among(search_ids),))

    def count_kept(self, search_ids: Iterable[int]) -> int:
        return self._db.value(f"SELECT count(DISTINCT kept_id) {_KEPT_HITS}", (among(search_ids),))

    def by_query(self) -> dict[str, list[int]]:
        """The ids of each query's searches, with the queries in the order of their first use."""
        found = defaultdict(list)
        for search_id, query in self._db.rows("SELECT id, query FROM searches ORDER BY id"):
            found[query].append(search_id)
        return dict(found)

    def unclaimed(self, search_id: int, query: str, claims: Mapping[str, bool]) -> list[str]:
        """The URLs that the search found, and that do not yet carry all its claims."""
        return self._db.column(
            """
            SELECT source FROM hits JOIN sources ON sources.id = source_id
            WHERE search_id = ? AND ? != (
                SELECT count(DISTINCT attribute) FROM statements
                JOIN json_each(?) ON key = attribute
                WHERE sighting = number AND voice = ? AND statements.value = atom
            )
            """,
            (search_id, len(claims), json.dumps(claims), query),
        )

    def yields(self, providers: Iterable[str] | None = None) -> dict[str, tuple[int, int]]:
        """For each query, the results tried and the distinct faces kept. A fill counts apart."""
        rows = self._db.rows(
            f"""
            SELECT searches.query || iif(searches.provider = 'openimages', ' (Open Images)', ''),
                count(DISTINCT records.id), count(DISTINCT kept_id)
            FROM searches JOIN hits ON search_id = searches.id
            JOIN records ON records.id = source_id
            WHERE ? OR searches.provider {AMONG} GROUP BY 1
            """,
            (providers is None, among(providers or ())),
        )
        return {query: (tried, kept) for query, tried, kept in rows}
