"""A matcher that needs no training, and whose scores mean the same in every workspace."""

import numpy as np

from periocular.descriptors.network import EMBEDDING, NETWORK
from periocular.matchers.base import Features, Matcher, distances, mean_of_eyes


class Untrained(Matcher):
    """One minus the distance between the network's embeddings.

    The histograms are left out: without LDA, their scores for strangers depend on the camera.
    """

    descriptors = (NETWORK,)

    def encode(self, features: Features) -> np.ndarray:
        return mean_of_eyes(features[NETWORK.name][..., EMBEDDING])

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return 1 - distances(probes, gallery)
