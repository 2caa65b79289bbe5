"""Where the eye is in an image that shows nothing else."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from periocular.alignment import eye_distance, scaling, transform
from periocular.finders.mediapipe.iris import find_lone_eye, fit_eye, square_around
from periocular.finders.mediapipe.networks import IRIS, angle_of
from periocular.finders.mediapipe.scheme import eye_centre
from periocular.image import Picture, grey

LONE_EYE_MODEL = IRIS.name
# An adult's distance between the eyes, in widths of an eye and in radii of an iris.
_EYE_WIDTHS, _IRIS_RADII = 2.44, 10.6
# A forward-looking pupil lies this many eye distances above the eye's centre.
_PUPIL_TO_CENTRE = 0.031
_SEARCH_WIDTH = 160
_SMALLEST_IRIS = 20
# How much darker a pupil must be than its iris, and the iris than the white, as logarithms.
_PUPIL_STEP, _IRIS_STEP = 0.15, 0.015
# An iris is even in tone, and darker than the skin.
_IRIS_SPREAD, _IRIS_UNDER_SKIN = 0.45, 0.4
# Degrees below the horizontal. The lids hide the top of a pupil, and most of an iris's rim.
_PUPIL_ARC, _IRIS_ARC = (-50, 85), (-10, 35)


class _Circle(NamedTuple):
    """`step` is how much lighter it is just outside than just inside, along most of its rim."""

    step: float
    centre: np.ndarray
    radius: float


class EyePlace(NamedTuple):
    """`eye_distance` is the pixels that there would be between the two eyes, at `angle` radians."""

    centre: np.ndarray
    eye_distance: float
    angle: float = 0
    is_infrared: bool = False

    @property
    def across(self) -> np.ndarray:
        return self.eye_distance * np.array([np.cos(self.angle), np.sin(self.angle)])


def locate_lone_eye(
    picture: Picture, nose_on_left: bool, given: np.ndarray | None = None
) -> EyePlace:
    """Find the eye, or place it by the (2, 2) points that the user has `given`.

    The iris model places the eye's corners. It learnt from visible light and misjudges an infrared
    eye, so where a dark pupil shows inside a lighter iris, those two circles decide.

    The same point twice is the pupil, and then only the eye's size is estimated. Two points inside
    the picture are the eye's corners. If one lies outside, they are the two eyes' pupils.
    """
    if given is not None and (given[0] != given[1]).any():
        return _between(picture, nose_on_left, given)
    pupil = None if given is None else given[0]
    if iris := _infrared_iris(picture, pupil):
        place = _under(iris.centre if pupil is None else pupil, _IRIS_RADII * iris.radius)
        return place._replace(is_infrared=True)
    square = square_around(find_lone_eye(picture, nose_on_left).corners, nose_on_left)
    eye = fit_eye(picture, square if pupil is None else replace(square, centre=pupil))
    distance = _EYE_WIDTHS * max(eye_distance(eye.corners), 1)
    return EyePlace(eye.centre, distance) if pupil is None else _under(pupil, distance)


def _between(picture: Picture, nose_on_left: bool, points: np.ndarray) -> EyePlace:
    is_infrared = _infrared_iris(picture, None) is not None
    if picture_holds(picture, points).all():
        centre = eye_centre(points[::-1] if nose_on_left else points)
        return EyePlace(centre, _EYE_WIDTHS * eye_distance(points), 0, is_infrared)
    place = _under(points[picture_holds(picture, points).argmax()], eye_distance(points))
    return place._replace(angle=angle_of(points), is_infrared=is_infrared)


def picture_holds(picture: Picture, points: np.ndarray) -> np.ndarray:
    """Which of these points lie inside the picture."""
    x, y = points.T
    return (x >= 0) & (y >= 0) & (x < picture.width) & (y < picture.height)


def _under(pupil: np.ndarray, distance: float) -> EyePlace:
    return EyePlace(pupil + np.array([0, _PUPIL_TO_CENTRE * distance]), distance)


def _infrared_iris(picture: Picture, near: np.ndarray | None) -> _Circle | None:
    """The iris, if the image is grey and shows a clear pupil."""
    scale = _SEARCH_WIDTH / max(picture.width, picture.height)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    pixels = picture.warp(scaling(scale), size)
    if np.ptp(pixels[::4, ::4], axis=2).mean() > 6:
        return None
    # Opening removes the lamp's reflections.
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    clean = cv2.morphologyEx(grey(pixels), cv2.MORPH_OPEN, brush).astype(np.float32)
    tone = np.log(cv2.GaussianBlur(clean, (0, 0), 0.8) + 10)
    softer = np.log(cv2.GaussianBlur(clean, (0, 0), 1.5) + 60)
    found = []
    for centre, radius in _dark_discs(tone, None if near is None else near * scale):
        pupil = _best_circle(tone, centre, radius * np.linspace(0.75, 1.35, 7), _PUPIL_ARC, 3)
        radii = np.geomspace(max(1.6 * pupil.radius, _SMALLEST_IRIS), 6 * pupil.radius, 64)
        rim = _best_circle(softer, pupil.centre, radii, _IRIS_ARC, 1)
        # In visible light the dark disc is a whole iris, and around it lie the white and the skin.
        between = np.linspace(1.2 * pupil.radius, 0.9 * rim.radius, 8)
        darker, lighter = np.percentile(
            _tones(tone, pupil.centre[None], between, _IRIS_ARC), (15, 85)
        )
        is_even = lighter - darker < min(_IRIS_SPREAD, pupil.step + rim.step)
        is_darker = lighter < np.percentile(tone, 70) - _IRIS_UNDER_SKIN
        if pupil.step > _PUPIL_STEP and rim.step > _IRIS_STEP and is_even and is_darker:
            merit = min(pupil.step, 0.5) * min(rim.step, 0.1) * pupil.radius / np.exp(darker)
            centre = transform(pupil.centre, scaling(1 / scale))
            found.append(_Circle(merit, centre, rim.radius / scale))
    return max(found, key=lambda circle: circle.step, default=None)


def _dark_discs(tone: np.ndarray, near: np.ndarray | None) -> Iterator[tuple[np.ndarray, int]]:
    """For each of several radii, the place that is darkest against its lower half's surround."""
    height, width = tone.shape
    rows, columns = np.indices(tone.shape)
    for radius in 5, 7, 9, 12, 16, 21:
        reach = round(1.4 * radius)
        padded = np.pad(cv2.blur(tone, (3, 3)), reach, mode="edge")
        angles = np.radians([-30, 0, 45, 90, 135, 180, 210])
        corners = np.rint(reach * (1 + np.c_[np.cos(angles), np.sin(angles)])).astype(int)
        around = np.min([padded[y : y + height, x : x + width] for x, y in corners], axis=0)
        steps = around - cv2.blur(tone, (radius | 1, radius | 1))
        if near is not None:
            steps[np.hypot(columns - near[0], rows - near[1]) > radius] = -np.inf
        yield np.array(np.unravel_index(steps.argmax(), steps.shape)[::-1], float), radius


