"""How well an attribute model does on faces that it has not seen."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

# With fewer of either class, a figure would be noise.
FEWEST_TO_SCORE = 3
_DRAWS = 1000


@dataclass(frozen=True, kw_only=True)
class Rates:
    """How often "present" is right. Each interval is a 95% one.

    `precision` is the share of the faces called present that have the attribute. It is None if no
    face was called so, and in runs of curate 0.2. `positives` and `negatives` count the answers.
    """

    balanced_accuracy: float
    interval: tuple[float, float]
    positives: int
    negatives: int
    precision: float | None = None
    precision_interval: tuple[float, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Accuracy(Rates):
    """With the figures that go by the order of the scores alone."""

    auc: float
    average_precision: float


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
    """None where a class has too few faces.

    `weights` says how many faces each stands for, if they were not all equally likely to be drawn.
    """
    # It takes a second to import, which the commands that only read an `Accuracy` can save.
    from sklearn.metrics import average_precision_score, roc_auc_score

    weights = np.ones(len(truth)) if weights is None else weights
    if not (rates := measure_rates(scores, truth, people, seed, weights)):
        return None
    return Accuracy(
        auc=float(roc_auc_score(truth, scores, sample_weight=weights)),
        average_precision=float(average_precision_score(truth, scores, sample_weight=weights)),
        **vars(rates),
    )


def measure_rates(
    scores: np.ndarray, truth: np.ndarray, people: np.ndarray, seed: int, weights: np.ndarray
) -> Rates | None:
    """As `measure_accuracy`. One person's photos are resampled together."""
    if not can_score(truth):
        return None
    right = (scores > 0) == truth
    members = np.unique(people, return_inverse=True)[1]
    cells = [truth & right, truth & ~right, ~truth & right, ~truth & ~right]
    random = np.random.default_rng(seed)
    factors = random.standard_exponential((_DRAWS, members.max() + 1))
    unseen = _unseen_weights(scores, weights)
    hit, missed, cleared, accused = _resampled(cells, weights, unseen, members, factors, random)
    called = weights[scores > 0].sum()
    precision = float(weights[cells[0]].sum() / called) if called else None
    value = _balanced(right, truth, weights)
    return Rates(
        balanced_accuracy=value,
        interval=_interval((hit / (hit + missed) + cleared / (cleared + accused)) / 2, value),
        positives=int(truth.sum()),
        negatives=int((~truth).sum()),
        precision=precision,
        precision_interval=_interval(hit / (hit + accused), precision or 0) if called else None,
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
            unseen = np.full(len(cells), weights[side].mean())
            won, lost, tied = _resampled(cells, weights, unseen, pair.people, factors, random)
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


def _unseen_weights(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What one more hit, miss, correct "absent" and false alarm would weigh.

    Errors lie mostly near the threshold, where faces are drawn more often and so weigh less.
    """
    nearest_first = np.argsort(np.abs(scores), kind="stable")
    present, absent = (
        own if len(own := weights[nearest_first[side[nearest_first]]]) else weights
        for side in (scores > 0, scores <= 0)
    )
    false_alarm, miss = (own[: len(own) // 3 + 1].mean() for own in (present, absent))
    return np.array([present.mean(), miss, absent.mean(), false_alarm])


def _resampled(
    cells: list[np.ndarray],
    weights: np.ndarray,
    unseen: np.ndarray,
    people: np.ndarray,
    factors: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """(cells, draws): a Bayesian bootstrap of the number of faces in each cell.

    Half a face, of the weight `unseen`, is added to each cell, or a flawless score on a few faces
    would come with an interval of no width.
    """
    counts = np.array([np.bincount(people, cell * weights, factors.shape[1]) for cell in cells])
    halves = random.gamma(0.5, size=(len(factors), len(cells))).T
    return counts @ factors.T + unseen[:, None] * halves


def _interval(draws: np.ndarray, value: float) -> tuple[float, float]:
    low, high = np.percentile(draws, (2.5, 97.5))
    return min(float(low), value), max(float(high), value)
