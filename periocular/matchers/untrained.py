"""A matcher that needs no training, and whose scores mean the same in every workspace."""

from importlib.resources import files

import numpy as np

from periocular.descriptors.network import EMBEDDING, LATE_MAPS, MIDDLE_MAPS, NETWORK
from periocular.matchers.base import Features, Matcher, distances, mean_of_eyes
from periocular.storage import State

# Fitted to CelebA (Liu, Luo, Wang and Tang, 2015) by `benchmarks/fit_untrained.py`.
COEFFICIENTS = files(__package__) / "untrained.npz"
LAYERS = {"embedding": EMBEDDING, "late": LATE_MAPS, "middle": MIDDLE_MAPS}
_NEAREST, _STRENGTH = 3, 0.32


class Untrained(Matcher):
    """One minus the distance between the network's values, with two corrections.

    The network learnt from whole faces, so each layer's projection shrinks the directions in which
    one person's eye regions vary. And a face that lies near the common `types_` resembles many
    people, so a template's last value is taken off its scores.

    The histograms are left out: without LDA, their scores for strangers depend on the camera.
    """

    descriptors = (NETWORK,)
    types_: np.ndarray
    # The usual `remoteness` of a face, and the most that counts: a rare type is no safer.
    remoteness_: np.ndarray

    def __init__(self) -> None:
        with COEFFICIENTS.open("rb") as file, np.load(file) as stored:
            self.restore({f"{name}_": stored[name].astype(np.float32) for name in stored})

    @property
    def discounts_common_faces(self) -> bool:
        return bool(self.state())

    def restore(self, state: State) -> None:
        """A matcher of format 2 has no state, and compares the embeddings as they are."""
        self.__dict__ = dict(state)

    def encode(self, features: Features) -> np.ndarray:
        values = mean_of_eyes(features[NETWORK.name])
        if not self.discounts_common_faces:
            return values[:, EMBEDDING].copy()
        points = [projected(values[:, at], vars(self)[f"{name}_"]) for name, at in LAYERS.items()]
        usual, most = self.remoteness_
        nearness = usual - np.minimum(remoteness(points[0], self.types_), most)
        return np.column_stack([*points, _STRENGTH * nearness])

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        if not self.discounts_common_faces:
            return 1 - distances(probes, gallery)
        return 1 - distances(probes[:, :-1], gallery[:, :-1]) - probes[:, -1:] - gallery[:, -1]


def projected(values: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """All places of a layer's map share one projection of its channels."""
    return (values.reshape(-1, len(projection)) @ projection).reshape(len(values), -1)


def remoteness(points: np.ndarray, types: np.ndarray) -> np.ndarray:
    return np.sort(distances(points, types))[:, :_NEAREST].mean(axis=1)
