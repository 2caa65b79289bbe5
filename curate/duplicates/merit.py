"""Which copy of a photograph is the one to keep."""

import math

import numpy as np

from periocular.image import Picture
from periocular.limits import Measures

# A JPEG whose mean quantisation step is larger than this shows it.
_VISIBLE_QUANTISATION = 35


def merit(picture: Picture, measures: Measures, aligned: np.ndarray, whole: np.ndarray) -> float:
    """A score that is higher for the better of two copies. Twice the resolution is worth 1."""
    # Borders, caption bars and the corners of a tilted copy are pure black or white.
    black, white = (np.count_nonzero(pure) / whole.size for pure in (whole <= 4, whole >= 251))
    content = picture.width * picture.height * max(1 - black - white, 0.1) ** 2
    colourless = np.ptp(aligned[::16, ::16], axis=2).mean() < 2
    return (
        0.5 * math.log2(measures.eye_distance)
        + 0.25 * math.log2(content)
        + 1.5 * math.log2(measures.sharpness + 1e-3)  # An enlarged thumbnail is big, but soft.
        - 1.0 * math.log2(max(picture.quantisation / _VISIBLE_QUANTISATION, 1))
        + 0.2 * math.log2(measures.highlights + 1)
        - 0.3 * bool(colourless)
        - 4 * min(black, 0.06)  # Even the slim corners of a slight tilt.
        - 0.4 * _bar(whole)
    )


def _bar(whole: np.ndarray) -> float:
    """From 0 to 1: how plainly a row of one colour ends at an edge, as a caption's strip does."""
    rows = whole.astype(np.int16)
    is_flat = np.ptp(rows, axis=1) <= 8
    steps = (np.abs(rows[3:] - rows[:-3]) > 12).mean(axis=1)
    return float(np.max(steps * (is_flat[3:] | is_flat[:-3])))
