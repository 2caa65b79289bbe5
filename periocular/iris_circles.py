"""The pupil and the iris of an infrared close-up, by the steps in tone across their rims."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from periocular.alignment import scaling, transform
from periocular.image import Picture, grey

_SEARCH_WIDTH = 160
# The radii that are tried, in pixels at that width.
_PUPIL_RADII = 4, 5, 7, 9, 12, 16
_IRIS_RADII = np.geomspace(19, 60, 48)
# Degrees below the horizontal. The lids hide the top of a pupil, and most of an iris's rim.
_PUPIL_ARC, _IRIS_ARC = (-60, 85), (-10, 45)
# Tones are logarithms. A step beyond these is no better evidence, since lashes have stronger ones.
_CLEAR_PUPIL, _CLEAR_IRIS, _CLEARLY_DARKER = 0.5, 0.25, 0.6
# In visible light the dark disc is a whole iris, and the best rim around it is weak or small.
_LEAST_MERIT, _SMALLEST_IRIS = 0.25, 22


class Circle(NamedTuple):
    """`step` is how much lighter it is just outside than just inside, along most of its rim."""

    step: float
    centre: np.ndarray
    radius: float


def find_iris(picture: Picture, near: np.ndarray | None = None) -> Circle | None:
    """The iris around its pupil's centre, if the image is grey and shows a dark pupil in it."""
    scale = _SEARCH_WIDTH / max(picture.width, picture.height)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    pixels = picture.warp(scaling(scale), size)
    if np.ptp(pixels[::4, ::4], axis=2).mean() > 6:
        return None
    tone, softer = _log_tones(pixels, 11, 0.8, 10), _log_tones(pixels, 7, 1.5, 60)
    skin, found = float(np.percentile(tone, 70)), []
    for centre, radius in _dark_discs(tone, None if near is None else near * scale):
        pupil = _best_circle(tone, centre, radius * np.linspace(0.8, 1.3, 6), _PUPIL_ARC, 2)
        radii = _IRIS_RADII[1.6 * pupil.radius < _IRIS_RADII]
        iris = _best_circle(softer, pupil.centre, radii, _IRIS_ARC, 2)
        found.append((_merit(tone, skin, pupil, iris), pupil, iris))
    merit, pupil, iris = max(found, key=lambda candidate: candidate[0])
    if merit < _LEAST_MERIT or iris.radius < _SMALLEST_IRIS:
        return None
    around = np.linspace(0.9, 1.1, 9)
    pupil = _best_circle(tone, pupil.centre, around * pupil.radius, _PUPIL_ARC, 2, spacing=0.4)
    return Circle(iris.step, transform(pupil.centre, scaling(1 / scale)), iris.radius / scale)


def _log_tones(pixels: np.ndarray, glint: int, blur: float, floor: int) -> np.ndarray:
    """Without the lamp's reflections, which are up to `glint` pixels wide."""
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (glint, glint))
    clean = cv2.morphologyEx(grey(pixels), cv2.MORPH_OPEN, brush).astype(np.float32)
    return np.log(cv2.GaussianBlur(clean, (0, 0), blur) + floor)


def _merit(tone: np.ndarray, skin: float, pupil: Circle, iris: Circle) -> float:
    """High where both rims are clear, and the ring between is even and darker than the skin."""
    between = np.linspace(1.3 * pupil.radius, 0.85 * iris.radius, 8)
    ring = _tones(tone, pupil.centre[None], between, _IRIS_ARC)
    if np.isnan(ring).all():
        return 0
    darker, lighter = np.nanpercentile(ring, (15, 85))
    signs = pupil.step, iris.step, skin - lighter
    evidence = np.clip(signs, 0, (_CLEAR_PUPIL, _CLEAR_IRIS, _CLEARLY_DARKER)).prod()
    return float(evidence * pupil.radius / (lighter - darker + 0.15))


def _dark_discs(tone: np.ndarray, near: np.ndarray | None) -> Iterator[tuple[np.ndarray, int]]:
    """For each radius, the two places that are darkest against their surroundings."""
    height, width = tone.shape
    rows, columns = np.indices(tone.shape)
    angles = np.radians([-45, 0, 45, 90, 135, 180, 225])
    for radius in _PUPIL_RADII:
        reach = round(1.4 * radius)
        padded = np.pad(cv2.blur(tone, (3, 3)), reach, mode="edge")
        corners = np.rint(reach * (1 + np.c_[np.cos(angles), np.sin(angles)])).astype(int)
        around = np.min([padded[y : y + height, x : x + width] for x, y in corners], axis=0)
        steps = around - cv2.blur(tone, (radius | 1, radius | 1))
        if near is not None:
            steps[np.hypot(columns - near[0], rows - near[1]) > radius] = -np.inf
        for _ in range(2 if near is None else 1):
            row, column = np.unravel_index(steps.argmax(), steps.shape)
            yield np.array([column, row], float), radius
            steps[np.hypot(columns - column, rows - row) < 2 * radius] = -np.inf


def _best_circle(
    tone: np.ndarray,
    centre: np.ndarray,
    radii: np.ndarray,
    arc: tuple[int, int],
    slack: int,
    spacing: float = 1,
) -> Circle:
    """Daugman's operator: the circle near `centre` across which the tone rises most."""
    offsets = spacing * np.arange(-slack, slack + 1)
    centres = centre + np.dstack(np.meshgrid(offsets, offsets)).reshape(-1, 2)
    outside, inside = (_tones(tone, centres, radii + gap, arc) for gap in (2, -2))
    rises = np.sort(outside - inside)  # What lies outside the picture is NaN, and comes last.
    # The strongest quarter is left out, so that one sharp edge does not make a circle.
    counted = 3 * np.isfinite(rises).sum(axis=2, keepdims=True) // 4
    total = np.where(np.arange(rises.shape[2]) < counted, rises, 0).sum(axis=2)
    steps = total / np.maximum(counted[..., 0], rises.shape[2] // 2)
    place, size = np.unravel_index(steps.argmax(), steps.shape)
    return Circle(float(steps.max()), centres[place], float(radii[size]))


def _tones(
    tone: np.ndarray, centres: np.ndarray, radii: np.ndarray, arc: tuple[int, int]
) -> np.ndarray:
    """(centres, radii, 20): the tones along this arc on both sides of each circle."""
    angles = np.radians(np.linspace(*arc, 10))
    directions = np.c_[np.r_[np.cos(angles), -np.cos(angles)], np.tile(np.sin(angles), 2)]
    points = centres[:, None, None] + radii[:, None, None] * directions
    lookup = points.reshape(len(centres), -1, 2).astype(np.float32)
    values = cv2.remap(tone, lookup, None, cv2.INTER_LINEAR, borderValue=(np.nan,))
    return values.reshape(points.shape[:3])
