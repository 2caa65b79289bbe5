"""The thresholds in force for one gallery.

The training subjects show how strangers score in photos like theirs. In another studio, or with
another camera, strangers may look more alike. The enrolled subjects are strangers to each other,
so their scores tell how much.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from periocular.calibration import Tail, best_of_other_subjects, ceiling_of
from periocular.gallery import Gallery
from periocular.matchers.base import Matcher
from periocular.matchers.cross_fitting import FEWEST_SUBJECTS

_MOST_TEMPLATES = 160


class Thresholds:
    """`tails` are keyed by the eyes in a comparison: 4, 3 or 2. With none there is no threshold."""

    def __init__(self, matcher: Matcher, tails: dict[int, Tail], gallery: Gallery) -> None:
        self._matcher, self._tails, self._gallery = matcher, tails, gallery

    def for_pair(self, eyes: int, rate: float) -> float | None:
        """The score that this share of pairs of different people exceed."""
        return max((tail.threshold(rate) for tail in self._of_pair(eyes)), default=None)

    def for_search(self, probe_eyes: int, rate: float, tries: float = 1) -> float | None:
        """The score that this share of strangers exceed with someone enrolled, in so many tries."""
        tails = self._of_search(probe_eyes)
        return max((tail.search_threshold(rate, tries * n) for tail, n in tails), default=None)

    def chance_in_pair(self, eyes: int, score: float) -> float:
        return max(tail.rate(score) for tail in self._of_pair(eyes))

    def chance_in_search(self, probe_eyes: int, score: float, tries: float = 1) -> float:
        return max(tail.search_rate(score, tries * n) for tail, n in self._of_search(probe_eyes))

    def _of_pair(self, eyes: int) -> list[Tail]:
        """A pair need not be like the gallery's photos, so they can only move its tail up.

        Until the gallery shows how alike these people are, the tail's margin is added.
        """
        tails = [self._tails[case] for case in self._cases(eyes)]
        if len(self._gallery.photos_by_subject) < FEWEST_SUBJECTS:
            tails = [replace(tail, intercept=tail.intercept + tail.margin) for tail in tails]
        return tails + [self._adapted[case] for case in self._cases(eyes)]

    def _of_search(self, probe_eyes: int) -> list[tuple[Tail, float]]:
        """The tails that apply, each with the chances that a stranger has in this gallery."""
        cases = {case for eyes in self._enrolled_eyes for case in self._cases(probe_eyes + eyes)}
        photos, found = self._gallery.photos_by_subject, []
        for case in cases:
            trained, adapted = self._tails[case], self._adapted[case]
            least = _least_chances(trained, len(photos))
            found += [(trained, trained.chances(photos, least)), (adapted, adapted.chances(photos))]
        return found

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
        scores = self._matcher.compare(templates, templates)
        impostor = best_of_other_subjects(scores, subjects)
        if not len(impostor):
            return self._tails
        people = len(set(subjects))
        pairs, ceiling = people * (people - 1) // 2, ceiling_of(scores, impostor)
        photos = float(np.median(np.unique(subjects, return_counts=True)[1]))
        seen = Tail.of(impostor, pairs, ceiling, photos, expected.power)
        return {eyes: tail.moved(expected, seen) for eyes, tail in self._tails.items()}


def _least_chances(tail: Tail, subjects: int) -> float:
    """Subjects with fewer photos than in training give strangers fewer chances, down to this.

    That counts once the gallery is large enough to speak for itself: sooner if its own tail is
    hedged, and never in format 1.
    """
    if tail.hedges:
        return min(1, FEWEST_SUBJECTS / 2 / subjects) ** 1.5
    return 1 if tail.power == 1 else min(1, FEWEST_SUBJECTS / subjects) ** 0.5
