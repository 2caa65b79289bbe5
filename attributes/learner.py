"""The light model that learns between two screens of answers, and picks the next faces to ask.

The features are reduced once, with no label. A logistic regression then fits in milliseconds, and
its curvature says how much an answer would change it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit, logit

from attributes.classifier import emphasis, standardise
from attributes.models import UNLIKELY
from attributes.products import in_blocks

# With fewer examples of either kind, it would find faces like one person's and not a trait.
FEWEST_EXAMPLES = 3
_DIMENSIONS = 200
# The variances of the priors on each weight and on the intercept.
_PRIOR, _INTERCEPT_PRIOR = 7.0, 20.0
_MOST_STEPS, _SETTLED = 20, 0.02
# A screen is picked from this many faces on either side, to steady the scores of this many.
_SHORTLIST, _BORDERLINE = 150, 600
_NEXT_ANSWERS = 100


@dataclass(frozen=True)
class Space:
    """The main axes of some faces' features, weighted as the classifier weighs them."""

    axes: np.ndarray
    centre: np.ndarray

    @classmethod
    def of(cls, population: np.ndarray, key_feature: int | None = None) -> Self:
        data, mean, scale = standardise(population)
        factors = np.ones(len(scale)) if key_feature is None else emphasis(data, key_feature)
        data *= factors
        # There are far fewer faces than features, so their products are the smaller matrix.
        sizes, vectors = (part[..., -_DIMENSIONS:] for part in np.linalg.eigh(data @ data.T))
        live = sizes > 1e-6 * sizes[-1]
        axes = data.T @ (vectors[:, live] / np.sqrt(sizes[live] * len(scale)))
        axes = (axes * (factors / scale)[:, None]).astype(np.float32)
        return cls(axes, (mean @ axes).astype(np.float32))

    def place(self, features: np.ndarray) -> np.ndarray:
        """Each face's coordinates, and a last one of 1 for the intercept."""
        points = in_blocks(features, self.axes) - self.centre
        return np.c_[points, np.ones(len(points), np.float32)]


class Learner:
    """Fitted to faces in a `Space`. `population` holds random faces, which need no label.

    Attributes
    ----------
    threshold
        The log-odds of the attribute among faces in general. A face above it has the attribute
        "present", as one with a score above 0 has for the classifier.
    """

    def __init__(
        self, points: np.ndarray, values: np.ndarray, trust: np.ndarray, population: np.ndarray
    ) -> None:
        self._points, self._values, self._trust = points.astype(float), values, trust
        self._population = population
        self._weights, self._curvature = _fit(self._points, values, trust)
        self.threshold = _threshold(self.log_odds(population))

    def log_odds(self, points: np.ndarray) -> np.ndarray:
        return points @ self._weights.astype(points.dtype)

    def unseen_log_odds(self) -> np.ndarray:
        """Of each training face, as a fit without that face would give them, to first order."""
        fitted = self.log_odds(self._points)
        chance = expit(fitted)
        spread = np.einsum("ij,ji->i", self._points, cho_solve(self._curvature, self._points.T))
        pull = self._trust * spread
        return fitted - pull * (self._values - chance) / (1 - pull * chance * (1 - chance))

    def contradicts(self, log_odds: np.ndarray, labels: np.ndarray) -> np.ndarray:
        of_label = expit(np.where(labels, log_odds, -log_odds))
        return ((log_odds > self.threshold) != labels) & (of_label < UNLIKELY)

    def expected_gain(self) -> float:
        """The balanced accuracy that 100 more answers are likely to add.

        It is what a quarter of the answers add to the other three, carried on as a logarithm. That
        is reckoned on the population by the model's own probabilities, so it needs no test face,
        and is far steadier than the difference of two measured figures.
        """
        log_odds = self.log_odds(self._population)
        chance, share = expit(log_odds), expit(self.threshold)
        worth = (chance / share - (1 - chance) / (1 - share)) / 2
        pulls = self._points.T * (self._trust * (self._values - expit(self.log_odds(self._points))))
        # Each column leaves out another random quarter, by one Newton step from the whole fit.
        left_out = np.random.default_rng(0).random((len(self._values), 16)) < 1 / 4
        shifts = cho_solve(self._curvature, pulls @ (left_out - 1 / 4)) * 4 / 3
        others = log_odds[:, None] - self._population @ shifts.astype(self._population.dtype)
        changed = (log_odds > self.threshold)[:, None] != (others > _threshold(others))
        gain = np.abs(worth) @ changed.mean(axis=1) / len(worth)
        return float(gain * np.log1p(_NEXT_ANSWERS / self._trust.sum()) / np.log(4 / 3))

    def choose(self, points: np.ndarray, free: np.ndarray, count: int) -> np.ndarray:
        """Up to `count` of the `free` rows, whose answers together would teach it most.

        Between the threshold and even odds, the guess "present" is more often wrong than right.
        Such faces would cost the most clicks, and teach little more than those on either side.
        """
        rows = np.flatnonzero(free)
        log_odds = self.log_odds(points)[rows]
        low, high = sorted((self.threshold, 0))
        above, below = log_odds - high, low - log_odds
        sides = (_nearest(np.where(d > 0, d, 1e3 - d), _SHORTLIST) for d in (above, below))
        listed = np.union1d(*sides)
        if len(clear := listed[(above[listed] > 0) | (below[listed] > 0)]) >= count:
            listed = clear
        borderline = points[rows[_nearest(np.abs(log_odds - self.threshold), _BORDERLINE)]]
        chance = np.clip(expit(log_odds[listed].astype(float)), 1e-6, 1 - 1e-6)
        picks = self._most_telling(points[rows[listed]], chance, borderline, count)
        return rows[listed[picks]]

    def _most_telling(
        self, candidates: np.ndarray, chance: np.ndarray, borderline: np.ndarray, count: int
    ) -> list[int]:
        """Each pick most narrows the doubt about the borderline faces, given the picks before."""
        effects = cho_solve(self._curvature, candidates.T).astype(np.float32)
        among, on_border = candidates @ effects, borderline @ effects
        reach, noise = on_border.T @ on_border, 1 / (chance * (1 - chance))
        picks: list[int] = []
        for _ in range(min(count, len(candidates))):
            doubt = np.diag(among) + noise
            gains = np.diag(reach) / doubt
            gains[picks] = -np.inf
            picks.append(pick := int(gains.argmax()))
            explained = (among[pick] / doubt[pick]).astype(np.float32)
            cross = np.outer(explained, reach[pick] - explained * reach[pick, pick] / 2)
            reach -= cross + cross.T
            among -= np.outer(explained, among[pick])
        return picks


