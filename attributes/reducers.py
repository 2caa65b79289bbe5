"""The ways of shrinking the features before the SVM that the paper compares."""

from collections.abc import Callable

import numpy as np
from sklearn.utils.extmath import randomized_svd

from attributes.pls import Projections, fit_pls

# (data, target, weights for each fold, most components, seed)
Reducer = Callable[[np.ndarray, np.ndarray, np.ndarray, int, int], Projections]

_LDA_SHRINKAGE, _LDA_STEPS = 1.0, 40


def _pls(data: np.ndarray, target: np.ndarray, weights: np.ndarray, count: int, _: int) -> Projections:
    return fit_pls(data, target, weights, count)


def _pca(data: np.ndarray, _: np.ndarray, weights: np.ndarray, count: int, seed: int) -> Projections:
    """It sees no label, so one fit serves every fold."""
    axes = randomized_svd(data, count, n_iter=3, random_state=seed)[2].T
    return Projections(
        *(np.broadcast_to(part, (len(weights), *part.shape)) for part in (data @ axes, axes)),
        np.zeros((len(weights), axes.shape[1])),
    )


def _lda(data: np.ndarray, target: np.ndarray, weights: np.ndarray, *_: int) -> Projections:
    """Two classes give one direction, which with shrinkage is that of ridge regression.

    That is solved within the span of many PLS components, as conjugate gradients would.
    """
    wide = fit_pls(data, target, weights, _LDA_STEPS)
    directions = []
    for scores, rotations, weight in zip(wide.scores, wide.rotations, weights, strict=True):
        weighted = scores.T * (weight / weight.sum())
        system = weighted @ scores + _LDA_SHRINKAGE * rotations.T @ rotations
        directions.append(np.linalg.lstsq(system, weighted @ target)[0])
    mix = np.array(directions)[..., None]
    return Projections(wide.scores @ mix, wide.rotations @ mix, (wide.offsets[:, None] @ mix)[:, 0])


# Each with the numbers of components to try. `none` hands the SVM every feature.
REDUCERS: dict[str, tuple[Reducer | None, tuple[int, ...]]] = {
    "pls": (_pls, tuple(range(1, 17))),
    "pca": (_pca, (4, 8, 16, 32, 64, 128)),
    "lda": (_lda, (1,)),
    "none": (None, ()),
}
