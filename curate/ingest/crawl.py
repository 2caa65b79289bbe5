"""From keywords to kept faces."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial

from curate.common.sources import Provenance, RefusalError, Source
from curate.corpus.minors import objection_to
from curate.corpus.records import Funnel, funnel
from curate.ingest.pipeline import Intake, open_intake
from curate.ingest.searches import Search
from curate.providers import DEFAULT_PROVIDERS, PROVIDERS
from curate.providers.base import Provider, ProviderError, Result
from curate.web.download import DOWNLOADS_AT_ONCE, Downloader
from curate.web.transport import Transport
from curate.workspace import Workspace
from data_manifests.attributes import Catalogue, portrait_queries
from data_manifests.errors import CurateError

LIMIT_FOR_ONE, LIMIT_FOR_ALL = 200, 40_000
# Openverse cuts a longer query without saying so.
_LONGEST_QUERY = 200
_UNLICENSED = RefusalError("no open licence: the provider gives none", "rejected")


@dataclass(frozen=True)
class Plan:
    """Each query with what it claims of its results; `limit` counts kept faces over all."""

    queries: dict[str, dict[str, bool]]
    providers: tuple[str, ...]
    limit: int
    allow_unlicensed: bool


@dataclass(frozen=True)
class Yield:
    query: str
    claims: dict[str, bool]
    tried: int
    kept: int


@dataclass(frozen=True)
class Crawled(Funnel):
    """The funnel of all that the plan's searches have found, in this run or before.

    `downloaded` counts this run alone. `errors` says why providers stopped early.
    """

    downloaded: int = 0
    yields: tuple[Yield, ...] = ()
    errors: dict[str, str] = field(default_factory=dict)
    all_failed: bool = False


def plan_crawl(
    workspace: Workspace,
    query: str | None = None,
    *,
    attribute: str | None = None,
    limit: int | None = None,
    providers: Sequence[str] = (),
    allow_unlicensed: bool = False,
) -> Plan:
    """Plan the crawl of one query or, with none, of every attribute. Nothing is fetched."""
    catalogue = workspace.catalogue
    names = tuple(dict.fromkeys(name.lower() for name in providers)) or DEFAULT_PROVIDERS
    for name in names:
        if name not in PROVIDERS:
            raise CurateError(f"There is no provider {name!r}. Choose from {', '.join(PROVIDERS)}.")
        if not (PROVIDERS[name].gives_licences or allow_unlicensed):
            raise CurateError(
                f"{name} reports no licences. To keep its results all the same, which can then "
                "never be exported as pictures, add --allow-unlicensed."
            )
    if limit is not None and limit < 1:
        raise CurateError("The limit must be at least 1.")
    if query is None:
        if attribute:
            raise CurateError("--attribute goes with one query, not with --all.")
        return Plan(_all_queries(catalogue), names, limit or LIMIT_FOR_ALL, allow_unlicensed)
    query = " ".join(query.split())
    if not 0 < len(query) <= _LONGEST_QUERY:
        raise CurateError(f"Give a query of 1 to {_LONGEST_QUERY} characters.")
    claims = {catalogue.resolve(attribute): True} if attribute else catalogue.claims_of(query)
    return Plan({query: claims}, names, limit or LIMIT_FOR_ONE, allow_unlicensed)


def crawl(workspace: Workspace, plan: Plan) -> Crawled:
    """Search, download, filter and deduplicate until the plan's searches hold `limit` faces.

    Running it again goes on where it stopped, and fetches only what is new or failed for a
    passing reason. A provider that fails is reported in the result, and does not stop the others.
    """
    with (
        closing(Transport(workspace.settings.contact)) as transport,
        closing(Downloader(workspace.settings)) as downloader,
    ):
        providers = [PROVIDERS[name](transport) for name in plan.providers]
        with open_intake(workspace, plan.limit, DOWNLOADS_AT_ONCE) as intake:
            run = _Run(workspace, plan, providers, intake, downloader)
            run.go()
    hits = workspace.db.searches.source_ids(search.id for search in run.searches)
    yields = workspace.db.searches.yields(plan.providers)
    return Crawled(
        **asdict(funnel(workspace, hits)),
        downloaded=run.downloaded,
        yields=tuple(Yield(q, c, *yields.get(q, (0, 0))) for q, c in plan.queries.items()),
        errors=run.errors,
        all_failed=len(run.errors) == len(providers),
    )


def _all_queries(catalogue: Catalogue) -> dict[str, dict[str, bool]]:
    queries: dict[str, dict[str, bool]] = {}
    for name, attribute in catalogue.items():
        for query in attribute.queries:
            queries.setdefault(query, {})[name] = True
    for name, attribute in catalogue.items():
        for query in attribute.contrast_queries:
            queries.setdefault(query, {})[name] = False
    return queries | {query: {} for query in portrait_queries() if query not in queries}


class _Run:
    """Results are taken from each search in turn, so a limit is spread evenly over them."""

    def __init__(
        self,
        workspace: Workspace,
        plan: Plan,
        providers: list[Provider],
        intake: Intake,
        downloader: Downloader,
    ) -> None:
        self._workspace, self._plan = workspace, plan
        self._intake, self._downloader = intake, downloader
        self.searches = [Search(workspace, p, query) for query in plan.queries for p in providers]
        for provider in providers:
            own = [search for search in self.searches if search.provider is provider]
            # Until all are through, a day's quota is better spent on pages never seen.
            if all(search.finished for search in own):
                for search in own:
                    search.reopen()
        self.errors: dict[str, str] = {}
        self.downloaded = 0
        self._tried: set[str] = set()
        # Never fewer than the faces that these searches will hold once all in flight are in.
        self._at_most = self._count_kept()
        self._count_again_at = 0.0

    def go(self) -> None:
        results = self._in_turn()
        while self._has_room() and (found := next(results, None)):
            self._take(*found)
        self._intake.finish()
        self._claim_the_rest()

    def _has_room(self) -> bool:
        """Wait until one more download cannot overshoot the limit, or the limit is reached."""
        intake, limit = self._intake, self._plan.limit
        while self._at_most >= limit or time.monotonic() > self._count_again_at:
            intake.commit()
            started = time.monotonic()
            kept = self._count_kept()
            # Counting is for the progress bar too, but must stay a small share of the work.
            self._count_again_at = started + 1 + 50 * (time.monotonic() - started)
            self._workspace.progress("Faces kept", kept, limit)
            self._at_most = kept + intake.in_flight
            if self._at_most < limit:
                break
            if not intake.in_flight:
                return False
            intake.collect()
        return True

    def _count_kept(self) -> int:
        return self._workspace.db.searches.count_kept(search.id for search in self.searches)

    def _in_turn(self) -> Iterator[tuple[Search, Result]]:
        forgotten = self._workspace.db.blocklist.of_kind("source")
        streams = deque((search, search.results(forgotten)) for search in self.searches)
        while streams:
            search, stream = streams.popleft()
            search.finished |= search.provider.name in self.errors
            try:
                result = next(stream, None)
            except ProviderError as error:
                self.errors[search.provider.name] = str(error)
                continue
            if result:
                streams.append((search, stream))
                yield search, result

    def _take(self, search: Search, result: Result) -> None:
        source = self._source(search, result)
        if source.id in self._tried or self._intake.is_forgotten(source):
            return
        known = self._workspace.db.sources.get(source.id)
        if known and known["refusal_kind"] != "passing" and known["refusal"] != _UNLICENSED.reason:
            self._at_most += 1  # Another search found it, and it may count for these too.
            # It came by `add` with no credit, or this provider says that it shows a child.
            if not known["provider"] or objection_to(source):
                self._intake.record(source)
        elif result.licence or self._plan.allow_unlicensed:
            self._tried.add(source.id)
            self._at_most += 1
            self.downloaded += 1
            self._intake.submit(source, partial(self._downloader.get, result.url))
        elif not known:
            self._intake.record(source, _UNLICENSED)

    def _source(self, search: Search, result: Result) -> Source:
        provenance = Provenance(
            search.provider.name, search.query, **result.model_dump(exclude={"url", "tags"})
        )
        claims = self._plan.queries[search.query]
        said = {("keyword", search.query): claims} if claims else {}
        return Source(result.url, True, provenance, said, tags=result.tags)

    def _claim_the_rest(self) -> None:
        """A picture that several queries found is downloaded once, but carries all their claims."""
        for search in self.searches:
            claims = self._plan.queries[search.query]
            for url in self._workspace.db.searches.unclaimed(search.id, search.query, claims):
                self._intake.record(Source(url, True, claims={("keyword", search.query): claims}))
