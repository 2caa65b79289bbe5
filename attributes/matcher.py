"""Matching by attributes alone."""

from functools import partial

import numpy as np

from attributes.models import AttributeModels
from periocular.crops import Eyes
from periocular.descriptors.base import Descriptor
from periocular.matchers.base import Features, Matcher

_NAME = "attributes"


def equation_10(probe: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """`exp(-0.25 d) + n / N`: n of the N scores agree in sign, and differ by d in all."""
    agree = probe * gallery >= 0
    ones = np.ones(len(probe), np.float32)
    return np.exp(-0.25 * (np.abs(probe - gallery) * agree) @ ones) + agree @ ones / len(probe)


class AttributeMatcher(Matcher):
    def __init__(self, models: AttributeModels) -> None:
        self.descriptors = (Descriptor(_NAME, partial(_scores, models)),)

    def encode(self, features: Features) -> np.ndarray:
        return features[_NAME]

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        gallery = np.ascontiguousarray(gallery)
        return np.array([equation_10(probe, gallery) for probe in probes])


def _scores(models: AttributeModels, eyes: Eyes) -> np.ndarray:
    if eyes.band is None:
        return np.full(len(models.names), np.nan, np.float32)
    return models.scores(models.recipe(eyes.band)).astype(np.float32)
