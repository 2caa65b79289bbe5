"""Thresholds for a stated rate of false matches."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from periocular.matchers.base import Features, Matcher
from periocular.matchers.cross_fitting import cross_fit

USUAL_RATE = 0.001
_FEWEST_PAIRS = 6
_WIDEST, _NARROWEST = 0.2, 0.002
# An exponential tail has the power 1, and a normal one about 0.5. Chosen on CelebA: for most
# matchers, for those that discount common faces, and for the untrained one.
_POWER, _LIGHT_POWER, UNTRAINED_POWER = 0.6, 0.45, 0.35
# With this many pairs, a trained tail is raised by its slope. Chosen on small labs from CelebA.
_PAIRS_FOR_CAUTION = 20
# With this many pairs, what a gallery shows counts as much as what training showed.
_PAIRS_FOR_LEVEL, _PAIRS_FOR_SLOPE = 0.5, 30
# What `hedges` adds: so many slopes over the gallery's subjects, and this share of a rise.
_DOUBT, _OVERSHOOT = 0.55, 0.3


@dataclass(frozen=True)
class Tail:
    """The upper tail of impostor scores, taken to fall like a Weibull distribution's.

    A large gallery needs rates far below any that the training pairs can show, so the tail is
    extrapolated.

    Attributes
    ----------
    intercept, slope, power
        A share `r` of impostors score above `intercept + slope * (-log(r)) ** power`. The tails
        of format 1 are exponential.
    pairs
        The pairs of subjects that it was fitted to. The fewer, the more cautious the threshold.
    ceiling
        No threshold is higher, so that a photo always matches itself.
    photos
        Each score was the best over about this many photos of one subject.
    margin
        How much higher strangers may score in photos that nothing is known about.
    hedges
        Whether it allows for what a gallery cannot show. Tails of formats 1 and 2 do not.
    """

    intercept: float
    slope: float
    pairs: int
    ceiling: float
    photos: float
    power: float = 1
    margin: float = 0
    hedges: bool = False

    @classmethod
    def of(
        cls,
        scores: np.ndarray,
        pairs: int,
        ceiling: float = np.inf,
        photos: float = 1,
        power: float = _POWER,
    ) -> "Tail":
        rates = np.geomspace(_WIDEST, np.clip(1 / len(scores), _NARROWEST, _WIDEST / 2), 20)
        slope, intercept = np.polyfit((-np.log(rates)) ** power, np.quantile(scores, 1 - rates), 1)
        return cls(float(intercept), float(slope), pairs, ceiling, photos, power, 0, True)

    def threshold(self, false_match_rate: float) -> float:
        # The slope is itself uncertain, so the exponential depth becomes a Lomax distribution's.
        evidence = 4 * self.pairs
        depth = evidence * (false_match_rate ** (-1 / evidence) - 1)
        return float(min(self.intercept + self.slope * depth**self.power, self.ceiling))

    @property
    def sure_match(self) -> float:
        """A score that hardly any stranger reaches, however alike the people are."""
        return min(self.threshold(2 * USUAL_RATE) + self.margin, self.ceiling)

    def rate(self, score: float) -> float:
        """The share of impostors that reach this score: the inverse of `threshold`."""
        depth = (max(score - self.intercept, 0) / max(self.slope, 1e-12)) ** (1 / self.power)
        return float((1 + depth / (4 * self.pairs)) ** (-4 * self.pairs))

    def search_threshold(self, false_identification_rate: float, chances: float) -> float:
        """The threshold for a search in which a stranger has so many `chances` to match."""
        return self.threshold(-np.expm1(np.log1p(-false_identification_rate) / chances))

    def search_rate(self, score: float, chances: float) -> float:
        """The share of strangers whose best candidate reaches this score."""
        return float(-np.expm1(np.log1p(-min(self.rate(score), 1 - 1e-12)) * chances))

    def chances(self, photos_by_subject: np.ndarray, least: float = 1) -> float:
        """A stranger has `least` chances to match each subject, and more with more photos."""
        return float(np.maximum(photos_by_subject / self.photos, least).sum())

    def moved(self, expected: "Tail", seen: "Tail") -> "Tail":
        """This tail, shifted and stretched as `seen` is from `expected`.

        It moves less where few pairs were seen. A level shows in a few, but a slope takes many.
        """
        start = (-np.log(_WIDEST)) ** self.power
        shift = seen.intercept - expected.intercept + start * (seen.slope - expected.slope)
        shift *= seen.pairs / (seen.pairs + _PAIRS_FOR_LEVEL)
        steeper = (seen.slope - expected.slope) * seen.pairs / (seen.pairs + _PAIRS_FOR_SLOPE)
        slope = max(self.slope + steeper, self.slope / 2)
        intercept = self.intercept + shift - start * (slope - self.slope)
        ceiling = max(self.ceiling, seen.ceiling)
        moved = replace(
            self, intercept=float(intercept), slope=slope, ceiling=ceiling, photos=seen.photos
        )
        if not self.hedges:
            return moved
        # A few people show their level only roughly. And where people are more alike than
        # expected, those who are not enrolled tend to be more alike still.
        rise = max(moved.threshold(0.01) - self.threshold(0.01), 0)
        hedge = _DOUBT * self.slope / (2 * seen.pairs) ** 0.5 + _OVERSHOOT * rise
        return replace(moved, intercept=moved.intercept + hedge)


# The untrained method's scores for strangers, as `benchmarks/fit_untrained.py` prints them.
# The margin is what the 40 people of ORL need, who are much more alike than those of CelebA.
UNTRAINED_TAILS = {
    eyes: Tail(intercept, slope, 1000, 0.9, 1, UNTRAINED_POWER, margin=0.055, hedges=True)
    for eyes, intercept, slope in ((4, 0.419, 0.142), (3, 0.399, 0.143), (2, 0.375, 0.153))
}


@dataclass(frozen=True)
class Calibration:
    """`recognised` is the share of held-out pairs of one subject that pass at `USUAL_RATE`."""

    tails: dict[int, Tail]
    recognised: float | None


def calibrate(matcher: Matcher, features: Features, subjects: np.ndarray) -> Calibration:
    """A tail for each number of eyes that a comparison can involve: 4, 3 or 2.

    Each photo is scored against the best photo of each other subject. Strangers look most alike
    in the same pose and light, and among all pairs those cases would be drowned out.

    `matcher` is left fitted for use: to all the subjects or, if that would change the scale of
    its scores, to those that were not held out. With too few subjects there is no tail.
    """
    impostors: dict[int, list[np.ndarray]] = defaultdict(list)
    genuine: dict[int, list[np.ndarray]] = defaultdict(list)
    ceilings, pairs = defaultdict(list), 0
    folds = cross_fit(matcher, features, subjects, repeats=2)
    for held_out, same, distinct in folds if matcher.keeps_its_scale else islice(folds, 1):
        whole, single = matcher.encode(held_out), matcher.encode(_one_eye(held_out))
        has_both = eye_counts(held_out).min() == 2
        cases = {4: (whole, whole), 3: (single, whole)} if has_both else {}
        members = same.argmax(axis=1)
        people = set(members)
        for eyes, (first, second) in (cases | {2: (single, single)}).items():
            scores = matcher.compare(first, second)
            if len(best := best_of_other_subjects(scores, members)):
                impostors[eyes].append(best)
                genuine[eyes].append(scores[same & distinct])
                ceilings[eyes].append(ceiling_of(scores, best))
        pairs += len(people) * (len(people) - 1) // 2
    if matcher.keeps_its_scale or pairs < _FEWEST_PAIRS:
        matcher.refit(features, subjects)
    if pairs < _FEWEST_PAIRS:
        return Calibration({}, None)
    photos = float(np.median(np.unique(subjects, return_counts=True)[1]))
    power = _LIGHT_POWER if matcher.discounts_common_faces else _POWER
    tails = {
        eyes: _cautious(
            Tail.of(np.concatenate(own), pairs, float(np.mean(ceilings[eyes])), photos, power)
        )
        for eyes, own in impostors.items()
    }
    mated = np.concatenate(genuine[max(tails)]) if tails else np.empty(0)
    recognised = (
        float(np.mean(mated > tails[max(tails)].threshold(USUAL_RATE))) if len(mated) else None
    )
    return Calibration(tails, recognised)


def _cautious(tail: Tail) -> Tail:
    """A few pairs often hold no look-alikes at all, so their tail lies too low."""
    rise = tail.slope * tail.power / _POWER * _PAIRS_FOR_CAUTION / tail.pairs
    return replace(tail, intercept=tail.intercept + rise)


def best_of_other_subjects(scores: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """From the scores among some photos, each one's best with each subject but its own."""
    owners = (subjects == subject for subject in np.unique(subjects))
    best = np.concatenate([np.fmax.reduce(scores[~own][:, own], axis=1) for own in owners])
    return best[np.isfinite(best)]


def ceiling_of(scores: np.ndarray, impostor: np.ndarray) -> float:
    """A threshold just under a photo's score with itself, from the scores among some photos."""
    return float(impostor.max() + 9 * np.nanmedian(scores.diagonal())) / 10


def eye_counts(features: Features) -> np.ndarray:
    """How many eyes each photo has."""
    values = next(iter(features.values()))
    return (~np.isnan(values[..., 0])).sum(axis=1) if values.ndim == 3 else np.full(len(values), 2)


def _one_eye(features: Features) -> Features:
    result = {}
    for name, values in features.items():
        result[name] = values.copy()
        if values.ndim == 3:
            result[name][~np.isnan(values[:, 0, 0]), 1] = np.nan
        else:
            result[name][:] = np.nan
    return result
