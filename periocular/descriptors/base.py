"""The descriptor interface."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from periocular.crops import Eyes


@dataclass(frozen=True)
class Descriptor:
    """Matchers that name the same descriptor share its values."""

    name: str
    compute: Callable[[Eyes], np.ndarray]


def _each_eye(describe: Callable[[np.ndarray], np.ndarray], eyes: Eyes) -> np.ndarray:
    """(2, values), with NaN for an eye that is not there."""
    vectors = [None if crop is None else describe(crop).ravel() for crop in eyes.crops]
    present = next(vector for vector in vectors if vector is not None)
    return np.array([present * np.nan if v is None else v for v in vectors], np.float32)


def per_eye(name: str, describe: Callable[[np.ndarray], np.ndarray]) -> Descriptor:
    return Descriptor(name, partial(_each_eye, describe))
