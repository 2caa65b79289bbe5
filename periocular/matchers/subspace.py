"""Matchers that compare in an LDA subspace."""

import numpy as np

from periocular.descriptors.base import Descriptor
from periocular.matchers.base import Features, Matcher, single_eyes, some_of
from periocular.matchers.distance import TYPICAL_DISTANCE, equation_7
from periocular.matchers.lda import fit_lda

_ENOUGH_PHOTOS = 1500


class Lda(Matcher):
    """The cosine between square-rooted descriptors after LDA, for the mean of a photo's eyes.

    Both eyes share one projection, so one eye can be compared with two.
    """

    needs_training = True
    dimensions = 256
    # Each axis is divided by its spread to this power, or the first few would decide every cosine.
    whitening = 0.5
    mean_: np.ndarray
    projection_: np.ndarray

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptors = (descriptor,)

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        values = features[self.descriptors[0].name]
        samples, classes = single_eyes(values, subjects)
        np.sqrt(samples, out=samples)
        self.mean_, self.projection_ = fit_lda(
            samples, classes, self.dimensions, spanning=self._spanning(values, subjects)
        )
        projected = _photo_means(values[some_of(len(values), _ENOUGH_PHOTOS)]) @ self.projection_
        self.projection_ /= (projected.std(axis=0) + np.float32(1e-6)) ** self.whitening

    def encode(self, features: Features) -> np.ndarray:
        projected = (
            _photo_means(features[self.descriptors[0].name]) - self.mean_
        ) @ self.projection_
        return projected / (np.linalg.norm(projected, axis=1, keepdims=True) + np.float32(1e-12))

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return probes @ gallery.T

    def _spanning(self, values: np.ndarray, subjects: np.ndarray) -> np.ndarray | None:
        if len(set(subjects)) > 2 * self.dimensions:
            return None
        return _photo_means(values[some_of(len(values), _ENOUGH_PHOTOS)])


class PaperLda(Lda):
    """Classical LDA, with at most one dimension fewer than subjects, scored by equation 7."""

    dimensions = 425
    whitening = 0

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        # Templates have unit length, so unrelated ones lie about the root of 2 apart.
        cosines = super().compare(probes, gallery)
        return equation_7(TYPICAL_DISTANCE * np.sqrt(np.maximum(1 - cosines, 0)))

    def _spanning(self, values: np.ndarray, subjects: np.ndarray) -> None:
        return None


def _photo_means(values: np.ndarray) -> np.ndarray:
    first, second = np.sqrt(values[:, 0]), np.sqrt(values[:, 1])
    return (
        np.where(np.isnan(first), second, first) + np.where(np.isnan(second), first, second)
    ) / 2
