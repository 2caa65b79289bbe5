"""The search for the iris that made the templates of format 2. It must not change.

It finds only an iris that is dark, and a quarter to three quarters as wide as the picture.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from periocular.alignment import scaling, transform
from periocular.circles import (
    IRIS_ARC,
    PUPIL_ARC,
    Circle,
    at_width,
    best_circle,
    darkest_around,
    is_grey,
    log_tones,
    tones_along,
)
from periocular.image import Picture

_SEARCH_WIDTH = 160
# The radii that are tried, in pixels at that width.
_PUPIL_RADII = 4, 5, 7, 9, 12, 16
_IRIS_RADII = np.geomspace(19, 60, 48)
_CLEAR_PUPIL, _CLEAR_IRIS, _CLEARLY_DARKER = 0.5, 0.25, 0.6
_LEAST_MERIT, _SMALLEST_IRIS = 0.25, 22


def find_iris(picture: Picture, near: np.ndarray | None = None) -> Circle | None:
    """The iris around its pupil's centre, if the image is grey and shows a dark pupil in it."""
    scale = _SEARCH_WIDTH / max(picture.width, picture.height)
    pixels = at_width(picture, _SEARCH_WIDTH)
    if not is_grey(pixels):
        return None
    tone, softer = log_tones(pixels, 11, 0.8, 10), log_tones(pixels, 7, 1.5, 60)
    skin, found = float(np.percentile(tone, 70)), []
    for centre, radius in _dark_discs(tone, None if near is None else near * scale):
        pupil = best_circle(tone, centre, radius * np.linspace(0.8, 1.3, 6), PUPIL_ARC)
        radii = _IRIS_RADII[1.6 * pupil.radius < _IRIS_RADII]
        iris = best_circle(softer, pupil.centre, radii, IRIS_ARC)
        found.append((_merit(tone, skin, pupil, iris), pupil, iris))
    merit, pupil, iris = max(found, key=lambda candidate: candidate[0])
    if merit < _LEAST_MERIT or iris.radius < _SMALLEST_IRIS:
        return None
    around = np.linspace(0.9, 1.1, 9)
    pupil = best_circle(tone, pupil.centre, around * pupil.radius, PUPIL_ARC, spacing=0.4)
    return Circle(iris.step, transform(pupil.centre, scaling(1 / scale)), iris.radius / scale)


def _merit(tone: np.ndarray, skin: float, pupil: Circle, iris: Circle) -> float:
    """High where both rims are clear, and the ring between is even and darker than the skin."""
    between = np.linspace(1.3 * pupil.radius, 0.85 * iris.radius, 8)
    ring = tones_along(tone, pupil.centre[None], between, IRIS_ARC)
    if np.isnan(ring).all():
        return 0
    darker, lighter = np.nanpercentile(ring, (15, 85))
    signs = pupil.step, iris.step, skin - lighter
    evidence = np.clip(signs, 0, (_CLEAR_PUPIL, _CLEAR_IRIS, _CLEARLY_DARKER)).prod()
    return float(evidence * pupil.radius / (lighter - darker + 0.15))


def _dark_discs(tone: np.ndarray, near: np.ndarray | None) -> Iterator[tuple[np.ndarray, int]]:
    """For each radius, the two places that are darkest against their surroundings."""
    rows, columns = np.indices(tone.shape)
    for radius in _PUPIL_RADII:
        around = darkest_around(cv2.blur(tone, (3, 3)), round(1.4 * radius))
        steps = around - cv2.blur(tone, (radius | 1, radius | 1))
        if near is not None:
            steps[np.hypot(columns - near[0], rows - near[1]) > radius] = -np.inf
        for _ in range(2 if near is None else 1):
            row, column = np.unravel_index(steps.argmax(), steps.shape)
            yield np.array([column, row], float), radius
            steps[np.hypot(columns - column, rows - row) < 2 * radius] = -np.inf
