"""From statements, bars and measures to each record's status and labels.

`judge` is pure: it reads no database and no picture, and the same evidence gives the same verdict.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curate.common.bars import HELD, Bar, Cause, gravest
from curate.common.names import face_id
from curate.common.statements import Age, Decision, Statement, Topic
from curate.corpus.grouping import Likenesses, group
from curate.corpus.lines import INHERITED, Line, lines_of, next_contents, removed_sightings
from curate.corpus.stacks import Stack, stack_of
from curate.db.evidence import Evidence, Image
from data_manifests.attributes import Catalogue
from periocular.limits import QualityLimits
from periocular.look import Look
from periocular.measures import Measures

_DOUBTS = {Age.MINOR: Cause.MINOR, Age.UNCLEAR: Cause.AGE_UNCLEAR}
_OF_THE_SUBJECT = "it has no age of its own, and its subject may be under 18"
_OF_A_COPY = "a copy of it may show someone under 18"
_EXCLUDED = Bar.of(Cause.EXCLUDED, "you set it aside")
_WITHDRAWN = Bar.of(Cause.WITHDRAWN, "its subject or creator was forgotten; forget it too")
_NO_RECORD = Bar.of(Cause.NO_RECORD, "no source holds it now")
_NOT_STORED = Bar.of(Cause.NOT_STORED, "it was taken for a minor's, so add it again")
_NO_FACE = Bar.of(Cause.NO_FACE, "none was found")
_YOUNG = Bar.of(Cause.YOUNG, "nobody has given its age")
_BY_LOOK: dict[str | None, Bar] = {
    Look.CHILD: _YOUNG,
    Look.YOUNG: _YOUNG,
    Look.ARTWORK: Bar.of(Cause.NO_PHOTO, "it looks like a statue, a painting or a doll"),
    Look.ANIMAL: Bar.of(Cause.NO_PHOTO, "it looks like an animal"),
    Look.SKIPPED: Bar.of(Cause.UNSCREENED, "the next `add` screens it"),
}


@dataclass(frozen=True)
class Rules:
    """`subject_age` gives, for a subject's key, what is known of their age beyond this photo.

    `is_adult` says whether a table's row about that subject gives an adult's age.
    """

    catalogue: Catalogue
    limits: QualityLimits
    likenesses: Likenesses
    subject_age: Callable[[str], Age | None] = lambda _: None
    is_adult: Callable[[str], bool] = lambda _: False


class Outcome(NamedTuple):
    """What becomes of an image.

    Attributes
    ----------
    cause, bar
        The gravest cause, which decides what it may be used for, and the one that the user is told.
        They differ for a face that would be held, but is out anyway.
    kept_id, record_id
        The kept image that it is or is a copy of, and the best of its own records.
    """

    cause: Cause | None
    bar: Bar | None
    kept_id: int | None
    record_id: str | None


@dataclass
class Verdict:
    """`sightings` gives each one's derived columns. `stacks` are by the image that bears them."""

    images: dict[int, Outcome] = field(default_factory=dict)
    sightings: dict[int, dict[str, Any]] = field(default_factory=dict)
    stacks: dict[int, Stack] = field(default_factory=dict)


def judge(evidence: Evidence, rules: Rules) -> Verdict:
    case = _Case(evidence, rules)
    verdict = Verdict(images=case.outcomes())
    bearers = case.bearers(verdict.images)
    said: dict[int, list[Statement]] = defaultdict(list)
    votes = defaultdict(list)
    for line in case.lines:
        verdict.sightings |= _derived(line, case, verdict.images)
        if line.head.image_id and not line.is_removed:
            said[bearers[line.head.image_id]] += (
                word for word in line.said.values() if line.may_be_of(word.subject)
            )
    for word in evidence.statements:
        if word.image_id:
            said[bearers[word.image_id]].append(word)
    for vote in evidence.votes:
        votes[bearers[vote.image_id]].append(vote)
    for face in {*said, *votes}:
        verdict.stacks[face] = stack_of(said[face], votes[face], rules.catalogue)
    return verdict


class _Word:
    """What people have said of a cluster's images. `now` gives each one's latest saved content.

    Attributes
    ----------
    decisions, apart
        The user's latest decision on each, and those that were ever parted from their copies.
    seen, released
        Those that a person has looked at, and each image and cause whose hold was lifted.
    """

    def __init__(self, evidence: Evidence, now: dict[int, int]) -> None:
        own = [(now[said.image_id], said) for said in evidence.statements if said.image_id]
        decisions = [(image, said) for image, said in own if said.topic == Topic.DECISION]
        self.decisions = dict(decisions)
        self.apart = {image for image, said in decisions if said.value == Decision.APART}
        self.seen = {*self.decisions, *(image for image, said in own if said.seen)}
        self.seen.update(now[vote.image_id] for vote in evidence.votes)
        self.released = {(image, said.value) for image, said in own if said.topic == Topic.RELEASE}


