"""Partial least squares for one response, fitted on many weightings of the data at once."""

from dataclasses import dataclass

import numpy as np

from attributes.products import on_all_cores


@dataclass(frozen=True)
class Projections:
    """One linear projection for each weighting: `scores[f] = data @ rotations[f] - offsets[f]`.

    `scores` is (weightings, samples, components), and covers samples of zero weight too: those
    are a fold's held-out samples.
    """

    scores: np.ndarray
    rotations: np.ndarray
    offsets: np.ndarray

    def mixed(self, mix: np.ndarray) -> "Projections":
        """New components, as (weightings, old, new) combinations of these."""
        offsets = (self.offsets[:, None] @ mix)[:, 0]
        return Projections(self.scores @ mix, self.rotations @ mix, offsets)


def fit_pls(data: np.ndarray, target: np.ndarray, weights: np.ndarray, count: int) -> Projections:
    """NIPALS' scores, without deflating `data` (Dayal and MacGregor, 1997).

    `data` is (samples, features) and `weights` is (weightings, samples). Only the response is
    deflated, so all the folds of a cross-validation share two matrix products a component.
    """
    weights = weights / weights.sum(axis=1, keepdims=True)
    folds = len(weights)
    scores = np.zeros((folds, count, len(data)))
    rotations = np.zeros((folds, count, data.shape[1]))
    offsets, variances = np.zeros((folds, count)), np.ones((folds, count))
    residual = target - (weights @ target)[:, None]
    for index in range(count):
        # The weighted residual sums to zero, which centres `data` for free.
        direction = on_all_cores(weights * residual, data)
        direction /= np.linalg.norm(direction, axis=1, keepdims=True) + 1e-300
        score = on_all_cores(direction, data.T)
        offset = (weights * score).sum(axis=1)
        score -= offset[:, None]
        overlap = (scores[:, :index] @ (weights * score)[..., None])[..., 0] / variances[:, :index]
        score -= (overlap[:, None] @ scores[:, :index])[:, 0]
        direction -= (overlap[:, None] @ rotations[:, :index])[:, 0]
        offset -= (overlap * offsets[:, :index]).sum(axis=1)
        variance = (weights * score**2).sum(axis=1)
        # Once the data's rank is used up, what is left is rounding error.
        live = variance > (1e-9 * variances[:, 0] if index else 0)
        scores[live, index], rotations[live, index] = score[live], direction[live]
        offsets[live, index], variances[live, index] = offset[live], variance[live]
        slope = (weights * residual * scores[:, index]).sum(axis=1) / variances[:, index]
        residual = residual - slope[:, None] * scores[:, index]
    return Projections(scores.swapaxes(1, 2), rotations.swapaxes(1, 2), offsets)
