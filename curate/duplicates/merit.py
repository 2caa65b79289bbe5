"""Which copy of a photograph is the one to keep."""

import math

import numpy as np

from periocular.image import Picture
from periocular.limits import Measures

# A JPEG whose mean quantisation step is larger than this shows it.
_VISIBLE_QUANTISATION = 35


def merit(picture: Picture, measures: Measures, aligned: np.ndarray, whole: np.ndarray) -> float:
    """Which of two copies is better. Twice the resolution is worth 1."""
    # Borders, caption bars and the corners of a tilted copy are pure black or white.
    painted = float(((whole <= 4) | (whole >= 251)).mean())
    content = picture.width * picture.height * max(1 - painted, 0.1) ** 2
    colourless = np.ptp(aligned[::8, ::8], axis=2).mean() < 2
    return (
        0.5 * math.log2(measures.eye_distance)
        + 0.25 * math.log2(content)
        + 1.5 * math.log2(measures.sharpness + 1e-3)  # An enlarged thumbnail is big, but soft.
        - 1.0 * math.log2(max(picture.quantisation / _VISIBLE_QUANTISATION, 1))
        + 0.2 * math.log2(measures.highlights + 1)
        - 0.3 * bool(colourless)
        - 4 * min(float((whole <= 4).mean()), 0.06)  # Even the slim corners of a slight tilt.
    )
