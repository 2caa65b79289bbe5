"""What is said of each record, whatever became of the files that it was said of.

A record's *line* is its own sighting, and the earlier ones of its photo that it took over from
when the file was saved again, moved or overwritten. In a line, each voice's latest word counts.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from curate.common.licences import allows_derivatives
from curate.common.names import subject_key
from curate.common.statements import Statement, Topic
from curate.db.evidence import FACTS, Evidence, Sighting

# A photo inherits a doubt from the subject that it had, or from the photo that had its path.
INHERITED = ("subject", "path")
# Of statements about age, the first origin here that has one decides.
_AGE_ORIGINS = ("table", "keyword", *INHERITED)
# Where a picture was first found stays so.
_FIRST_COUNTS = (Topic.PROVIDER, Topic.QUERY)
_PEOPLE = (Topic.SUBJECT, Topic.CREATOR)
_THE_USERS = (Topic.LICENCE, Topic.SUBJECT)


@dataclass
class Line:
    """`head` is its last sighting. `said` holds the statements that count, by their slots."""

    head: Sighting
    is_removed: bool
    sightings: list[Sighting] = field(default_factory=list)
    said: dict[tuple, Statement] = field(default_factory=dict)
    facts: dict[str, Statement] = field(default_factory=dict)

    @property
    def is_record(self) -> bool:
        return self.head.state == "here" and not self.is_removed

    def fact(self, topic: Topic) -> Any:
        return self.facts[topic].value if topic in self.facts else None

    @property
    def subject_key(self) -> str | None:
        return subject_key(name) if (name := self.fact(Topic.SUBJECT)) else None

    @property
    def age(self) -> Statement | None:
        ages = [said for said in self.said.values() if said.topic == Topic.AGE]
        return min(ages, key=lambda said: _AGE_ORIGINS.index(said.origin), default=None)

    @property
    def names_the_forgotten(self) -> bool:
        return any(topic in self.facts and self.facts[topic].detail for topic in _PEOPLE)

    def may_be_of(self, key: str | None) -> bool:
        return not key or self.subject_key in (None, key)

    def hear(self, said: Statement) -> None:
        if said.topic in _FIRST_COUNTS:
            self.facts.setdefault(said.topic, said)
        elif said.topic in FACTS:
            self.facts[said.topic] = said
        # A word that is only repeated must not outlast what has overruled it.
        elif (earlier := self.said.get(said.slot)) is None or earlier.content != said.content:
            self.said[said.slot] = said


def removed_sightings(evidence: Evidence) -> set[int | None]:
    return {said.sighting for said in evidence.statements if said.topic == Topic.REMOVAL}


def next_contents(evidence: Evidence) -> dict[int | None, int | None]:
    """For each image, the one of its cluster that followed it where it was last seen."""
    image_of = {seen.number: seen.image_id for seen in evidence.sightings}
    return {
        seen.image_id: later
        for seen in evidence.sightings
        if (later := image_of.get(seen.successor or 0)) != seen.image_id
    }


def lines_of(evidence: Evidence, photo_of: Mapping[Any, int]) -> list[Line]:
    """`photo_of` is the same for the images that are one photograph."""
    removed, by_number = removed_sightings(evidence), {s.number: s for s in evidence.sightings}
    echoes = {said.sighting for said in evidence.statements if said.topic == Topic.MANIFEST_ID}
    at_place = {
        (s.id, photo_of.get(s.image_id)): s
        for s in evidence.sightings
        if s.state == "here" and s.number not in removed
    }

    def head_of(seen: Sighting) -> Sighting:
        """Its successor if that is the same photo, and otherwise the likeliest record of it."""
        if seen.state != "left":
            return seen
        photo = photo_of.get(seen.image_id)
        # A file that was only out of reach, as on an unplugged disk, comes back to its place.
        back = at_place.get((seen.id, photo))
        following = back or by_number.get(seen.successor or 0)
        if following and photo_of.get(following.image_id) == photo:
            head = heads.get(following.number) or head_of(following)
            if head.number not in removed or seen.number in removed:
                return head
        return min(
            (
                other
                for other in evidence.sightings
                if (photo_of.get(other.image_id), other.crawled) == (photo, seen.crawled)
                and (other.number not in removed or other is seen)
            ),
            key=lambda other: (
                other.number in removed,
                other.state != "here",
                other.number in echoes,
                -other.number,
            ),
        )

    heads: dict[int, Sighting] = {}
    for seen in reversed(evidence.sightings):  # So that a long line takes no deep recursion.
        heads[seen.number] = head_of(seen)
    lines: dict[int, Line] = {}
    line_of: dict[int | None, list[Line]] = {}
    for seen in evidence.sightings:
        head = heads[seen.number]
        line = lines.setdefault(head.number, Line(head, head.number in removed))
        line_of[seen.number] = [line]
        if seen.number in removed and not line.is_removed:
            # It was added again, and starts afresh but for its age.
            line = lines[seen.number] = Line(seen, True)
            line_of[seen.number].insert(0, line)
        line.sightings.append(seen)
    # The terms and the subject of one's own photo are the user's to give. A manifest may only
    # repeat what they have since taken back.
    own = {s.number for s in evidence.sightings if not (s.crawled or s.number in echoes)}
    own_photos = {photo_of.get(by_number[number].image_id) for number in own} - {None}
    for said in evidence.statements:
        if seen_as := by_number.get(said.sighting or 0):
            is_echo = said.topic in _THE_USERS and not (seen_as.crawled or seen_as.number in own)
            if not (is_echo and photo_of.get(seen_as.image_id) in own_photos):
                line_of[said.sighting][-1 if said.topic == Topic.AGE else 0].hear(said)
    for photo in own_photos if len(lines) > 1 else ():
        alike = (line for line in lines.values() if photo_of.get(line.head.image_id) == photo)
        _share([line for line in alike if not line.head.crawled], own)
    return list(lines.values())


def _share(lines: list[Line], own: set[int]) -> None:
    """Give a manifest's rows the user's latest word. Closed terms close all the photo's files."""
    mine = [line for line in lines if any(seen.number in own for seen in line.sightings)]
    for topic in _THE_USERS:
        speaking = [line for line in mine if not line.is_removed] or mine
        given = [line.facts[topic] for line in speaking if topic in line.facts]
        if not (latest := max(given, key=lambda said: said.id or 0, default=None)):
            continue
        closes = topic == Topic.LICENCE and not allows_derivatives(latest.value)
        for line in lines:
            earlier = line.facts.get(topic)
            is_overruled = closes and earlier and (earlier.step_id or 0) < (latest.step_id or 0)
            if is_overruled or not any(line is other for other in mine):
                line.facts[topic] = latest
