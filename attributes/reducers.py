"""The ways of shrinking the features before the SVM that the paper compares.

Each gives orthonormal axes, so that the SVM's cost means the same under all of them.
"""

from collections.abc import Callable

import numpy as np
from sklearn.utils.extmath import randomized_svd

from attributes.pls import Projections, fit_pls

# (data, target, weights for each fold, most components, seed)
Reducer = Callable[[np.ndarray, np.ndarray, np.ndarray, int, int], Projections]

_LDA_SHRINKAGE, _LDA_STEPS = 1.0, 40


def _pls(
    data: np.ndarray, target: np.ndarray, weights: np.ndarray, count: int, _: int
) -> Projections:
    """The features on PLS's weight vectors."""
    fitted = fit_pls(data, target, weights, count)
    return fitted.mixed(np.linalg.pinv(np.linalg.qr(fitted.rotations, mode="r"), rtol=1e-8))


def _pca(
    data: np.ndarray, _: np.ndarray, weights: np.ndarray, count: int, seed: int
) -> Projections:
    """It sees no label, so one fit serves every fold."""
    axes = randomized_svd(data, count, n_iter=3, random_state=seed)[2].T
    scores, rotations = (np.broadcast_to(x, (len(weights), *x.shape)) for x in (data @ axes, axes))
    return Projections(scores, rotations, np.zeros((len(weights), axes.shape[1])))


def _lda(data: np.ndarray, target: np.ndarray, weights: np.ndarray, *_: int) -> Projections:
    """Two classes give one direction, which with shrinkage is that of ridge regression.

    That is solved within the span of many PLS components, as conjugate gradients would.
    """
    wide = _pls(data, target, weights, _LDA_STEPS, 0)
    directions = []
    for scores, weight in zip(wide.scores, weights, strict=True):
        weighted = scores.T * (weight / weight.sum())
        system = weighted @ scores + _LDA_SHRINKAGE * np.eye(len(weighted))
        direction = np.linalg.solve(system, weighted @ target)
        directions.append(direction / (np.linalg.norm(direction) + 1e-300))
    return wide.mixed(np.array(directions)[..., None])


# Each with the numbers of components to try. `none` hands the SVM every feature.
REDUCERS: dict[str, tuple[Reducer | None, tuple[int, ...]]] = {
    "pls": (_pls, (2, 4, 8, 12, 20)),
    "pca": (_pca, (8, 32, 128)),
    "lda": (_lda, (1,)),
    "none": (None, ()),
}
