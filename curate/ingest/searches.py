"""One query at one provider, as a stream of results that a later run can take up."""

import json
from collections.abc import Iterator

from curate.common.names import digest, source_id
from curate.corpus.blocklist import creator_mark
from curate.providers.base import Provider, Result
from curate.workspace import Workspace

# A provider that has given nothing new for this many pages is going round in circles.
_BARREN_PAGES = 3


class Search:
    def __init__(self, workspace: Workspace, provider: Provider, query: str) -> None:
        self.provider, self.query = provider, query
        self._db = workspace.db
        key = provider.name, query
        self._db.execute("INSERT OR IGNORE INTO searches (provider, query) VALUES (?, ?)", key)
        row = self._db.execute("SELECT * FROM searches WHERE (provider, query) = (?, ?)", key)
        self.id, _, _, cursor, finished = row.fetchone()
        self._cursor, self.finished = json.loads(cursor or "null"), bool(finished)

    def reopen(self) -> None:
        """Ask again from the first page, for what the provider has gained since."""
        self.finished = False

    def results(self, forgotten: set[bytes]) -> Iterator[Result]:
        """First what earlier runs found, then new pages as they are needed."""
        position, barren, seen = 0, 0, set[str]()
        while True:
            # In small pieces, since there may be a hundred searches open at once.
            while rows := self._db.execute(
                "SELECT id, result FROM hits WHERE search_id = ? AND id > ? ORDER BY id LIMIT 20",
                (self.id, position),
            ).fetchall():
                position = rows[-1]["id"]
                yield from (Result.model_validate_json(row["result"]) for row in rows)
            if self.finished:
                return
            page = self.provider.search(self.query, self._cursor)
            ids = {source_id(result.url) for result in page.results}
            barren = barren + 1 if ids <= seen else 0
            seen |= ids
            self.finished = page.cursor is None or barren >= _BARREN_PAGES
            self._cursor = None if self.finished else page.cursor
            self._db.executemany(
                "INSERT OR IGNORE INTO hits (search_id, source_id, result) VALUES (?, ?, ?)",
                [
                    (self.id, source_id(result.url), result.model_dump_json())
                    for result in page.results
                    if forgotten.isdisjoint(_marks(result))
                ],
            )
            self._db.execute(
                "UPDATE searches SET cursor = ?, finished = ? WHERE id = ?",
                (json.dumps(self._cursor), self.finished, self.id),
            )


def _marks(result: Result) -> tuple[bytes, ...]:
    return digest(result.url), digest(result.landing_page or ""), creator_mark(result.creator)