class _Case:
    """A cluster, sorted into photos and lines."""

    def __init__(self, evidence: Evidence, rules: Rules) -> None:
        self._evidence, self._rules = evidence, rules
        self._images = {image.id: image for image in evidence.images}
        removed = removed_sightings(evidence)
        records = [s for s in evidence.sightings if s.state == "here" and s.number not in removed]
        self._recorded = {seen.image_id for seen in records}
        self._next_content = next_contents(evidence)
        self._now = {image: self._saved_again_as(image) for image in self._images}
        self._word = _Word(evidence, self._now)
        listed = {s.sighting: s.value for s in evidence.statements if s.topic == Topic.MANIFEST_ID}
        # A face from a manifest has passed the limits once, and its crop would measure otherwise.
        self._beyond_limits = self._word.seen | {s.image_id for s in records if s.number in listed}
        # An export's crop comes after every photo, since it is enlarged and only seems better.
        originals = {
            seen.image_id
            for seen in records
            if seen.image_id
            if seen.number not in listed
            or (seen.crawled and listed[seen.number] == face_id(self._images[seen.image_id].sha256))
        }
        self._faults = {image.id: self._fault(image) for image in evidence.images}
        self.photo_of, self._order = self._group(originals)
        self._released = {(self.photo_of[image], cause) for image, cause in self._word.released}
        self.lines = lines_of(evidence, self.photo_of)
        self._lines_of = defaultdict(list)
        for line in self.lines:
            self._lines_of[self.photo_of.get(line.head.image_id)].append(line)
        self._best = {self.photo_of[image]: image for image in reversed(self._order)}
        if any(image.look in _BY_LOOK for image in evidence.images):
            self._released |= {(own, cause) for own in self._best for cause in self._lifted(own)}

    def outcomes(self) -> dict[int, Outcome]:
        decided = {
            self.photo_of[image]: said.value
            for image, said in sorted(
                self._word.decisions.items(), key=lambda item: item[1].id or 0
            )
        }
        own = {image: bar for image in self._images if (bar := self._own_bar(image))}
        passed_on = self._passed_on(own)
        records = defaultdict(list)
        for line in filter(lambda line: line.is_record, self.lines):
            records[line.head.image_id].append(line)
        kept: dict[int, int] = {}
        outcomes = {}
        for image in self._order:
            photo, fault = self.photo_of[image], self._faults[image]
            bars = [own.get(image), passed_on.get(photo)]
            bars.append(_EXCLUDED if decided.get(photo) == Decision.EXCLUDE else None)
            # A file that was only saved again passes its split on.
            bars.append(None if fault is _NO_RECORD and photo in kept else fault)
            worst = gravest(*bars)
            outcomes[image] = Outcome(
                worst and worst.cause,
                gravest(*(bar for bar in bars if bar and bar.cause not in HELD)) or worst,
                None if worst else kept.setdefault(photo, image),
                min(records[image], key=_preference).head.id if records[image] else None,
            )
        return outcomes

    def bearers(self, outcomes: dict[int, Outcome]) -> dict[int, int]:
        """Copies pool their labels on the kept image. A rejected record has its own."""

        def bearer(image: int) -> int:
            own = self._now[image]
            own = own if own in self._recorded else self._best[self.photo_of[image]]
            return outcomes[own].kept_id or own

        return {image: bearer(image) for image in self._images}

    def doubt_on(self, line: Line) -> Statement | None:
        """An adult's age for its present subject answers a doubt that it has only inherited."""
        if not (age := line.age) or age.value not in _DOUBTS:
            return None
        is_inherited = age.origin in INHERITED and line.subject_key
        return None if is_inherited and self._rules.is_adult(line.subject_key or "") else age

    def has_subject(self, line: Line) -> bool:
        """A removed file's subject counts only where the photo has been given no other since."""
        if not (line.subject_key and line.is_removed):
            return bool(line.subject_key)
        named = (o for o in self._lines_of[self.photo_of.get(line.head.image_id)] if o.subject_key)
        return line is max(named, key=lambda o: (not o.is_removed, o.facts[Topic.SUBJECT].id))

    def _saved_again_as(self, image: int) -> int:
        """The content that took this one's place and is a copy of it, or else itself."""
        while image not in self._recorded and (later := self._next_content.get(image)):
            if not self._rules.likenesses.copy_among(image, [later]):
                break
            image = later
        return image

    def _fault(self, image: Image) -> Bar | None:
        """What is wrong with the image itself. A person's answer or decision outweighs a limit."""
        if image.id not in self._recorded:
            return _NO_RECORD
        if not image.has_pixels:
            return _NOT_STORED
        if image.measures is None:
            return _NO_FACE
        if image.id in self._beyond_limits:
            return None
        reason = self._rules.limits.rejection(Measures(**json.loads(image.measures)), image.finder)
        return Bar(Cause.QUALITY, reason) if reason else None

    def _group(self, originals: set) -> tuple[dict[Any, int], list[int]]:
        decided = {image: said.value for image, said in self._word.decisions.items()}
        present = [image for image in self._images if self._now[image] == image]
        present.sort(
            key=lambda image: (
                image not in self._recorded,
                self._faults[image] is not None,
                image not in originals,
                decided.get(image) != Decision.KEEP,
            )
        )
        excluded = {image for image, value in decided.items() if value == Decision.EXCLUDE}
        free = {i for i in originals if not self._faults[i] and decided.get(i) != Decision.KEEP}
        photo_of, order = group(present, self._rules.likenesses, self._word.apart, excluded, free)
        earlier = [image for image in self._images if image not in photo_of]
        return {image: photo_of[self._now[image]] for image in self._images}, order + earlier

    def _by_look(self, image: int) -> Bar | None:
        """A poor or stretched copy misleads the screen, so the best one speaks for a photo.

        Yet any usable copy that shows a clear child is believed.
        """
        own, fault = self._images[image], self._faults[image]
        speaks = image == self._best[self.photo_of[image]] or (own.look == Look.CHILD and not fault)
        return _BY_LOOK.get(own.look) if speaks and fault not in (_NO_RECORD, _NOT_STORED) else None

    def _lifted(self, photo: int) -> set[Cause]:
        """Which of the screen's doubts the user has answered."""
        lines = [line for line in self._lines_of[photo] if not line.is_removed]
        has_looked = any((photo, cause) in self._released for cause in HELD)
        if has_looked or any(s.topic == Topic.ADULTS for own in lines for s in own.said.values()):
            return {bar.cause for bar in _BY_LOOK.values()}
        ages = [line.age.value for line in lines if line.age]
        ages += [self._rules.subject_age(key) for line in lines if (key := line.subject_key)]
        return {Cause.YOUNG} if Age.ADULT in ages else set()

    def _own_bar(self, image: int) -> Bar | None:
        photo, bars = self.photo_of[image], []
        lines = self._lines_of[photo]
        has_age = any(line.age and line.age.origin == "table" for line in lines)
        for line in (line for line in lines if line.head.image_id == image):
            if doubt := self.doubt_on(line):
                bars.append(Bar.of(_DOUBTS[doubt.value], doubt.detail or ""))
            bars += [_WITHDRAWN] * line.names_the_forgotten
            if not has_age and self.has_subject(line):
                age = self._rules.subject_age(line.subject_key or "")
                bars += [Bar.of(_DOUBTS[age], _OF_THE_SUBJECT)] if age and age in _DOUBTS else []
        bars += filter(None, [self._by_look(image)])
        bars = [bar for bar in bars if (photo, bar.cause) not in self._released]
        marked_by = self._images[image].marked_by
        return gravest(*bars, Bar.of(Cause.MARKED, f"by {marked_by}") if marked_by else None)

    def _passed_on(self, own: dict[int, Bar]) -> dict[int, Bar | None]:
        """By photo. What bars an image bars its copies, and its retouched versions."""
        found: dict[int, Bar | None] = {}
        for cause in (cause for cause in Cause if any(bar.cause == cause for bar in own.values())):
            barred = [image for image, bar in own.items() if bar.cause == cause]
            source_of = {self.photo_of[image]: image for image in barred}
            for image, photo in self.photo_of.items():
                if photo in source_of or (photo, cause) in self._released:
                    continue
                if version := self._rules.likenesses.version_among(image, barred):
                    source_of[photo] = version
            for photo, image in source_of.items():
                is_an_age = cause in _DOUBTS.values()
                found.setdefault(photo, Bar.of(cause, _OF_A_COPY) if is_an_age else own[image])
        return found


