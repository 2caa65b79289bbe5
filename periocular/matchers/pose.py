"""Higher scores for pairs whose heads are turned by different amounts."""

import numpy as np

from periocular.crops import Eyes
from periocular.descriptors.base import Descriptor
from periocular.matchers.base import Features, Matcher, Wrapper, mean_of_eyes, some_of, subset

# In CelebA, the best scores of strangers fall with the square of the gap, up to these degrees.
_WIDEST_GAP = 40
# How far they fall for `Untrained`. For a trained matcher it is one standard deviation.
UNTRAINED_ALLOWANCE = 0.05
_MOST_PHOTOS = 400


def _turn(eyes: Eyes) -> np.ndarray:
    """Matchers take the mean of both eyes, so a turn to the left is like one to the right."""
    return np.array([[np.nan if crop is None else abs(eyes.yaw)] for crop in eyes.crops])


TURN = Descriptor("turn", _turn)


class PoseAllowance(Wrapper):
    """Another matcher's score, plus what a difference in pose takes from anyone's score.

    Without it, one threshold is far stricter for a turned head than for a frontal one. A
    template's last value is the head's turn, in degrees.
    """

    def __init__(self, inner: Matcher) -> None:
        super().__init__(inner)
        self.descriptors = (*inner.descriptors, TURN)
        self.needs_training = inner.needs_training
        self.allowance_ = UNTRAINED_ALLOWANCE

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        self.inner.fit(features, subjects)
        if self.needs_training:
            rows = some_of(len(subjects), _MOST_PHOTOS)
            templates = self.inner.encode(subset(features, rows))
            scores = self.inner.compare(templates, templates)
            impostor = scores[subjects[rows, None] != subjects[rows]]
            self.allowance_ = float(impostor.std()) if len(impostor) else 0.0

    def refit(self, features: Features, subjects: np.ndarray) -> None:
        self.inner.refit(features, subjects)

    def encode(self, features: Features) -> np.ndarray:
        return np.c_[self.inner.encode(features), mean_of_eyes(features[TURN.name])]

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        gaps = np.minimum(np.abs(probes[:, -1:] - gallery[:, -1]) / _WIDEST_GAP, 1)
        return self.inner.compare(probes[:, :-1], gallery[:, :-1]) + self.allowance_ * gaps**2
