"""Round dark things in a picture, by the steps in tone across their rims."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from periocular.alignment import scaling, transform
from periocular.image import Picture, grey

# Degrees below the horizontal. The lids hide the top of a pupil, and most of an iris's rim.
PUPIL_ARC, IRIS_ARC = (-60, 85), (-10, 45)
# Discs of these radii are looked for at each of these widths: from 1% to 30% of the picture's.
_DISC_RADII, _WIDTHS = (3.5, 4.4, 5.6), (320, 160, 80, 40, 20)


class Circle(NamedTuple):
    """`step` is how much lighter it is just outside than just inside, along most of its rim."""

    step: float
    centre: np.ndarray
    radius: float


def dark_discs(picture: Picture, near: np.ndarray | None = None) -> list[Circle]:
    """The places of any size that are darkest against their surroundings, the clearest first.

    With `near`, only those that lie around that point.
    """
    found: list[Circle] = []
    for disc in sorted(_discs_of_each_size(picture), key=lambda disc: -disc.step):
        is_near = near is None or np.hypot(*(disc.centre - near)) < 1.5 * disc.radius
        if is_near and not any(_is_same(disc, earlier) for earlier in found):
            found.append(disc)
    return found


def _discs_of_each_size(picture: Picture) -> Iterator[Circle]:
    longest = max(picture.width, picture.height)
    # In a small picture, the finest level would find only specks.
    for width in _WIDTHS[longest < 1.4 * _WIDTHS[0] :]:
        tone = log_tones(at_width(picture, width), 5, 0.6, 10)
        for radius in _DISC_RADII:
            inside = cv2.blur(tone, [2 * round(0.6 * radius) + 1] * 2)
            steps = darkest_around(tone, round(1.45 * radius)) - inside
            for _ in range(2):
                _, step, _, place = cv2.minMaxLoc(steps)
                centre = transform(np.array(place, float), scaling(longest / width))
                yield Circle(step, centre, radius * longest / width)
                cv2.circle(steps, place, round(2 * radius), (float(steps.min()),), -1)


def _is_same(first: Circle, second: Circle) -> bool:
    small, large = sorted((first.radius, second.radius))
    return large < 1.42 * small and np.hypot(*(first.centre - second.centre)) < 0.6 * large


def at_width(picture: Picture, width: int) -> np.ndarray:
    """The whole picture, with this many pixels along its longer side."""
    scale = width / max(picture.width, picture.height)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    return picture.warp(scaling(scale), size)


def is_grey(pixels: np.ndarray) -> bool:
    return np.ptp(pixels[::4, ::4], axis=2).mean() <= 6


def darkest_around(tone: np.ndarray, reach: int) -> np.ndarray:
    """For each place, the darkest tone at this distance, except above it, where a lid may lie."""
    height, width = tone.shape
    angles = np.radians([-45, 0, 45, 90, 135, 180, 225])
    padded = np.pad(tone, reach, mode="edge")
    corners = np.rint(reach * (1 + np.c_[np.cos(angles), np.sin(angles)])).astype(int)
    return np.min([padded[y : y + height, x : x + width] for x, y in corners], axis=0)


def log_tones(pixels: np.ndarray, glint: int, blur: float, floor: int) -> np.ndarray:
    """Without the lamp's reflections, which are up to `glint` pixels wide."""
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (glint, glint))
    clean = cv2.morphologyEx(grey(pixels), cv2.MORPH_OPEN, brush).astype(np.float32)
    return np.log(cv2.GaussianBlur(clean, (0, 0), blur) + floor)


def best_circle(
    tone: np.ndarray,
    centre: np.ndarray,
    radii: np.ndarray,
    arc: tuple[int, int],
    spacing: float = 1,
) -> Circle:
    """Daugman's operator: the circle near `centre` across which the tone rises most."""
    centres = places_around(centre, spacing)
    outside, inside = (tones_along(tone, centres, radii + gap, arc) for gap in (2, -2))
    steps = steady_rise(outside - inside, fewest=10)
    place, size = np.unravel_index(steps.argmax(), steps.shape)
    return Circle(float(steps.max()), centres[place], float(radii[size]))


def places_around(centre: np.ndarray, spacing: float) -> np.ndarray:
    offsets = spacing * np.arange(-2, 3)
    return centre + np.dstack(np.meshgrid(offsets, offsets)).reshape(-1, 2)


def steady_rise(rises: np.ndarray, fewest: int) -> np.ndarray:
    """The mean along each arc, which is less if under `fewest` of its points can be counted.

    The strongest quarter is left out, so that one sharp edge does not make a circle.
    """
    rises = np.sort(rises)  # What lies outside the picture is NaN, and comes last.
    counted = 3 * np.isfinite(rises).sum(axis=2, keepdims=True) // 4
    total = np.where(np.arange(rises.shape[2]) < counted, rises, 0).sum(axis=2)
    return total / np.maximum(counted[..., 0], fewest)


def tones_along(
    tone: np.ndarray, centres: np.ndarray, radii: np.ndarray, arc: tuple[int, int]
) -> np.ndarray:
    """(centres, radii, 20): the tones along this arc on both sides of each circle."""
    angles = np.radians(np.linspace(*arc, 10))
    directions = np.c_[np.r_[np.cos(angles), -np.cos(angles)], np.tile(np.sin(angles), 2)]
    points = centres[:, None, None] + radii[:, None, None] * directions
    lookup = points.reshape(len(centres), -1, 2).astype(np.float32)
    values = cv2.remap(tone, lookup, None, cv2.INTER_LINEAR, borderValue=(np.nan,))
    return values.reshape(points.shape[:3])
