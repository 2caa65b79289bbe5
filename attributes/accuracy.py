"""How well an attribute model does on faces that it has not seen."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

# With fewer of either class, a figure would be noise.
FEWEST_TO_SCORE = 3
_DRAWS = 1000


@dataclass(frozen=True)
class Accuracy:
    """`interval` is a 95% interval of the balanced accuracy."""

    balanced_accuracy: float
    interval: tuple[float, float]
    auc: float
    average_precision: float
    positives: int
    negatives: int


@dataclass(frozen=True)
class Difference:
    """Two models' balanced accuracies on the same faces. `difference` is the second less the first.

    `interval` is a 95% interval of the difference. Where it holds 0, neither is shown to be better.
    """

    first: float
    second: float
    difference: float
    interval: tuple[float, float]
    positives: int
    negatives: int


@dataclass(frozen=True)
class Paired:
    """Two models' scores of the same faces. `people` numbers each face's subject from 0.

    `weights` are as for `measure_accuracy`.
    """

    first: np.ndarray
    second: np.ndarray
    truth: np.ndarray
    people: np.ndarray
    weights: np.ndarray | None = None


def can_score(truth: np.ndarray) -> bool:
    return bool(min(truth.sum(), (~truth).sum()) >= FEWEST_TO_SCORE)


def measure_accuracy(
    scores: np.ndarray,
    truth: np.ndarray,
    people: np.ndarray,
    seed: int,
    weights: np.ndarray | None = None,
) -> Accuracy | None:
    """None where a class has too few faces. One person's photos are resampled together.

    `weights` says how many faces each stands for, if they were not all equally likely to be drawn.
    """
    # It takes a second to import, which the commands that only read an `Accuracy` can save.
    from sklearn.metrics import average_precision_score, roc_auc_score

    if not can_score(truth):
        return None
    weights = np.ones(len(truth)) if weights is None else weights
    right = (scores > 0) == truth
    members = np.unique(people, return_inverse=True)[1]
    cells = [truth & right, truth & ~right, ~truth & right, ~truth & ~right]
    random = np.random.default_rng(seed)
    factors = random.standard_exponential((_DRAWS, members.max() + 1))
    hit, missed, cleared, accused = _resampled(cells, weights, members, factors, random)
    value = _balanced(right, truth, weights)
    return Accuracy(
        value,
        _interval((hit / (hit + missed) + cleared / (cleared + accused)) / 2, value),
        float(roc_auc_score(truth, scores, sample_weight=weights)),
        float(average_precision_score(truth, scores, sample_weight=weights)),
        int(truth.sum()),
        int((~truth).sum()),
    )


def measure_differences(
    pairs: Mapping[str, Paired], seed: int
) -> tuple[dict[str, Difference], Difference]:
    """Each attribute's difference, and that of the means, whose counts are of all their labels.

    A draw weighs a person the same for both models and for all attributes, so what the models
    have in common cancels.
    """
    random = np.random.default_rng(seed)
    people = max(pair.people.max() for pair in pairs.values()) + 1
    factors = random.standard_exponential((_DRAWS, people))
    differences, draws = {}, []
    for name, pair in pairs.items():
        first, second = ((scores > 0) == pair.truth for scores in (pair.first, pair.second))
        weights = np.ones(len(first)) if pair.weights is None else pair.weights
        gains = []
        for side in pair.truth, ~pair.truth:
            cells = [side & second & ~first, side & first & ~second, side & (first == second)]
            won, lost, tied = _resampled(cells, weights, pair.people, factors, random)
            gains.append((won - lost) / (won + lost + tied))
        # One classifier that both runs share differs from itself on no face, seen or unseen.
        is_shared = np.allclose(pair.first, pair.second, atol=1e-4)
        draws.append(np.zeros(_DRAWS) if is_shared else np.mean(gains, axis=0))
        before, after = (_balanced(right, pair.truth, weights) for right in (first, second))
        differences[name] = _difference(before, after, draws[-1], pair.truth)
    first_mean, second_mean = np.mean([(d.first, d.second) for d in differences.values()], axis=0)
    truth = np.concatenate([pair.truth for pair in pairs.values()])
    mean = _difference(float(first_mean), float(second_mean), np.mean(draws, axis=0), truth)
    return differences, mean


def _difference(first: float, second: float, draws: np.ndarray, truth: np.ndarray) -> Difference:
    gain = second - first
    counts = int(truth.sum()), int((~truth).sum())
    return Difference(first, second, gain, _interval(draws, gain), *counts)


def _balanced(right: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    return float(sum(np.average(right, weights=weights * side) for side in (truth, ~truth))) / 2


def _resampled(
    cells: list[np.ndarray],
    weights: np.ndarray,
    people: np.ndarray,
    factors: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """(cells, draws): a Bayesian bootstrap of the number of faces in each cell.

    Half a face is added to each cell, or a flawless score on a few faces would come with an
    interval of no width.
    """
    counts = np.array([np.bincount(people, cell * weights, factors.shape[1]) for cell in cells])
    halves = random.gamma(0.5, size=(len(factors), len(cells))).T
    return counts @ factors.T + weights.mean() * halves


def _interval(draws: np.ndarray, value: float) -> tuple[float, float]:
    low, high = np.percentile(draws, (2.5, 97.5))
    return min(float(low), value), max(float(high), value)
