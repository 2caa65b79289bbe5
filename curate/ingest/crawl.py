"""From keywords to kept faces."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field

from curate.corpus.records import Funnel, funnel
from curate.ingest.fill import Fill, Filled, Filling, plan_fill
from curate.ingest.harvest import Harvest
from curate.ingest.pipeline import open_intake
from curate.ingest.searches import KeywordSearches
from curate.providers import DEFAULT_PROVIDERS, PROVIDERS
from curate.providers.base import Provider
from curate.providers.commons import Commons, without_operators
from curate.providers.openimages import OpenImages
from curate.web.download import DOWNLOADS_AT_ONCE, Downloader
from curate.web.transport import Transport
from curate.workspace import Workspace
from data_manifests.attributes import Catalogue, portrait_queries, words_of
from data_manifests.errors import CurateError
from data_manifests.minors import speaks_of_a_child

LIMIT_FOR_ONE, LIMIT_FOR_ALL = 200, 40_000
DEFAULT_SCREEN = 10
# Openverse cuts a longer query without saying so.
_LONGEST_QUERY = 200
_ANY_FACE = frozenset(
    {"a", "an", "of", "adult", "adults", "face", "faces", "headshot", "headshots", "human"}
    | {"people", "person", "photo", "photos", "portrait", "portraits"}
)


class NoLicencesError(CurateError):
    """A provider that reports no licences was chosen without allowing for that."""


@dataclass(frozen=True)
class Plan:
    """What a crawl will do.

    Attributes
    ----------
    queries
        Each query, with what it claims of its results.
    limit
        The kept faces wanted over all the queries and providers.
    fill
        How Open Images makes up what the keyword searches lack, if it is among the providers.
    notices
        What the user should know first, such as the size of the tables that may be downloaded.
    """

    queries: dict[str, dict[str, bool]]
    providers: tuple[str, ...]
    limit: int
    allow_unlicensed: bool
    fill: Fill | None = None
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Yield:
    """What one query's keyword searches gave. `left` names the providers that gave too little."""

    query: str
    claims: dict[str, bool]
    tried: int
    kept: int
    left: tuple[str, ...] = ()


@dataclass(frozen=True)
class Crawled(Funnel):
    """The funnel of all that the plan's searches have found, in this run or before.

    Attributes
    ----------
    downloaded
        The pictures tried in this run, with those that were looked at and passed over.
    yields, by_provider
        What each query gave, and the kept faces by the provider that found them first.
    filled
        What came from Open Images.
    errors, all_failed
        Why providers stopped early, and whether none of them worked.
    refusing_hosts
        The hosts that refuse downloads for now, with the minutes until they may be asked again.
    left_behind
        Where pictures that may show minors remain outside the workspace.
    """

    downloaded: int = 0
    yields: tuple[Yield, ...] = ()
    errors: dict[str, str] = field(default_factory=dict)
    all_failed: bool = False
    by_provider: dict[str, int] = field(default_factory=dict)
    filled: Filled | None = None
    refusing_hosts: dict[str, int] = field(default_factory=dict)
    left_behind: list[str] = field(default_factory=list)


def plan_crawl(
    workspace: Workspace,
    query: str | None = None,
    *,
    attribute: str | None = None,
    limit: int | None = None,
    providers: Sequence[str] = (),
    allow_unlicensed: bool = False,
    screen: int = DEFAULT_SCREEN,
) -> Plan:
    """Plan the crawl of one query or, with none, of every attribute. Nothing is fetched.

    Parameters
    ----------
    workspace : Workspace
    query : str, optional
        Words to search for. It may hold Commons' operators, such as `incategory:"Name"`.
    attribute : str, optional
        The attribute that the query's results are claimed to have, if not the one that it names.
    limit : int, optional
        The kept faces wanted in all. The default is 200 for a query, and else 40,000.
    providers : sequence of str, optional
        The default is Commons and Openverse, and then Open Images if the query asks for an
        attribute or for faces in general. A query with operators goes to Commons alone.
    allow_unlicensed : bool
        Keep results that have no open licence. Their pixels can never be published.
    screen : int, default 10
        How many pictures of Open Images to look at for each one that is picked for its looks.
        With 1, all are drawn at random.

    Returns
    -------
    Plan

    Examples
    --------
    >>> plan = curate.plan_crawl(workspace, "thick eyebrows", limit=500)
    >>> plan.providers, plan.fill.attribute
    (('commons', 'openverse', 'openimages'), 'thick_eyebrows')
    """
    if limit is not None and limit < 1:
        raise CurateError("The limit must be at least 1.")
    if screen < 1:
        raise CurateError("The pictures to look at for each one kept must be at least 1.")
    catalogue, claims = workspace.catalogue, {}
    if query is None:
        if attribute:
            raise CurateError("An attribute can be claimed for one query, but not for all at once.")
        queries, defaults = _all_queries(catalogue), DEFAULT_PROVIDERS
    else:
        query = " ".join(query.split())
        if not 0 < len(query) <= _LONGEST_QUERY:
            raise CurateError(f"Give a query of 1 to {_LONGEST_QUERY} characters.")
        words = without_operators(query)
        claims = {catalogue.resolve(attribute): True} if attribute else catalogue.claims_of(words)
        queries, defaults = {query: claims}, _providers_for(query, claims)
    for text in queries:
        # A word after a minus sign is one that the results must lack.
        if child := speaks_of_a_child(re.sub(r'(?<!\S)-(?:\w+:)?(?:"[^"]*"|\S+)', "", text)):
            raise CurateError(
                f"The query {text!r} may find children, since it says {child!r}. The corpus is of "
                "adults, so ask for women, men or adults."
            )
    names = tuple(dict.fromkeys(name.lower() for name in providers)) or defaults
    for name in names:
        if name not in PROVIDERS:
            raise CurateError(f"There is no provider {name!r}. Choose from {', '.join(PROVIDERS)}.")
        if not (PROVIDERS[name].gives_licences or allow_unlicensed):
            raise NoLicencesError(
                f"{name} reports no licences, so its pictures could never be published. "
                "To keep them all the same, allow unlicensed results."
            )
    notices = (PROVIDERS[name].notice(workspace.settings.contact, len(queries)) for name in names)
    return Plan(
        queries,
        names,
        limit or (LIMIT_FOR_ALL if query is None else LIMIT_FOR_ONE),
        allow_unlicensed,
        plan_fill(workspace, query, claims, screen) if OpenImages.name in names else None,
        tuple(filter(None, notices)),
    )


