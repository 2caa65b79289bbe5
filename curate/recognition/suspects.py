"""Subjects that look like one person, and photos that look misfiled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from curate.recognition.methods import UNTRAINED_METHOD, build_matcher
from periocular.calibration import UNTRAINED_TAILS, Tail, eye_counts
from periocular.descriptors.base import Descriptor
from periocular.gallery import Gallery
from periocular.matchers.base import Features, Matcher
from periocular.suspects import Suspects, find_suspects


@dataclass(frozen=True)
class SamePerson:
    subjects: list[str]


@dataclass(frozen=True)
class Misfiled:
    """A photo that is unlike the others of its `subject`. It `resembles` another one, or nobody."""

    source: str
    subject: str
    resembles: str | None


@dataclass(frozen=True)
class Doubts:
    """These are guesses for the user to check. Nothing is left out because of them."""

    same_person: list[SamePerson] = field(default_factory=list)
    misfiled: list[Misfiled] = field(default_factory=list)


def with_judge(descriptors: Sequence[Descriptor]) -> list[Descriptor]:
    """These descriptors and those that `doubts_about` needs, each once."""
    return list({d.name: d for d in (*descriptors, *_judge().descriptors)}.values())


def doubts_about(
    features: Features, subjects: np.ndarray, sources: Sequence[str], are_faces: bool
) -> Doubts:
    """The untrained method judges, since training would learn to tell the two names apart."""
    if not len(subjects):
        return Doubts()
    matcher = _judge()
    eyes = 2 * int(eye_counts({d.name: features[d.name] for d in matcher.descriptors}).max())
    sure_match = UNTRAINED_TAILS[eyes].sure_match if are_faces else None
    found = find_suspects(matcher, matcher.encode(features), subjects, sure_match)
    return _named(found, subjects, dict(enumerate(sources)))


def doubts_in_gallery(
    matcher: Matcher, tails: dict[int, Tail], gallery: Gallery, sources: Mapping[str, str]
) -> Doubts:
    """About the photos whose names `sources` gives by their hashes, and their subjects."""
    names = {row: sources[photo] for row, photo in enumerate(gallery.photos) if photo in sources}
    if not names:
        return Doubts()
    subjects = np.array(gallery.subjects)
    sure_match = max((tail.sure_match for tail in tails.values()), default=None)
    among = {gallery.subjects[row] for row in names}
    found = find_suspects(matcher, gallery.templates, subjects, sure_match, among)
    return _named(found, subjects, names)


def _named(found: Suspects, subjects: np.ndarray, sources: Mapping[int, str]) -> Doubts:
    return Doubts(
        [SamePerson(list(pair)) for pair in found.pairs],
        [
            Misfiled(sources[row], str(subjects[row]), other)
            for row, other in sorted(found.misfiled.items())
            if row in sources
        ],
    )


def _judge() -> Matcher:
    return build_matcher(UNTRAINED_METHOD, (), None)
