"""The second stage of a crawl: making up the limit from Open Images.

A share of the faces is drawn at random. The rest are picked in rounds: each looks at some hundreds
of pictures, holds the best in memory, and stores nothing of the others but that they were seen.
"""

import heapq
import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass

from curate.classifiers.ranking import ranker_for
from curate.common.sources import Source
from curate.ingest.harvest import Harvest, hit_of, source_of
from curate.ingest.pool import UNUSABLE, Pool
from curate.ingest.screening import Screened, screen_all
from curate.providers.openimages import Candidate, OpenImages
from curate.providers.openimages.splits import MARKED_ATTRIBUTES
from curate.workspace import Workspace

RANDOM_SHARE = 0.25
# The faces that one round keeps. It bounds memory, and the work that an interruption loses.
_ROUND = 50
# The large tables are downloaded only if the small ones leave fewer looks than this for each face.
_FEWEST_LOOKS = 4
_EVERY_QUERY = "any face"


@dataclass(frozen=True)
class Fill:
    """How faces are taken from Open Images.

    Attributes
    ----------
    query
        The name under which they are recorded. It labels nothing.
    attribute, by
        What faces are picked for, and how: by a "model", a "measure", or only Open Images' own
        "boxes". Both are None if all are drawn at random, and then `why_random` may say why.
    screen
        The most pictures to look at for each one that is picked.
    random_share
        The share that is drawn at random.
    """

    query: str
    attribute: str | None = None
    by: str | None = None
    screen: int = 1
    random_share: float = 1
    why_random: str | None = None


@dataclass(frozen=True)
class Filled:
    """The kept faces that were `drawn` at random or `picked`, in this run or before.

    `passed_over` counts this run alone. `exhausted` is true if no picture was left to try.
    """

    drawn: int
    picked: int
    passed_over: int
    exhausted: bool


def plan_fill(
    workspace: Workspace, query: str | None, claims: Mapping[str, bool], screen: int
) -> Fill:
    name = query or _EVERY_QUERY
    wanted = [attribute for attribute, value in claims.items() if value]
    if not wanted or screen == 1:
        return Fill(name)
    if any(workspace.catalogue[attribute].sensitive for attribute in wanted):
        return Fill(name, why_random="faces are never screened by a sensitive attribute")
    ranker = ranker_for(workspace, wanted[0])
    if ranker or wanted[0] in MARKED_ATTRIBUTES:
        return Fill(name, wanted[0], ranker.by if ranker else "boxes", screen, RANDOM_SHARE)
    return Fill(name, why_random=f"{wanted[0]} has no built-in measure, and no model yet")


class Filling:
    def __init__(self, harvest: Harvest, provider: OpenImages, fill: Fill) -> None:
        self._harvest, self._fill, self._name = harvest, fill, provider.name
        self._workspace, self._searches = harvest.workspace, harvest.workspace.db.searches
        self._search_id, _, _ = self._searches.open(provider.name, fill.query)
        harvest.search_ids.append(self._search_id)
        self._pool = Pool(harvest, provider, fill.attribute)
        self._passed_over = 0

    def run(self) -> Filled:
        harvest, attribute = self._harvest, self._fill.attribute
        kept = harvest.kept()
        if kept < harvest.limit:
            drawn, picked = self._searches.drawn_and_picked(self._search_id)
            share = self._fill.random_share * (harvest.limit - kept + drawn + picked)
            self._draw(min(harvest.limit, kept + math.ceil(share) - drawn))
            while attribute and (lacking := harvest.limit - harvest.kept()) > 0:
                if self._has_stopped() or not self._pick(attribute, lacking):
                    break
        is_short = harvest.kept() < harvest.limit
        return Filled(
            *self._searches.drawn_and_picked(self._search_id),
            self._passed_over,
            exhausted=is_short and self._name not in harvest.errors,
        )

    def _draw(self, goal: int) -> None:
        harvest = self._harvest
        while not self._has_stopped() and harvest.has_room(goal):
            if not (found := self._pool.draw()):
                return
            candidate, is_random = found
            harvest.submit(self._admit(candidate, screened=not is_random))

    def _pick(self, attribute: str, lacking: int) -> bool:
        """One round. Returns whether there was anything to look at."""
        harvest, screen = self._harvest, self._fill.screen
        available = self._pool.stock(lacking * screen, lacking * min(screen, _FEWEST_LOOKS))
        wanted = min(lacking, _ROUND)
        goal = harvest.limit - lacking + wanted
        # A pool that is running out is spread over the rounds, so that the limit is still reached.
        looks = max(wanted, min(wanted * screen, wanted * available // lacking))
        marked: list[Candidate] = []
        others: list[Candidate] = []
        while len(marked) < wanted and len(marked) + len(others) < looks:
            if not (candidate := self._pool.next_to_look_at()):
                break
            (marked if attribute in candidate.marks else others).append(candidate)

        # What Open Images' own annotators marked is a surer pick than any score.
        for candidate in marked:
            harvest.submit(self._admit(candidate, screened=True))
        seen = {candidate.source_id: attribute for candidate in others}
        ranker = ranker_for(self._workspace, attribute)
        if ranker and harvest.has_room(goal):
            # Twice as many as are wanted, since some will turn out to be copies.
            with closing(screen_all(harvest, self._name, ranker, others)) as screened:
                best = heapq.nlargest(2 * wanted, self._usable(screened, seen), key=_score)
            for face in best:
                if not harvest.has_room(goal):
                    break
                del seen[face.candidate.source_id]
                harvest.expect_face()
                source = self._admit(face.candidate, screened=True)
                harvest.intake.submit(source, face.read, face.analysis)
        else:
            for candidate in others:
                if self._has_stopped() or not harvest.has_room(goal):
                    break
                del seen[candidate.source_id]
                harvest.submit(self._admit(candidate, screened=True))
        harvest.intake.finish()
        self._searches.pass_over(seen.items())
        self._passed_over += len(seen)
        return bool(marked or others)

    def _usable(self, screened: Iterator[Screened], seen: dict[str, str]) -> Iterator[Screened]:
        """Corrects `seen` for the pictures that have no usable face, or could not be fetched."""
        for face in screened:
            if face.analysis:
                yield face
            elif face.may_come_later:
                del seen[face.candidate.source_id]
            else:
                seen[face.candidate.source_id] = UNUSABLE

    def _admit(self, candidate: Candidate, screened: bool) -> Source:
        """Make the picture one of this search's results."""
        result, catalogue = candidate.result(), self._workspace.catalogue
        self._searches.save_pick(self._search_id, hit_of(result), screened)
        claims = {name: True for name in candidate.marks if name in catalogue}
        return source_of(result, self._name, self._fill.query, "Open Images' boxes", claims)

    def _has_stopped(self) -> bool:
        return self._name in self._harvest.stopped


def _score(face: Screened) -> tuple[float, str]:
    return face.score, face.candidate.source_id
