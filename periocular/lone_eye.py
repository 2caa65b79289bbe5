"""Where the eye is in an image that shows nothing else."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from periocular import iris_circles, iris_format_2
from periocular.alignment import eye_distance
from periocular.circles import IRIS_ARC, best_circle, dark_discs, log_tones
from periocular.finders.mediapipe.iris import Eye, find_lone_eye, fit_eye, square_around
from periocular.finders.mediapipe.networks import IRIS, Square, angle_of
from periocular.finders.mediapipe.scheme import eye_centre
from periocular.image import Picture
from periocular.storage import FORMAT_VERSION

LONE_EYE_MODEL = IRIS.name
# An adult's distance between the eyes, in widths of an eye and in radii of an iris.
_EYE_WIDTHS, _IRIS_RADII = 2.44, 10.6
# A forward-looking pupil lies this many eye distances above the eye's centre.
_PUPIL_TO_CENTRE = 0.031
# The model is started on this many dark discs, each in a square of so many radii.
_STARTS, _START_SIDE = 5, 13
# Its fit to the whole picture stands unless another's iris has a rim that is this much clearer.
_CLEARER_RIM = 0.12
# An eye that is narrower than this share of the picture is more likely a speck.
_NARROW = 0.12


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
    picture: Picture,
    nose_on_left: bool,
    given: np.ndarray | None = None,
    *,
    format: int = FORMAT_VERSION,
) -> EyePlace:
    """Find the eye, or place it by the (2, 2) points that the user has `given`.

    The iris model places the eye's corners. It learnt from visible light and misjudges an infrared
    eye, so where a dark pupil shows inside a lighter iris, those two circles decide.

    The same point twice is the pupil, and then only the eye's size is estimated. Two points inside
    the picture are the eye's corners. If one lies outside, they are the two eyes' pupils.
    `format` is that of the matcher, since an older one's templates need its own search.
    """
    find_iris = (iris_circles if format > 2 else iris_format_2).find_iris
    if given is not None and (given[0] != given[1]).any():
        place = _between(picture, nose_on_left, given)
        return place._replace(is_infrared=find_iris(picture, None) is not None)
    pupil = None if given is None else given[0]
    if iris := find_iris(picture, pupil):
        place = _under(iris.centre if pupil is None else pupil, _IRIS_RADII * iris.radius)
        return place._replace(is_infrared=True)
    square = square_around(find_lone_eye(picture, nose_on_left).corners, nose_on_left)
    eye = fit_eye(picture, square if pupil is None else replace(square, centre=pupil))
    if format > 2:
        eye = _at_any_scale(picture, nose_on_left, eye, pupil)
    distance = _EYE_WIDTHS * max(eye_distance(eye.corners), 1)
    return EyePlace(eye.centre, distance) if pupil is None else _under(pupil, distance)


def _at_any_scale(
    picture: Picture, nose_on_left: bool, first: Eye, pupil: np.ndarray | None
) -> Eye:
    """The model finds only an eye that fills its view, so it is also shown each likely iris."""
    best, clearest = first, _rim(picture, first) + _CLEARER_RIM
    for disc in dark_discs(picture, pupil)[:_STARTS]:
        eye = fit_eye(picture, Square(disc.centre, _START_SIDE * disc.radius, 0, nose_on_left))
        for _ in range(2):
            eye = fit_eye(picture, square_around(eye.corners, nose_on_left))
        if (rim := _rim(picture, eye)) > clearest:
            best, clearest = eye, rim
    return best


def _rim(picture: Picture, eye: Eye) -> float:
    """How clear a rim the picture has where the model says that the iris ends."""
    centre = eye.iris[0]
    if not picture.holds(centre):
        return 0
    scale = 10 / max(np.linalg.norm(eye.iris[1:] - centre, axis=1).mean(), 1)
    pixels = picture.warp(np.c_[scale * np.eye(2), 20 - scale * centre], (41, 41))
    tone, radii = log_tones(pixels, 3, 0.8, 20), np.array([9.0, 10, 11])
    step = best_circle(tone, np.array([20.0, 20]), radii, IRIS_ARC, 1.2).step
    return step * min(eye_distance(eye.corners) / picture.width / _NARROW, 1)


def _between(picture: Picture, nose_on_left: bool, points: np.ndarray) -> EyePlace:
    if picture_holds(picture, points).all():
        centre = eye_centre(points[::-1] if nose_on_left else points)
        return EyePlace(centre, _EYE_WIDTHS * eye_distance(points))
    place = _under(points[picture_holds(picture, points).argmax()], eye_distance(points))
    return place._replace(angle=angle_of(points))


def picture_holds(picture: Picture, points: np.ndarray) -> np.ndarray:
    """Which of these points lie inside the picture."""
    x, y = points.T
    return (x >= 0) & (y >= 0) & (x < picture.width) & (y < picture.height)


def _under(pupil: np.ndarray, distance: float) -> EyePlace:
    return EyePlace(pupil + np.array([0, _PUPIL_TO_CENTRE * distance]), distance)
