"""Thresholds for a stated rate of false matches."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from periocular.cross_fitting import cross_fit
from periocular.matchers.base import Features, Matcher

_TAIL = np.geomspace(0.2, 0.002, 20)


@dataclass(frozen=True)
class Tail:
    """The upper tail of impostor scores, as a straight line against normal quantiles.

    A large gallery needs rates far below any that the training pairs can show, so the line is
    carried on. `pairs` of subjects stand behind it: the fewer, the more cautious the threshold.
    """

    intercept: float
    slope: float
    pairs: int

    @classmethod
    def of(cls, scores: np.ndarray, pairs: int) -> "Tail":
        slope, intercept = np.polyfit(-special.ndtri(_TAIL), np.quantile(scores, 1 - _TAIL), 1)
        return cls(float(intercept), float(slope), pairs)

    def threshold(self, false_match_rate: float) -> float:
        return self.intercept - self.slope * float(special.stdtrit(self.pairs, false_match_rate))

    def search_threshold(self, false_identification_rate: float, templates: int) -> float:
        """A stranger has a chance to match each template, so this rises with the gallery."""
        return self.threshold(-np.expm1(np.log1p(-false_identification_rate) / templates))


def calibrate(matcher: Matcher, features: Features, subjects: np.ndarray) -> dict[int, Tail]:
    """A tail for each number of eyes that a comparison can involve: 4, 3 or 2.

    Each photo is scored against the best photo of each other subject. Strangers look most alike
    in the same pose and light, and among all pairs those cases would be drowned out.

    It is empty with too few subjects. `matcher` must be refitted afterwards.
    """
    impostors: dict[int, list[np.ndarray]] = {}
    pairs = 0
    for held_out, same, _ in cross_fit(matcher, features, subjects, repeats=2):
        whole, single = matcher.encode(held_out), matcher.encode(_one_eye(held_out))
        has_both = eye_counts(held_out).min() == 2
        cases = {4: (whole, whole), 3: (single, whole)} if has_both else {}
        people = np.unique(same, axis=0)
        for eyes, (first, second) in (cases | {2: (single, single)}).items():
            scores = matcher.compare(first, second)
            best = np.concatenate([np.fmax.reduce(scores[~own][:, own], axis=1) for own in people])
            impostors.setdefault(eyes, []).append(best[np.isfinite(best)])
        pairs += len(people) * (len(people) - 1) // 2
    pooled = {eyes: np.concatenate(scores) for eyes, scores in impostors.items()}
    return {eyes: Tail.of(scores, pairs) for eyes, scores in pooled.items() if len(scores)}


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
