"""Running a face detector over a picture, at the scales and angles worth trying."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import dlib
import numpy as np

from periocular.alignment import eye_distance, transform
from periocular.image import Picture

# The detector sees faces from about 72 px wide; a face with 28 px between the eyes has about 62.
SMALLEST_BOX = 72
_FIRST_SCAN_PIXELS, _LAST_SCAN_PIXELS = 90_000, 4_000_000
_MOST_ENLARGED = 1.3
# Enlarged enough, any icon with two dots passes for a face.
_SMALLEST_PICTURE = 36
_TURNS = (40, -40, 90, -90, 180)


@dataclass(frozen=True)
class Box:
    centre: np.ndarray
    width: float
    angle: float
    confidence: float

    @classmethod
    def around(cls, eyes: np.ndarray, confidence: float) -> "Box":
        """Where the detector would put the box of a face with these eyes."""
        dx, dy = eyes[1] - eyes[0]
        centre, width = (
            eyes.mean(axis=0) + 0.5 * np.array([-dy, dx]),
            2.25 * max(eye_distance(eyes), 1),
        )
        return cls(centre, width, math.degrees(math.atan2(dy, dx)), confidence)

    def is_apart_from(self, other: "Box") -> bool:
        gap = np.linalg.norm(self.centre - other.centre)
        return bool(gap > 0.6 * max(self.width, other.width))


@cache
def face_detector() -> Any:
    return dlib.get_frontal_face_detector()


def largest_scale(picture: Picture) -> float:
    wanted = max(_MOST_ENLARGED, 200 / max(picture.width, picture.height))
    return min(wanted, math.sqrt(_LAST_SCAN_PIXELS / (picture.width * picture.height)))


def scans(picture: Picture) -> Iterator[tuple[float, float]]:
    """Each scale and angle, the likeliest and cheapest first."""
    largest = largest_scale(picture)
    first = scale = min(math.sqrt(_FIRST_SCAN_PIXELS / (picture.width * picture.height)), largest)
    side = min(picture.width, picture.height)
    if side < _SMALLEST_PICTURE or side * largest < SMALLEST_BOX / 2:
        return
    if first < largest / 1.2:
        yield first, 0
    # By now most pictures have no usable face, so a step must cost far less than the last scan.
    while (scale := 1.9 * scale) < largest / 2:
        yield scale, 0
    yield largest, 0
    # The detector's pyramid is coarse: a face between two of its steps may show at this one.
    yield first * 0.75, 0
    for angle in _TURNS:
        yield first, angle


def upright(centre: np.ndarray, scale: float, angle: float, size: tuple[int, int]) -> np.ndarray:
    matrix = cv2.getRotationMatrix2D(tuple(centre), angle, scale)
    matrix[:, 2] += (np.array(size) - 1) / 2 - centre
    return matrix


def scan(picture: Picture, scale: float, angle: float, detector: Any, weakest: float) -> list[Box]:
    width, height = picture.width * scale, picture.height * scale
    if angle % 180:
        width = height = math.hypot(width, height) * 0.85
    # The margin lets the detector's window reach a face that fills the frame.
    size = (round(width) + 24, round(height) + 24)
    matrix = upright(np.array([picture.width - 1, picture.height - 1]) / 2, scale, angle, size)
    back = cv2.invertAffineTransform(matrix)
    rectangles, confidences, _ = detector.run(picture.sketch(matrix, size), 0, weakest)
    return [
        Box(transform(np.array([r.center().x, r.center().y]), back), r.width() / scale, angle, c)
        for r, c in zip(rectangles, confidences, strict=True)
    ]


def look_again(canvas: np.ndarray, scale: float, detector: Any) -> float:
    """The detector's mean confidence in a levelled face and its mirror image."""
    small = cv2.resize(canvas, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return float(
        np.mean([max(detector.run(v, 0, -2)[1], default=-2) for v in (small, cv2.flip(small, 1))])
    )
