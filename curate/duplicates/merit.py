"""Which copy of a photograph is the one to keep."""

import math

import numpy as np

from periocular.alignment import eye_distance
from periocular.image import Picture
from periocular.measures import Measures

# A JPEG whose mean quantisation step is larger than this shows it.
_VISIBLE_QUANTISATION = 35
# The levels that a flat line spans at most, and that its edge rises by. A page is so flat that
# even a white shirt's edge shows against it.
_STRIP, _PAGE = (8, 12), (2, 3)
# How much of its length, under the face, a photo's lower edge shows along.
_PLAIN_EDGE = 0.6
# A screenshot often shows a photo enlarged, with no more detail. This offsets nearly a doubling.
_COST_OF_A_PAGE = 1.1


def merit(
    picture: Picture, eyes: np.ndarray, measures: Measures, aligned: np.ndarray, whole: np.ndarray
) -> float:
    """A score that is higher for the better of two copies. Twice the resolution is worth 1."""
    # Borders, caption bars and the corners of a tilted copy are pure black or white.
    black, white = (np.count_nonzero(pure) / whole.size for pure in (whole <= 4, whole >= 251))
    inset = _inset(whole, eyes * len(whole) / picture.height)
    content = picture.width * picture.height * min(max(1 - black - white, 0.1) ** 2, inset)
    colourless = np.ptp(aligned[::16, ::16], axis=2).mean() < 2
    return (
        0.5 * math.log2(measures.eye_distance)
        + 0.25 * math.log2(content)
        + 1.5 * math.log2(measures.sharpness + 1e-3)  # An enlarged thumbnail is big, but soft.
        - 1.0 * math.log2(max(picture.quantisation / _VISIBLE_QUANTISATION, 1))
        + 0.2 * math.log2(measures.highlights + 1)
        - 0.3 * bool(colourless)
        - 4 * min(black, 0.06)  # Even the slim corners of a slight tilt.
        - max(0.4 * float(_bars(whole, *_STRIP).max()), _COST_OF_A_PAGE * (inset < 1))
    )


def _inset(whole: np.ndarray, eyes: np.ndarray) -> float:
    """The share of the picture that the photo takes up, if it lies on a page, as in a screenshot.

    A backdrop is flat too, but a body runs off the bottom of a photo, and ends at no straight edge.
    """
    x, y = eyes.mean(axis=0).round().clip(0, np.subtract(whole.shape[::-1], 1)).astype(int)
    reach = max(round(eye_distance(eyes)), 4)
    upright = whole[:, max(x - reach, 0) : x + reach]
    if _bars(upright[y:], *_PAGE).max(initial=0) < _PLAIN_EDGE:
        return 1
    across = whole[max(y - reach, 0) : y + reach].T
    return _run(upright, y) * _run(across, x)


def _run(rows: np.ndarray, start: int) -> float:
    """The share of the rows that lie between the flat ones nearest to `start`."""
    flat = np.r_[-1, np.flatnonzero(np.ptp(rows, axis=1) <= _PAGE[0]), len(rows)]
    return (flat[flat > start].min() - flat[flat < start].max() - 1) / len(rows)


def _bars(rows: np.ndarray, flat: int, step: int) -> np.ndarray:
    """For each row, from 0 to 1: how plainly one colour ends at an edge, as a caption's strip."""
    is_flat = np.ptp(rows, axis=1) <= flat
    steps = (np.abs(rows[3:].astype(np.int16) - rows[:-3]) > step).mean(axis=1)
    return steps * (is_flat[3:] | is_flat[:-3])
