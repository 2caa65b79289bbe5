"""Where the eye is in an image that shows nothing else."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from periocular.alignment import eye_distance
from periocular.finders.mediapipe.iris import find_lone_eye, fit_eye, square_around
from periocular.finders.mediapipe.networks import IRIS, angle_of
from periocular.finders.mediapipe.scheme import eye_centre
from periocular.image import Picture
from periocular.iris_circles import find_iris

LONE_EYE_MODEL = IRIS.name
# An adult's distance between the eyes, in widths of an eye and in radii of an iris.
_EYE_WIDTHS, _IRIS_RADII = 2.44, 10.6
# A forward-looking pupil lies this many eye distances above the eye's centre.
_PUPIL_TO_CENTRE = 0.031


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
    if iris := find_iris(picture, pupil):
        place = _under(iris.centre if pupil is None else pupil, _IRIS_RADII * iris.radius)
        return place._replace(is_infrared=True)
    square = square_around(find_lone_eye(picture, nose_on_left).corners, nose_on_left)
    eye = fit_eye(picture, square if pupil is None else replace(square, centre=pupil))
    distance = _EYE_WIDTHS * max(eye_distance(eye.corners), 1)
    return EyePlace(eye.centre, distance) if pupil is None else _under(pupil, distance)


def _between(picture: Picture, nose_on_left: bool, points: np.ndarray) -> EyePlace:
    is_infrared = find_iris(picture) is not None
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
