"""What several recipes share. Stored models depend on these values, so they must not change."""

from functools import cache

import cv2
import numpy as np

from periocular.alignment import BAND
from periocular.crops import Band


def sides(band: Band) -> list[tuple[np.ndarray, np.ndarray]]:
    """The pixels and landmarks as they are, and mirrored: each has one of the eyes on its left."""
    flipped = band.landmarks[band.scheme.mirror] * (-1, 1) + (BAND.width - 1, 0)
    return [(band.pixels, band.landmarks), (np.ascontiguousarray(band.pixels[:, ::-1]), flipped)]


def shrunk(image: np.ndarray, factor: int) -> np.ndarray:
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def relative_colour(crop: np.ndarray) -> list[np.ndarray]:
    """Tone and two opponent colours against the skin around, so the light's colour cancels."""
    red, green, blue = cv2.split(np.log(crop.astype(np.float32) + 12))
    tone, *chroma = (
        c - np.median(c) for c in ((red + green + blue) / 3, red - green, green - blue)
    )
    return [tone / (tone.std() + 0.05), *chroma]


def colour_histograms(lab: np.ndarray) -> np.ndarray:
    """6x6x6 bins over the colours of skin, for the upper and the lower half."""
    steps = np.clip((lab.astype(int) - (0, 124, 122)) // (43, 6, 7), 0, 5)
    halves = (steps[..., 0] * 36 + steps[..., 1] * 6 + steps[..., 2]).reshape(2, -1)
    return np.array([np.bincount(half, minlength=216) / len(half) for half in halves])


@cache
def random_filters(count: int) -> np.ndarray:
    """(count, 25): smooth 5x5 filters of zero mean and unit length, the same on every call."""
    # RandomState, since its stream is frozen and Generator's is not.
    noise = np.random.RandomState(0).normal(size=(count, 5, 5))
    filters = np.array([cv2.GaussianBlur(patch, (0, 0), 0.8).ravel() for patch in noise])
    filters -= filters.mean(axis=1, keepdims=True)
    filters /= np.linalg.norm(filters, axis=1, keepdims=True)
    return filters.astype(np.float32)
