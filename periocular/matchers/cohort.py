"""Lower scores for faces that resemble many people."""

import numpy as np

from periocular.matchers.base import Features, Wrapper, some_of, subset

_COHORT, _NEAREST, _MOST_PHOTOS = 256, 20, 800
# The share of each side's likeness to the cohort that is taken off a score. Chosen on CelebA.
_STRENGTH = 0.5
# With this many subjects it is half as much, since a few do not show what is common.
_SUBJECTS_TO_LEARN = 30


class CohortNormalised(Wrapper):
    """Another matcher's score, less both photos' scores with their nearest in a cohort.

    The cohort is made up. Each member is a random blend of all the training templates, with their
    mean and covariance, so that no person's template is kept. A template's last value is what it
    takes off a score.
    """

    needs_training = True
    cohort_: np.ndarray
    strength_: float

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        self.inner.fit(features, subjects)
        people = len(set(subjects))
        self.strength_ = _STRENGTH * people**3 / (people**3 + _SUBJECTS_TO_LEARN**3)
        self._make_cohort(features, len(subjects))

    def refit(self, features: Features, subjects: np.ndarray) -> None:
        self.inner.refit(features, subjects)
        self._make_cohort(features, len(subjects))

    def encode(self, features: Features) -> np.ndarray:
        templates = self.inner.encode(features)
        nearest = np.sort(self.inner.compare(templates, self.cohort_))[:, -_NEAREST:]
        return np.c_[templates, np.float32(self.strength_) * nearest.mean(axis=1)]

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        scores = self.inner.compare(probes[:, :-1], gallery[:, :-1])
        return scores - probes[:, -1:] - gallery[:, -1]

    def _make_cohort(self, features: Features, photos: int) -> None:
        templates = self.inner.encode(subset(features, some_of(photos, _MOST_PHOTOS)))
        mean = templates.mean(axis=0)
        blends = np.random.default_rng(0).standard_normal((_COHORT, len(templates)), np.float32)
        self.cohort_ = mean + blends @ (templates - mean) / np.float32(np.sqrt(len(templates)))
