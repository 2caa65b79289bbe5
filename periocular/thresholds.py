"""The thresholds in force for one gallery.

The training subjects show how strangers score in photos like theirs. In another studio, or with
another camera, strangers may look more alike. The enrolled subjects are strangers to each other,
so their scores tell how much.
"""

from functools import cached_property

from periocular.calibration import Tail, best_of_other_subjects
from periocular.gallery import Gallery
from periocular.matchers.base import Matcher

_MOST_TEMPLATES = 160


class Thresholds:
    """`tails` are keyed by the eyes in a comparison: 4, 3 or 2. With none there is no threshold."""

    def __init__(self, matcher: Matcher, tails: dict[int, Tail], gallery: Gallery) -> None:
        self._matcher, self._tails, self._gallery = matcher, tails, gallery

    def for_pair(self, eyes: int, rate: float) -> float | None:
        """The score that this share of pairs of different people exceed."""
        return max((tail.threshold(rate) for tail in self._of_pair(eyes)), default=None)

    def for_search(self, probe_eyes: int, rate: float) -> float | None:
        """The score that this share of strangers exceed with someone in the gallery."""
        photos = self._gallery.photos_by_subject
        tails = self._of_search(probe_eyes)
        return max((tail.search_threshold(rate, photos) for tail in tails), default=None)

    def chance_in_pair(self, eyes: int, score: float) -> float:
        return max(tail.rate(score) for tail in self._of_pair(eyes))

    def chance_in_search(self, probe_eyes: int, score: float) -> float:
        photos = self._gallery.photos_by_subject
        return max(tail.search_rate(score, photos) for tail in self._of_search(probe_eyes))

    def _of_pair(self, eyes: int) -> list[Tail]:
        """A pair need not be like the gallery's photos, so they can only raise its threshold."""
        return [tails[case] for tails in (self._tails, self._adapted) for case in self._cases(eyes)]

    def _of_search(self, probe_eyes: int) -> list[Tail]:
        cases = {case for eyes in self._enrolled_eyes for case in self._cases(probe_eyes + eyes)}
        return [tails[case] for tails in (self._tails, self._adapted) for case in cases]

    def _cases(self, eyes: int) -> list[int]:
        """A number of eyes that was never calibrated gets the strictest of the others."""
        return [eyes] if eyes in self._tails else list(self._tails)

    @cached_property
    def _enrolled_eyes(self) -> set[int]:
        return set(self._gallery.eyes)

    @cached_property
    def _adapted(self) -> dict[int, Tail]:
        """The tails, moved as far as the gallery's own impostor scores lie from them."""
        if not self._tails or len(self._gallery.photos_by_subject) < 2:
            return self._tails
        expected = self._tails[max(self._cases(2 * max(self._enrolled_eyes)))]
        templates, subjects = self._gallery.sample(_MOST_TEMPLATES, round(expected.photos))
        scores = best_of_other_subjects(self._matcher.compare(templates, templates), subjects)
        if not len(scores):
            return self._tails
        people = len(set(subjects))
        seen = Tail.of(scores, people * (people - 1) // 2)
        return {eyes: tail.moved(expected, seen) for eyes, tail in self._tails.items()}
