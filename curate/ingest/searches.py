"""The first stage of a crawl: keyword searches, each of which a later run can take up."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from curate.common.bars import Cause
from curate.common.names import source_id
from curate.common.sources import RefusalError, Source
from curate.common.statements import Statement, labels_from
from curate.common.urls import identity
from curate.corpus.ages import objection_to
from curate.ingest.harvest import Harvest, hit_of, source_of
from curate.providers.base import Provider, ProviderError, Result
from curate.workspace import Workspace

# A provider that has given nothing new for this many pages is going round in circles.
_BARREN_PAGES = 3
# A search is left once this many new results have given fewer faces than this. Results come best
# first, so it will hardly recover. One that keeps 1 in 10 is left by chance once in 500 times.
_TRIAL, _FEWEST_FACES = 150, 6


class Search:
    """One query at one provider, with what the query claims of its results."""

    def __init__(
        self, workspace: Workspace, provider: Provider, query: str, claims: Mapping[str, bool]
    ) -> None:
        self.provider, self.query, self.claims = provider, query, claims
        self._searches = workspace.db.searches
        self.id, self._cursor, self.finished = self._searches.open(provider.name, query)
        # The results tried since its yield was last judged, and the faces that it had then.
        self.tried, self.kept = 0, self._searches.count_kept([self.id])

    def results(self, admit: Callable[["Search", Result], Result | None]) -> Iterator[Result]:
        """First what earlier runs found, then new pages as they are needed.

        `admit` gives the form in which a new result is stored, or None to drop it.
        """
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
            hits = [hit_of(result) for found in page.results if (result := admit(self, found))]
            self._searches.save_page(self.id, hits, self._cursor, self.finished)

    def source(self, result: Result) -> Source:
        return source_of(result, self.provider.name, self.query, self.query, self.claims)


class KeywordSearches:
    """Results are taken from each search in turn, so a limit is spread evenly over them."""

    def __init__(
        self,
        harvest: Harvest,
        providers: Sequence[Provider],
        queries: Mapping[str, Mapping[str, bool]],
        allow_unlicensed: bool,
    ) -> None:
        self._harvest, self._db = harvest, harvest.workspace.db
        self._allow_unlicensed = allow_unlicensed
        self._searches = [
            Search(harvest.workspace, provider, query, claims)
            for query, claims in queries.items()
            for provider in providers
        ]
        harvest.search_ids += [search.id for search in self._searches]
        for provider in providers:
            own = [search for search in self._searches if search.provider is provider]
            # Ask again from the first page, for what the provider has gained since. But until
            # all its searches are through, a day's quota is better spent on pages never seen.
            if all(search.finished for search in own):
                for search in own:
                    search.finished = False
        self._tried: set[str] = set()
        # The searches that were left for their low yield.
        self._left: list[Search] = []
        # By a picture's identity, why some provider's words suggest a child.
        self._objections: dict[str, Statement] = {}

    def run(self) -> None:
        harvest, results = self._harvest, self._in_turn()
        while harvest.has_room(harvest.limit) and (found := next(results, None)):
            self._take(*found)
        harvest.intake.finish()
        # A picture that several queries found is downloaded once, but carries all their claims.
        for search in self._searches:
            said = labels_from("keyword", search.query, search.claims)
            for url in self._db.searches.unclaimed(search.id, search.query, search.claims):
                harvest.intake.record(Source(url, True, said=said))

    def providers_left(self, query: str) -> tuple[str, ...]:
        return tuple(search.provider.name for search in self._left if search.query == query)

    def _in_turn(self) -> Iterator[tuple[Search, Result]]:
        errors = self._harvest.errors
        streams = deque((search, search.results(self._admit)) for search in self._searches)
        while streams:
            search, stream = streams.popleft()
            if search.provider.name in self._harvest.stopped:
                continue
            if self._yields_too_little(search):
                self._left.append(search)
                continue
            # A provider that failed is asked for no more pages, but what it has found is fetched.
            search.finished |= search.provider.name in errors
            try:
                result = next(stream, None)
            except ProviderError as error:
                errors[search.provider.name] = str(error)
                continue
            if result:
                streams.append((search, stream))
                yield search, result

    def _yields_too_little(self, search: Search) -> bool:
        if search.tried < _TRIAL:
            return False
        count = partial(self._db.searches.count_kept, [search.id])
        if count() - search.kept < _FEWEST_FACES:
            self._harvest.intake.finish()  # The rest may be on their way.
        before, search.kept, search.tried = search.kept, count(), 0
        return search.kept - before < _FEWEST_FACES

    def _admit(self, search: Search, result: Result) -> Result | None:
        """The result under the URL that the corpus knows it by, or None if it was forgotten.

        Words about a child are noted at once, since the limit may keep this result from being
        fetched while another provider, which says nothing of a child, gives the same picture.
        """
        if self._harvest.is_forgotten(result):
            return None
        key = identity(result.url)
        objection = self._objections.get(key) or objection_to(search.source(result))
        if held := self._harvest.held_url(result):
            result = result.model_copy(update={"url": held})
        if objection:
            self._objections[key] = objection
            source = Source(result.url, True)
            if known := self._db.sightings.get(source.id):
                self._harvest.intake.foretell((), [(known["number"], [objection])])
            else:
                self._harvest.intake.foretell([(source, [objection])])
        return result

    def _take(self, search: Search, stored: Result) -> None:
        harvest, result = self._harvest, self._admit(search, stored)
        if result is None:
            return
        if result.url != stored.url:
            self._db.searches.replace_hit(search.id, source_id(stored.url), hit_of(result))
        source = search.source(result)
        if source.id in self._tried:
            return
        known = self._db.sightings.get(source.id)
        search.tried += not known
        was_unlicensed = known and known["refusal_cause"] == Cause.UNLICENSED
        if known and known["refusal_kind"] != "passing" and not was_unlicensed:
            harvest.expect_face()  # Another search found it, and it may count for these too.
            # It came by `add` with no credit, or this provider now credits it otherwise.
            is_own = known["provider"] == search.provider.name
            if not known["provider"] or (is_own and known["creator"] != source.provenance.creator):
                harvest.intake.record(source)
        elif result.licence or self._allow_unlicensed:
            self._tried.add(source.id)
            # Hosts that failed before must not keep a later run from reaching new results.
            harvest.submit(source, counts_failure=not known)
        elif not known:
            terms = f"says {result.terms[:100]!r}" if result.terms else "gives none"
            harvest.intake.record(source, RefusalError.unlicensed(f"the provider {terms}"))
