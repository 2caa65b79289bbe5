"""How well an attribute model does on faces that it has not seen."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

# With fewer of either class, a figure would be noise.
FEWEST_TO_SCORE = 3


@dataclass(frozen=True)
class Accuracy:
    """`interval` is a 95% interval of the balanced accuracy."""

    balanced_accuracy: float
    interval: tuple[float, float]
    auc: float
    average_precision: float
    positives: int
    negatives: int


def measure_accuracy(
    scores: np.ndarray, truth: np.ndarray, people: np.ndarray, seed: int
) -> Accuracy | None:
    """None where a class has too few faces. One person's photos are resampled together."""
    positives, negatives = int(truth.sum()), int((~truth).sum())
    if min(positives, negatives) < FEWEST_TO_SCORE:
        return None
    right = (scores > 0) == truth
    members = np.unique(people, return_inverse=True)[1]
    cells = (truth & right, truth & ~right, ~truth & right, ~truth & ~right)
    counts = np.array([np.bincount(members, cell) for cell in cells])
    # A Bayesian bootstrap, with half a face added to each cell: a flawless score on a few faces
    # must not come with an interval of no width.
    random = np.random.default_rng(seed)
    draws = np.array([counts @ random.standard_exponential(counts.shape[1]) for _ in range(1000)])
    hit, missed, cleared, accused = (draws + random.gamma(0.5, size=draws.shape)).T
    low, high = np.percentile(hit / (hit + missed) + cleared / (cleared + accused), (2.5, 97.5)) / 2
    value = float(right[truth].mean() + right[~truth].mean()) / 2
    return Accuracy(
        value,
        (min(float(low), value), max(float(high), value)),
        float(roc_auc_score(truth, scores)),
        float(average_precision_score(truth, scores)),
        positives,
        negatives,
    )
