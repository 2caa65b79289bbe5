"""What the stages of one crawl share: the limit, the downloads, and what is already known."""

import time
from collections.abc import Mapping
from functools import partial

from curate.common.names import digest, source_id
from curate.common.sources import Provenance, RefusalError, Source
from curate.common.statements import labels_from
from curate.common.urls import identity, spellings
from curate.corpus.forgotten import creator_mark
from curate.db.bars import Mark
from curate.ingest.pipeline import Intake
from curate.providers.base import Result
from curate.web.download import Downloader
from curate.workspace import Workspace

# After this many failures in a row, a provider's other pictures are left for a later run. The
# number is higher where the pictures are gone or opted out, as old results often are.
_MOST_PASSING_FAILURES, _MOST_FAILURES = 60, 500


class Harvest:
    """`search_ids` are the searches whose kept faces count towards the limit.

    `errors` says why providers can give no more, and `stopped` names those whose pictures cannot
    be fetched either. `downloaded` counts the pictures tried in this run.
    """

    def __init__(
        self, workspace: Workspace, intake: Intake, downloader: Downloader, limit: int
    ) -> None:
        self.workspace, self.intake, self.limit = workspace, intake, limit
        self.search_ids: list[int] = []
        self.errors: dict[str, str] = {}
        self.stopped: set[str] = set()
        self.downloaded = 0
        self._downloader = downloader
        self._forgotten = workspace.db.bars.marks(Mark.SOURCE)
        self._held = {identity(url): url for url in workspace.db.searches.held_urls()}
        self._failures: dict[str, list[str]] = {}
        # Never fewer than the faces that the searches will hold once all in flight are in.
        self._at_most = 0
        self._count_again_at = 0.0

    def has_room(self, goal: int) -> bool:
        """Wait until one more picture cannot overshoot `goal` kept faces, or that is reached."""
        while self._at_most >= goal or time.monotonic() > self._count_again_at:
            if self._count() + self.intake.in_flight < goal:
                break
            if not self.intake.in_flight:
                return False
            self.intake.collect()
        return True

    def kept(self) -> int:
        """The faces that count towards the limit, once all in flight are in."""
        self.intake.finish()
        return self._count()

    def expect_face(self) -> None:
        """Note that the searches may have gained a face."""
        self._at_most += 1

    def is_forgotten(self, result: Result) -> bool:
        if not self._forgotten:
            return False
        urls = set().union(*map(spellings, (result.url, *result.other_urls)))
        marks = [
            *map(digest, (*urls, result.landing_page or "")),
            *map(creator_mark, (result.creator, result.credit, *result.other_creators)),
        ]
        return not self._forgotten.isdisjoint(marks)

    def held_url(self, result: Result) -> str | None:
        """The URL under which the corpus holds this picture, or this run is fetching it."""
        found = (self._held.get(identity(url)) for url in (result.url, *result.other_urls))
        return next(filter(None, found), None)

    def submit(self, source: Source, *, counts_failure: bool = True) -> None:
        """Download a source and take it in."""
        self._held.setdefault(identity(source.name), source.name)
        self.downloaded += 1
        self.expect_face()
        provider = source.provenance.provider if counts_failure else None
        self.intake.submit(source, partial(self.download, source.name, provider))

    def download(self, url: str, provider: str | None) -> bytes:
        """Runs in a thread. A failure counts against `provider`, if one is given."""
        try:
            data = self._downloader.get(url)
        except RefusalError as refusal:
            if provider:
                self._note_failure(provider, refusal)
            raise
        self._failures.pop(provider or "", None)
        return data

    def _note_failure(self, provider: str, refusal: RefusalError) -> None:
        kinds = self._failures.setdefault(provider, [])
        kinds.append(refusal.kind)
        if kinds.count("passing") >= _MOST_PASSING_FAILURES or len(kinds) >= _MOST_FAILURES:
            self.stopped.add(provider)
            self.errors.setdefault(
                provider,
                f"{len(kinds)} of its pictures in a row could not be fetched ({refusal.reason}). "
                "Try again later: the crawl goes on from here.",
            )

    def _count(self) -> int:
        self.intake.commit()
        started = time.monotonic()
        kept = self.workspace.db.searches.count_kept(self.search_ids)
        # Counting is for the progress bar too, but must stay a small share of the work.
        self._count_again_at = started + 1 + 50 * (time.monotonic() - started)
        self.workspace.progress("Faces kept", kept, self.limit)
        self._at_most = kept + self.intake.in_flight
        return kept


def source_of(
    result: Result, provider: str, query: str, voice: str, claims: Mapping[str, bool]
) -> Source:
    """`voice` is who makes the claims: the query, or the provider's own labels."""
    provenance = Provenance(
        provider,
        query,
        result.title,
        result.credit or result.creator,
        result.licence,
        result.licence_url,
        result.landing_page,
    )
    said = labels_from("keyword", voice, claims)
    return Source(result.url, True, provenance, said, tags=result.tags)


def hit_of(result: Result) -> tuple[str, str]:
    """The source id and the JSON under which a search stores a result."""
    return source_id(result.url), result.model_dump_json()
