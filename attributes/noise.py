"""Finding labels that are probably wrong, from scores that never saw them."""

import numpy as np
from scipy.special import expit, logit

_STEPS = 200
_MOST_WRONG = 0.45
# As if this many more labels of each class were known to be right.
_BENEFIT_OF_DOUBT = 5
# Below this gap between the classes, in standard deviations, the scores can accuse nobody.
_SMALLEST_GAP = 0.4


def chance_wrong(scores: np.ndarray, target: np.ndarray, doubted: np.ndarray) -> np.ndarray:
    """For each label, the chance that it is wrong. Only `doubted` ones can be.

    Each true class has normal scores, and an unknown share of each label belongs to the other
    class. EM finds both shares, so clean labels are left alone.
    """
    sides = [target == side for side in (0, 1)]
    wrong = np.zeros(len(scores))
    if scores[sides[1]].mean() - scores[sides[0]].mean() <= _SMALLEST_GAP * scores.std():
        return wrong
    wrong[doubted] = 0.1
    for _ in range(_STEPS):
        present = np.where(sides[1], 1 - wrong, wrong)
        # Each class is placed by its own labels, or the larger one's tail would drag the smaller.
        low, high = (np.average(scores[side], weights=1 - wrong[side]) for side in sides)
        spread = np.mean(present * (scores - high) ** 2 + (1 - present) * (scores - low) ** 2)
        evidence = (high - low) * (scores - (high + low) / 2) / (spread + 1e-12)
        for side, against in zip(sides, (evidence, -evidence), strict=True):
            rows = side & doubted
            share = min(wrong[rows].sum() / (rows.sum() + _BENEFIT_OF_DOUBT), _MOST_WRONG)
            wrong[rows] = expit(against[rows] + logit(max(share, 1e-4)))
    return wrong
