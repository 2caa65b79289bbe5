"""Matchers that compare descriptors as they are."""

import numpy as np

from periocular.compiled import compiled
from periocular.descriptors.builtin import KEYPOINTS
from periocular.matchers.base import EyeByEye, Features, distances, over_eyes, some_of

# Equation 7's constant suits distances of about this size. Far from it, scores would saturate.
TYPICAL_DISTANCE = 10


def equation_7(distance: np.ndarray) -> np.ndarray:
    return np.exp(-0.1 * distance)


class Euclidean(EyeByEye):
    """The first paper's score, without LDA."""

    scale_ = 1.0

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        templates = self.encode(features)[some_of(len(subjects), 200)]
        typical = np.nanmean(over_eyes(distances, templates, templates))
        self.scale_ = float(TYPICAL_DISTANCE / (typical or 1))

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return equation_7(self.scale_ * super().compare(probes, gallery))

    def compare_eye(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return distances(probes, gallery)


class ChiSquare(EyeByEye):
    """The second paper's equations 3 and 4, negated."""

    def compare_eye(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return -_chi_square(probes, gallery)


class Keypoints(EyeByEye):
    """The number of SIFT keypoints that pass Lowe's ratio test, and lie near their match."""

    has_vector_templates = False

    def compare_eye(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        stored = gallery.reshape(len(gallery), KEYPOINTS, -1)
        vectors = stored[..., 2:].reshape(-1, 128)
        scores = np.zeros((len(probes), len(gallery)), np.float32)
        for row, probe in zip(scores, probes.reshape(len(probes), KEYPOINTS, -1), strict=True):
            cosines = (probe[:, 2:] @ vectors.T).reshape(KEYPOINTS, len(gallery), KEYPOINTS)
            nearest = cosines.argmax(axis=2)
            second, best = np.sort(cosines, axis=2)[..., -2:].transpose(2, 0, 1)
            moved = stored[np.arange(len(gallery)), nearest, :2] - probe[:, None, :2]
            near = np.linalg.norm(moved, axis=2) < 40
            matched = near & (1 - best < 0.85**2 * (1 - second))
            # Each match counts by its likeness, which breaks ties between equal counts.
            row[:] = (matched * best).sum(axis=0)
        return scores


@compiled(fastmath=True, error_model="numpy")
def _chi_square(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    result = np.empty((len(first), len(second)), np.float32)
    for i in range(len(first)):
        for j in range(len(second)):
            total, x, y = np.float32(0), first[i], second[j]
            for k in range(len(x)):
                total += (x[k] - y[k]) * (x[k] - y[k]) / (x[k] + y[k] + np.float32(1e-12))
            result[i, j] = total
    return result