def crawl(workspace: Workspace, plan: Plan) -> Crawled:
    """Search, download, filter and deduplicate until the plan's searches hold `limit` faces.

    Keyword results come first, and Open Images fills what is left. Running it again goes on where
    it stopped, and fetches only what is new or failed for a passing reason. A provider that fails
    is reported in the result, and does not stop the others.

    Parameters
    ----------
    workspace : Workspace
    plan : Plan
        From `plan_crawl`.

    Returns
    -------
    Crawled

    Examples
    --------
    >>> crawled = curate.crawl(workspace, curate.plan_crawl(workspace, "thick eyebrows"))
    >>> crawled.kept, crawled.by_provider, crawled.errors
    (3, {'commons': 3, 'openverse': 0, 'openimages': 0}, {})
    """
    with (
        closing(Transport(workspace.settings.contact)) as transport,
        closing(Downloader(workspace.settings)) as downloader,
    ):
        providers = [PROVIDERS[name](transport, plan.providers) for name in plan.providers]
        by_keyword = [provider for provider in providers if isinstance(provider, Provider)]
        bulk = next((provider for provider in providers if isinstance(provider, OpenImages)), None)
        with open_intake(workspace, plan.limit, DOWNLOADS_AT_ONCE) as intake:
            harvest = Harvest(workspace, intake, downloader, plan.limit)
            searches = KeywordSearches(harvest, by_keyword, plan.queries, plan.allow_unlicensed)
            filling = Filling(harvest, bulk, plan.fill) if bulk and plan.fill else None
            searches.run()
            filled = filling.run() if filling else None
    db = workspace.db
    yields = db.searches.yields(provider.name for provider in by_keyword)
    by_provider = db.searches.kept_by_provider(harvest.search_ids)
    is_partly_filled = bool(filled and filled.drawn + filled.picked)
    return Crawled(
        **asdict(funnel(workspace, db.searches.source_ids(harvest.search_ids))),
        downloaded=harvest.downloaded,
        yields=tuple(
            Yield(query, claims, *yields.get(query, (0, 0)), searches.providers_left(query))
            for query, claims in plan.queries.items()
        ),
        errors=harvest.errors,
        all_failed=len(harvest.errors) == len(providers) and not is_partly_filled,
        by_provider={name: by_provider.get(name, 0) for name in plan.providers},
        filled=filled,
        refusing_hosts={host: round(wait / 60) for host, wait in downloader.left_alone().items()},
        left_behind=intake.left_behind,
    )


def _providers_for(query: str, claims: dict[str, bool]) -> tuple[str, ...]:
    if without_operators(query) != query:
        return (Commons.name,)
    if claims or query.lower() in portrait_queries() or _ANY_FACE.issuperset(words_of(query)):
        return DEFAULT_PROVIDERS
    # Open Images cannot be searched, and whoever asks for "astronaut" wants no random faces.
    return tuple(name for name in DEFAULT_PROVIDERS if name != OpenImages.name)


def _all_queries(catalogue: Catalogue) -> dict[str, dict[str, bool]]:
    queries: dict[str, dict[str, bool]] = {}
    for name, attribute in catalogue.items():
        for query in attribute.queries:
            queries.setdefault(query, {})[name] = True
    for name, attribute in catalogue.items():
        for query in attribute.contrast_queries:
            queries.setdefault(query, {})[name] = False
    return queries | {query: {} for query in portrait_queries() if query not in queries}