def can_learn(values: np.ndarray) -> bool:
    return bool(min(values.sum(), (~values).sum()) >= FEWEST_EXAMPLES)


def first_faces(
    measures: np.ndarray | None, free: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows to start with, and a guess for each: from the built-in measure, or else "no"."""
    rows = np.flatnonzero(free)
    if measures is None:
        rows = random.permutation(rows)[:count]
        return rows, np.zeros(len(rows), bool)
    ranked = rows[np.argsort(-measures[rows], kind="stable")]
    likely = random.permutation(ranked[: len(rows) // 16 + 1])[: (count + 1) // 2]
    others = ranked[~np.isin(ranked, likely)]
    lacking = count - len(likely)
    unlikely = others[-max(3 * len(others) // 4, lacking) :]
    chosen = np.r_[likely, random.permutation(unlikely)[:lacking]]
    chosen = chosen[np.argsort(-measures[chosen], kind="stable")]
    return chosen, np.isin(chosen, likely)


def _fit(points: np.ndarray, values: np.ndarray, trust: np.ndarray) -> tuple[np.ndarray, tuple]:
    """By Newton's method. Returns the weights, and the factors of the curvature there."""
    penalty = 1 / np.r_[np.full(points.shape[1] - 1, _PRIOR), _INTERCEPT_PRIOR]
    weights = np.zeros(points.shape[1])
    for _ in range(_MOST_STEPS):
        chance = expit(points @ weights)
        scaled = points * np.sqrt(trust * chance * (1 - chance))[:, None]
        curvature = cho_factor(scaled.T @ scaled + np.diag(penalty))
        step = cho_solve(curvature, points.T @ (trust * (values - chance)) - penalty * weights)
        weights += step
        if np.abs(step).max() < _SETTLED:
            break
    return weights, curvature


def _threshold(log_odds: np.ndarray) -> np.ndarray:
    return logit(np.clip(expit(log_odds).mean(axis=0), 1e-3, 1 - 1e-3))


def _nearest(distances: np.ndarray, count: int) -> np.ndarray:
    if len(distances) <= count:
        return np.arange(len(distances))
    return np.argpartition(distances, count)[:count]
