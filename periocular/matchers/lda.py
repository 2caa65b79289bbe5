"""Regularised linear discriminant analysis, for far more features than samples."""

import numpy as np


def fit_lda(
    samples: np.ndarray,
    classes: np.ndarray,
    dimensions: int,
    *,
    shrinkage: float = 2.0,
    spanning: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and a (features, at most `dimensions`) projection that whitens each class.

    `shrinkage` times the mean eigenvalue of the within-class scatter is added to its diagonal.
    Without that, LDA fits the training subjects perfectly and new ones badly.

    The projection spans the class means, so has fewer dimensions than there are classes. With few
    classes that loses much of what tells new people apart: `spanning` gives points to span instead.
    """
    from scipy import linalg, sparse  # Only training needs SciPy, which is slow to import.

    _, members, counts = np.unique(classes, return_inverse=True, return_counts=True)
    averaging = sparse.csr_array(
        ((1 / counts[members]).astype(np.float32), (members, np.arange(len(samples))))
    )
    means = averaging @ samples
    residuals = means[members]
    residuals -= samples
    residuals /= np.float32(np.sqrt(len(samples)))
    mean = (counts @ means / len(samples)).astype(np.float32)
    if spanning is None:
        between = (means - mean) * np.sqrt(counts / len(samples)).astype(np.float32)[:, None]
    else:
        between = spanning - mean
    solved = _solve_within(residuals, between, shrinkage)
    spread, axes = linalg.eigh((between @ solved).astype(np.float64), driver="evd")
    strongest = np.flatnonzero(spread > 1e-6 * spread[-1])[::-1][
        : min(dimensions, len(between) - 1)
    ]
    return mean, solved @ (axes[:, strongest] / np.sqrt(spread[strongest])).astype(np.float32)


def _solve_within(residuals: np.ndarray, between: np.ndarray, shrinkage: float) -> np.ndarray:
    """The inverse of the regularised within-class scatter, times `between.T`."""
    from scipy import linalg

    count, features = residuals.shape
    # Of the scatter and the Gram matrix, the smaller serves: both have the same spectrum.
    scatter = residuals @ residuals.T if count < features else residuals.T @ residuals
    ridge = np.float32(shrinkage * np.trace(scatter) / features or 1)
    scatter[np.diag_indices_from(scatter)] += ridge
    factor = linalg.cho_factor(scatter.T, overwrite_a=True, check_finite=False)
    if count < features:
        return (between.T - residuals.T @ linalg.cho_solve(factor, residuals @ between.T)) / ridge
    return linalg.cho_solve(factor, between.T)
