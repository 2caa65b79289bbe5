"""Matchers that compare in an LDA subspace."""

import numpy as np

from periocular.descriptors.base import Descriptor
from periocular.matchers.base import Features, Matcher, mean_of_eyes, single_eyes, some_of
from periocular.matchers.distance import TYPICAL_DISTANCE, equation_7
from periocular.matchers.lda import fit_lda

_ENOUGH_PHOTOS = 1500


class Lda(Matcher):
    """The cosine after LDA, between the means of each photo's eyes.

    Both eyes share one projection, so one eye can be compared with two. Histograms are
    square-rooted first. `columns` picks a part of the descriptor's values.
    """

    needs_training = True
    dimensions = 256
    shrinkage = 2.0
    # Each axis is divided by its spread to this power, or the first few would decide every cosine.
    whitening = 0.5
    mean_: np.ndarray
    projection_: np.ndarray

    def __init__(self, descriptor: Descriptor, columns: slice = slice(None)) -> None:
        self.descriptors, self._columns = (descriptor,), columns

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        values = features[self.descriptors[0].name][..., self._columns]
        samples, classes = single_eyes(values, subjects)
        if not self.descriptors[0].signed:
            np.sqrt(samples, out=samples)
        photos = self._photo_means(values[some_of(len(values), _ENOUGH_PHOTOS)])
        self.mean_, self.projection_ = fit_lda(
            samples,
            classes,
            self.dimensions,
            shrinkage=self.shrinkage,
            spanning=self._to_span(photos, len(set(subjects))),
        )
        if self.whitening:
            spreads = (photos @ self.projection_).std(axis=0) + np.float32(1e-6)
            self.projection_ /= spreads**self.whitening

    def encode(self, features: Features) -> np.ndarray:
        photos = self._photo_means(features[self.descriptors[0].name][..., self._columns])
        projected = (photos - self.mean_) @ self.projection_
        return projected / (np.linalg.norm(projected, axis=1, keepdims=True) + np.float32(1e-12))

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return probes @ gallery.T

    def _to_span(self, photos: np.ndarray, subjects: int) -> np.ndarray | None:
        """The photos, if the subjects' means are too few to span what tells new people apart."""
        return photos if subjects <= 2 * self.dimensions else None

    def _photo_means(self, values: np.ndarray) -> np.ndarray:
        return mean_of_eyes(values if self.descriptors[0].signed else np.sqrt(values))


class NetworkLda(Lda):
    """For a network's values, whose axes are nearly balanced already."""

    whitening = 0.2

    def __init__(self, descriptor: Descriptor, columns: slice, shrinkage: float) -> None:
        super().__init__(descriptor, columns)
        self.shrinkage = shrinkage

    def _to_span(self, photos: np.ndarray, subjects: int) -> np.ndarray | None:
        """An embedding is small enough to keep whole, however few the photos."""
        if (width := photos.shape[1]) > self.dimensions:
            return super()._to_span(photos, subjects)
        axes = np.eye(width, dtype=np.float32)
        return photos.mean(axis=0) + np.vstack([axes, -axes])


class PaperLda(Lda):
    """Classical LDA, with at most one dimension fewer than subjects, scored by equation 7."""

    dimensions = 425
    whitening = 0

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        # Templates have unit length, so unrelated ones lie about the root of 2 apart.
        cosines = super().compare(probes, gallery)
        return equation_7(TYPICAL_DISTANCE * np.sqrt(np.maximum(1 - cosines, 0)))

    def _to_span(self, photos: np.ndarray, subjects: int) -> None:
        return None
