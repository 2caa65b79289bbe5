"""A linear SVM for few dimensions, quick enough to be fitted hundreds of times in a search."""

import numpy as np

_MOST_STEPS = 30


def fit_svm(
    values: np.ndarray, target: np.ndarray, weight: np.ndarray, cost: float
) -> tuple[np.ndarray, float]:
    """The weights and bias that minimise the squared hinge loss, as `LinearSVC` does.

    Once it is known which samples lie inside the margin, that is ridge regression on them. So
    Newton's method alternates the two (Keerthi and DeCoste, 2005), and ends in a few steps.
    """
    design, sign = np.c_[values, np.ones(len(values))], 2.0 * target - 1
    penalty = np.diag(np.append(np.ones(values.shape[1]), 1e-9)) / (2 * cost)
    inside = np.ones(len(values), bool)
    for _ in range(_MOST_STEPS):
        weighted = design.T * (weight * inside)
        solution = np.linalg.solve(weighted @ design + penalty, weighted @ sign)
        before, inside = inside, sign * (design @ solution) < 1
        if (before == inside).all() or not inside.any():
            break
    return solution[:-1], float(solution[-1])
