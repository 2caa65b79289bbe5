"""Finding labels that are probably wrong, from scores that never saw them."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

_STEPS = 200
_MOST_WRONG = 0.45
# As if this many more labels of each class were known to be right.
_BENEFIT_OF_DOUBT = 5
# Below this gap between the classes, in standard deviations, the scores can accuse nobody.
_SMALLEST_GAP = 0.4
# Until the labels show otherwise, this share of them are slips. The belief is worth so many labels.
_SLIPS, _SLIPS_WORTH = 0.02, 50
# A look costs less than a wrong label, so one is listed a little short of even odds.
_WORTH_A_LOOK = 0.4


def likely_wrong(
    scores: np.ndarray, target: np.ndarray, is_keyword: np.ndarray, least: float = _WORTH_A_LOOK
) -> np.ndarray:
    """Which labels the scores speak against. A slip must have a chance above `least`."""
    wrong = chance_wrong(scores, target, is_keyword) > 0.5
    if not is_keyword.all():
        wrong |= ~is_keyword & (_chance_of_a_slip(scores, target, is_keyword) > least)
    return wrong & (is_keyword | ((scores > 0) != target))


def _chance_of_a_slip(scores: np.ndarray, target: np.ndarray, is_keyword: np.ndarray) -> np.ndarray:
    """The truth is logistic in the score, and an unknown share of each class has the other label.

    It assumes nothing of how the scores are spread, so it holds for faces picked for being hard.
    """
    sign, group = 2.0 * target - 1, 2 * is_keyword.astype(int)
    scaled = (scores - scores.mean()) / (scores.std() + 1e-12)
    own, other = group + target, group + 1 - target

    def ways(fit: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The chance that each label is true, and that it is there because it is true or false."""
        true, flips = expit(sign * (fit[0] * scaled + fit[1])), fit[2:]
        return true, true * (1 - flips[own]), (1 - true) * flips[other]

    def cost(fit: np.ndarray) -> tuple[float, np.ndarray]:
        (true, right, wrong), flips = ways(fit), fit[2:]
        total = right + wrong
        pull = sign * (right / total - true)
        flipped = np.bincount(other, wrong / total, 4) + _SLIPS_WORTH * _SLIPS
        spared = np.bincount(own, right / total, 4) + _SLIPS_WORTH * (1 - _SLIPS)
        belief = _SLIPS_WORTH * (_SLIPS * np.log(flips) + (1 - _SLIPS) * np.log1p(-flips)).sum()
        slopes = (
            pull @ scaled - 0.02 * fit[0],
            pull.sum(),
            *(flipped / flips - spared / (1 - flips)),
        )
        return 0.01 * fit[0] ** 2 - np.log(total).sum() - belief, -np.array(slopes)

    bounds = [(0, None), (None, None), *[(1e-4, _MOST_WRONG)] * 4]
    _, right, wrong = ways(minimize(cost, [2, 0, *[_SLIPS] * 4], jac=True, bounds=bounds).x)
    return wrong / (right + wrong)


def chance_wrong(scores: np.ndarray, target: np.ndarray, doubted: np.ndarray) -> np.ndarray:
    """For each label of a fair sample, the chance that it is wrong. Only `doubted` ones can be.

    Each true class has normal scores, and an unknown share of each label belongs to the other
    class. EM finds both shares, so clean labels are left alone.
    """
    sides = [target == side for side in (0, 1)]
    wrong = np.zeros(len(scores))
    if not doubted.any():
        return wrong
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
