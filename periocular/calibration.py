"""Thresholds for a stated rate of false matches."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

import numpy as np

from periocular.matchers.base import Features, Matcher
from periocular.matchers.cross_fitting import cross_fit

USUAL_RATE = 0.001
_FEWEST_PAIRS = 6
_WIDEST, _NARROWEST = 0.2, 0.002


@dataclass(frozen=True)
class Tail:
    """The upper tail of impostor scores, taken to fall exponentially.

    A large gallery needs rates far below any that the training pairs can show, so the tail is
    carried on. Some strangers look alike, which makes it heavier than a normal one. `pairs` of
    subjects stand behind it: the fewer, the more cautious the threshold. No threshold passes
    `ceiling`, above which only copies of a photo score. Each score was the best over about
    `photos` photos of one subject.
    """

    intercept: float
    slope: float
    pairs: int
    ceiling: float
    photos: float

    @classmethod
    def of(
        cls, scores: np.ndarray, pairs: int, ceiling: float = np.inf, photos: float = 1
    ) -> "Tail":
        rates = np.geomspace(_WIDEST, np.clip(1 / len(scores), _NARROWEST, _WIDEST / 2), 20)
        slope, intercept = np.polyfit(-np.log(rates), np.quantile(scores, 1 - rates), 1)
        return cls(float(intercept), float(slope), pairs, ceiling, photos)

    def threshold(self, false_match_rate: float) -> float:
        # An exponential whose scale is itself uncertain is a Lomax distribution.
        evidence = 4 * self.pairs
        depth = evidence * (false_match_rate ** (-1 / evidence) - 1)
        return float(min(self.intercept + self.slope * depth, self.ceiling))

    def search_threshold(
        self, false_identification_rate: float, photos_by_subject: np.ndarray
    ) -> float:
        """A stranger has a chance to match each subject, and more where they have more photos."""
        chances = np.maximum(photos_by_subject / self.photos, 1).sum()
        return self.threshold(-np.expm1(np.log1p(-false_identification_rate) / chances))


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
        people = np.unique(same, axis=0)
        for eyes, (first, second) in (cases | {2: (single, single)}).items():
            scores = matcher.compare(first, second)
            best = np.concatenate([np.fmax.reduce(scores[~own][:, own], axis=1) for own in people])
            if np.isfinite(best).any():
                impostors[eyes].append(best[np.isfinite(best)])
                genuine[eyes].append(scores[same & distinct])
                ceilings[eyes].append((np.nanmax(best) + 9 * np.nanmedian(scores.diagonal())) / 10)
        pairs += len(people) * (len(people) - 1) // 2
    if matcher.keeps_its_scale or pairs < _FEWEST_PAIRS:
        matcher.refit(features, subjects)
    if pairs < _FEWEST_PAIRS:
        return Calibration({}, None)
    photos = float(np.median(np.unique(subjects, return_counts=True)[1]))
    tails = {
        eyes: Tail.of(np.concatenate(own), pairs, float(np.mean(ceilings[eyes])), photos)
        for eyes, own in impostors.items()
    }
    mated = np.concatenate(genuine[max(tails)]) if tails else np.empty(0)
    recognised = (
        float(np.mean(mated > tails[max(tails)].threshold(USUAL_RATE))) if len(mated) else None
    )
    return Calibration(tails, recognised)


def eye_counts(features: Features) -> np.ndarray:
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
