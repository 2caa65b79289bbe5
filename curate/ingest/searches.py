"""One query at one provider, as a stream of results that a later run can take up."""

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
        self._searches = workspace.db.searches
        self.id, self._cursor, self.finished = self._searches.open(provider.name, query)

    def reopen(self) -> None:
        """Ask again from the first page, for what the provider has gained since."""
        self.finished = False

    def results(self, forgotten: set[bytes]) -> Iterator[Result]:
        """First what earlier runs found, then new pages as they are needed."""
        position, barren, seen = 0, 0, set[str]()
        while True:
            # In small pieces, since there may be a hundred searches open at once.
            while rows := self._searches.hits_after(self.id, position, 20):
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
            hits = [
                (source_id(result.url), result.model_dump_json())
                for result in page.results
                if forgotten.isdisjoint(_marks(result))
            ]
            self._searches.save_page(self.id, hits, self._cursor, self.finished)


def _marks(result: Result) -> tuple[bytes, ...]:
    return digest(result.url), digest(result.landing_page or ""), creator_mark(result.creator)
