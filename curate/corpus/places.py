"""Noting what was found at a path or URL, and what is said of it."""

from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from curate.archives import stamp_of
from curate.common.bars import Cause
from curate.common.names import subject_key
from curate.common.sources import RefusalError, Source
from curate.common.statements import Age, Statement, Topic
from curate.corpus.ages import SubjectAges
from curate.db import Database, Row
from curate.discovery import content_hash

# `undo` leaves the pictures in the corpus, so also what they are and whence they came.
_LASTING = (Topic.AGE, Topic.PROVIDER, Topic.QUERY, Topic.MANIFEST_ID)
_OF_A_CHILD = "under another name, its subject may be under 18; give the new name an age"
_AT_A_CHILDS_PATH = "a child's photo was at this path, and this may be an edit of it"


class Places:
    """For one job. `touched` gathers the sightings that need a new verdict."""

    def __init__(self, db: Database) -> None:
        self._db, self._sightings = db, db.sightings
        self.touched: set[int] = set()
        self.step: int | None = None
        # For each image that was met, the records whose files no longer hold it.
        self._gone: dict[int, list[Row]] = {}

    def expect(self, source: Source) -> int:
        """The sighting that will stand for whatever is next read there."""
        waiting = (row for row in self._sightings.at(source.id) if _is_waiting(row))
        return next((row["number"] for row in waiting), None) or self._sightings.add(source)

    def see(self, source: Source, found: int | RefusalError, sha256: str | None = None) -> int:
        """Note an image's id or a refusal. `sha256` is given if the file itself was read."""
        earlier = self._sightings.at(source.id)
        same = (r for r in earlier if r["image_id"] == found and not r["removed"])
        known = next((row["number"] for row in same), None)
        waiting = next((row["number"] for row in earlier if _is_waiting(row)), None)
        number = known or waiting or self._sightings.add(source)
        self._sightings.fill(number, source, found)
        self.touched.add(number)
        for row in earlier:
            if row["number"] != number:
                self._leave(row, number)
                self._pass_doubt_on(row, number)
        if sha256 and isinstance(found, int):
            self.follow_move(source, number, found, sha256)
        return number

    def vacate(self, source: Source) -> None:
        """The place now holds something of which nothing may be noted."""
        for row in self._sightings.at(source.id):
            self._leave(row, None)
            if row["image_id"] is None:
                self._sightings.delete(row["number"])

    def say(self, number: int, statements: Iterable[Statement]) -> None:
        """Store those that are news."""
        standing: dict[tuple, list[Statement]] = {}
        for said in self._db.statements.bearing_on(number):
            # A file that has left may have a later word than this one's own.
            earlier = [] if said.sighting == number else standing.get(said.slot, [])
            standing[said.slot] = [*earlier, said]
        news = [
            said._replace(sighting=number, step_id=None if said.topic in _LASTING else self.step)
            for said in {said.slot: said for said in statements}.values()
            if _is_news(said, number, standing.get(said.slot, []))
        ]
        for named in (said for said in news[:] if said.topic == Topic.SUBJECT):
            news += self._doubt_of_former(named, standing.get(named.slot, []))
        if news:
            self._db.statements.add(news)
            self.touched.add(number)

    def _doubt_of_former(self, named: Statement, earlier: list[Statement]) -> list[Statement]:
        """A new name for its subject, such as a pseudonym, does not make a child an adult."""
        former = earlier[-1].value if earlier else None
        if not former or subject_key(former) == subject_key(named.value or ""):
            return []
        age = SubjectAges(self._db).of(subject_key(former))
        said = Statement(Topic.AGE, age, "", "subject", detail=_OF_A_CHILD, sighting=named.sighting)
        return [] if age in (None, Age.ADULT) else [said]

    def _leave(self, row: Row, successor: int | None) -> None:
        self._sightings.leave(row["number"], successor)
        self.touched.add(row["number"])

    def _pass_doubt_on(self, row: Row, number: int) -> None:
        image = self._db.images.get(row["image_id"]) if row["image_id"] else None
        if (
            image
            and image["cause"] == Cause.MINOR
            and self._sightings.is_first_of_its_photo(number)
        ):
            self.say(
                number, [Statement(Topic.AGE, Age.MINOR, "", "path", detail=_AT_A_CHILDS_PATH)]
            )

    def follow_move(self, source: Source, number: int, image_id: int, sha256: str) -> None:
        """Of the paths that these bytes have left, it came from the most like the new one."""
        if source.crawled:
            return
        if image_id not in self._gone:
            self._gone[image_id] = [
                row
                for row in self._sightings.of_image(image_id)
                if not (row["number"] == number or row["crawled"] or row["manifest_id"])
                and not _holds(Path(row["source"]), row["stamp"], sha256)
            ]
        gone = self._gone[image_id]
        gone.sort(key=lambda row: (row["removed"], shared_ending(row["source"], source.name)))
        while gone:
            self._leave(row := gone.pop(), number)
            if not row["removed"]:
                break


def _is_waiting(row: Row) -> bool:
    return row["image_id"] is None and not row["removed"]


def _is_news(said: Statement, number: int, standing: list[Statement]) -> bool:
    if said.topic == Topic.LABEL and said.value is None:
        return any(earlier.value is not None for earlier in standing)
    is_own = bool(standing) and standing[0].sighting == number
    return not is_own or any(earlier.content != said.content for earlier in standing)


def _holds(path: Path, stamp: str | None, sha256: str) -> bool:
    now = stamp_of(path)
    return now is not None and (now == stamp or content_hash(path) == sha256)


def shared_ending(first: str, second: str) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
