"""The first paper's two comparators, which learn from pairs of eyes."""

import numpy as np

from periocular.descriptors.builtin import BLOCK_LBP, BLOCK_SIDES, SMOOTHED_LBP
from periocular.matchers.base import EyeByEye, Features, distances, single_eyes

_PAIRS = 1500
_EFFECTIVE_BINS, _ROUNDS = 63, 300


def _pair_differences(samples: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Absolute differences of random pairs of one subject, and of two."""
    random = np.random.default_rng(0)
    classes = np.unique(subjects, return_inverse=True)[1]
    first = random.choice(np.flatnonzero(np.bincount(classes)[classes] > 1), _PAIRS)
    others = np.arange(len(classes))
    same = [random.choice(others[(classes == classes[i]) & (others != i)]) for i in first]
    different = [random.choice(others[classes != classes[i]]) for i in first]
    return np.abs(samples[first] - samples[same]), np.abs(samples[first] - samples[different])


class SembLbp(EyeByEye):
    """Liao et al., 2007: block LBP, its 63 commonest codes, and Gentle AdaBoost on differences."""

    needs_training = True
    keeps_its_scale = False
    codes_: np.ndarray
    chosen_: np.ndarray
    thresholds_: np.ndarray
    votes_: np.ndarray

    def __init__(self) -> None:
        super().__init__(BLOCK_LBP)

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        samples, classes = single_eyes(self.values(features), subjects)
        frequency = samples.reshape(len(samples), len(BLOCK_SIDES), -1, 256).sum(axis=(0, 2))
        self.codes_ = np.argsort(-frequency, axis=1)[:, :_EFFECTIVE_BINS]
        differences = np.concatenate(_pair_differences(self._effective(samples), classes))
        thresholds = np.quantile(differences, (0.4, 0.75), axis=0).astype(np.float32)
        below = np.hstack([differences <= row for row in thresholds]).astype(np.float32)
        stumps, self.votes_ = _boost(below, np.repeat(np.array([1, -1], np.float32), _PAIRS))
        self.chosen_, self.thresholds_ = stumps % differences.shape[1], thresholds.ravel()[stumps]

    def encode(self, features: Features) -> np.ndarray:
        values = self.values(features)
        eyes = self._effective(values.reshape(2 * len(values), -1))
        return eyes[:, self.chosen_].reshape(len(values), -1)

    def compare_eye(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return np.array([(np.abs(gallery - p) <= self.thresholds_) @ self.votes_ for p in probes])

    def _effective(self, samples: np.ndarray) -> np.ndarray:
        histograms = samples.reshape(len(samples), len(BLOCK_SIDES), -1, 256)
        common = np.take_along_axis(histograms, self.codes_[None, :, None], axis=3)
        rest = 1 - common.sum(axis=3, keepdims=True)
        return np.concatenate([common, rest], axis=3).reshape(len(samples), -1)


def _boost(below: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The column of `below` that each round picks, and what being below adds to the score."""
    weights = np.full(len(labels), 1 / len(labels), np.float32)
    stumps, votes = [], []
    for _ in range(_ROUNDS):
        mass, signed = weights @ below, (weights * labels) @ below
        signed_above = weights @ labels - signed
        low, high = signed / (mass + 1e-4), signed_above / (1 - mass + 1e-4)
        best = int(np.argmax(low * signed + high * signed_above))
        weights *= np.exp(-labels * np.where(below[:, best], low[best], high[best]))
        weights /= weights.sum()
        stumps.append(best)
        votes.append(low[best] - high[best])
    return np.array(stumps), np.array(votes, np.float32)


class Mslbp(EyeByEye):
    """Nikisins and Greitans, 2012: smoothed multiscale LBP with feature and block weights."""

    needs_training = True
    keeps_its_scale = False
    weights_: np.ndarray

    def __init__(self) -> None:
        super().__init__(SMOOTHED_LBP)

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        pairs = _pair_differences(*single_eyes(self.values(features), subjects))
        same, different = ((part**2).reshape(_PAIRS, -1, 256) for part in pairs)
        # A bin weighs less the more it varies within a subject; a block, the less it separates.
        variation = same.mean(axis=0)
        by_feature = 1 / (variation + variation.mean() + 1e-12)
        near, far = ((part * by_feature).sum(axis=2) for part in (same, different))
        gap = (far.mean(axis=0) - near.mean(axis=0)) / (far.var(axis=0) + near.var(axis=0) + 1e-12)
        self.weights_ = np.sqrt(by_feature * np.maximum(gap, 0)[:, None]).ravel()

    def encode(self, features: Features) -> np.ndarray:
        values = self.values(features)
        return (values * self.weights_).reshape(len(values), -1)

    def compare_eye(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return -distances(probes, gallery)