def _best_circle(
    tone: np.ndarray, centre: np.ndarray, radii: np.ndarray, arc: tuple[int, int], slack: int
) -> _Circle:
    """Daugman's operator: the circle near `centre` across which the tone rises most."""
    offsets = np.arange(-slack, slack + 1)
    centres = centre + np.dstack(np.meshgrid(offsets, offsets)).reshape(-1, 2)
    outside, inside = (_tones(tone, centres, radii + gap, arc) for gap in (2, -2))
    # The strongest quarter is left out, so that one sharp edge does not make a circle.
    steps = np.sort(outside - inside)[..., :15].mean(axis=2)
    place, size = np.unravel_index(steps.argmax(), steps.shape)
    return _Circle(float(steps.max()), centres[place], float(radii[size]))


def _tones(
    tone: np.ndarray, centres: np.ndarray, radii: np.ndarray, arc: tuple[int, int]
) -> np.ndarray:
    """(centres, radii, 20): the tones along this arc on both sides of each circle."""
    angles = np.radians(np.linspace(*arc, 10))
    directions = np.c_[np.r_[np.cos(angles), -np.cos(angles)], np.tile(np.sin(angles), 2)]
    points = centres[:, None, None] + radii[:, None, None] * directions
    lookup = points.reshape(len(centres), -1, 2).astype(np.float32)
    values = cv2.remap(tone, lookup, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(points.shape[:3])