def _preference(line: Line) -> tuple:
    """Of the records of one file content, the least stands for it."""
    is_echo = bool(line.fact(Topic.MANIFEST_ID)) and not line.head.crawled
    return is_echo, line.fact(Topic.LICENCE) is None, len(line.head.source), line.head.source


def _derived(line: Line, case: _Case, outcomes: dict[int, Outcome]) -> dict[int, dict[str, Any]]:
    head, doubt = line.head, case.doubt_on(line)
    own: dict[str, Any] = {topic: said.value for topic, said in line.facts.items()}
    own["licence_url"] = line.facts[Topic.LICENCE].detail if Topic.LICENCE in line.facts else None
    if case.has_subject(line):
        own["subject_key"] = line.subject_key
    else:
        own["subject"] = None
    if doubt and doubt.origin in ("table", "subject"):
        # The new name may be the child's, or that of an adult whose photo was misfiled.
        own["doubt"] = doubt.value if doubt.origin == "table" else Age.UNCLEAR
    if head.image_id is None:
        status = "rejected" if head.refusal_kind == "rejected" else "failed"
        own |= {"status": status, "reason": head.refusal}
    elif bar := outcomes[head.image_id].bar:
        own |= {"status": "held" if bar.cause in HELD else "rejected", "reason": bar.reason}
    else:
        kept = outcomes[outcomes[head.image_id].kept_id or 0].record_id
        own |= (
            {"status": "kept"} if kept == head.id else {"status": "duplicate", "duplicate_of": kept}
        )
    shared = {"record": head.number, "removed": line.is_removed}
    return {seen.number: shared | (own if seen is head else {}) for seen in line.sightings}
