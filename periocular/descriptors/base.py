"""The descriptor interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from periocular.crops import Eyes


@dataclass(frozen=True)
class Descriptor:
    """A function from a face's eye region to numbers.

    Attributes
    ----------
    name
        Matchers that name the same descriptor share its values.
    compute
        Takes `Eyes` and returns (2, values), a row for each eye, or (values,) for both together.
        What a photo lacks is NaN. It runs in worker processes, so it must be picklable.
    version
        Raise it when the values change. A matcher that was trained on another version is refused.
    signed
        Whether values can be negative. Those that cannot are treated as histograms.
    batched
        If true, `compute` takes a list of `Eyes` and returns their values stacked.
    prepare
        Fetches any model files. It is called once, before the workers start.
    """

    name: str
    compute: Callable[[Any], np.ndarray]
    version: int = 1
    signed: bool = False
    batched: bool = False
    prepare: Callable[[], object] | None = None

    def describe(self, faces: Sequence[Eyes]) -> np.ndarray:
        """The values of each face, stacked."""
        values = self.compute(faces) if self.batched else [self.compute(eyes) for eyes in faces]
        return np.asarray(values, np.float32)


def per_eye(
    name: str, describe: Callable[[np.ndarray], np.ndarray], frontal: bool = False, **options: Any
) -> Descriptor:
    """A descriptor that applies `describe` to the RGB crop of each eye.

    With `frontal`, the head's pose is undone first. `options` are those of `Descriptor`.
    """
    full_name = f"frontal-{name}" if frontal else name
    return Descriptor(full_name, partial(_each_eye, describe, frontal), **options)


def _each_eye(
    describe: Callable[[np.ndarray], np.ndarray], frontal: bool, eyes: Eyes
) -> np.ndarray:
    crops = eyes.frontal if frontal else eyes.crops
    vectors = [None if crop is None else describe(crop).ravel() for crop in crops]
    present = next(vector for vector in vectors if vector is not None)
    return np.array([present * np.nan if v is None else v for v in vectors], np.float32)
