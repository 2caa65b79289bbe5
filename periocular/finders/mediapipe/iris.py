"""The iris model, which outlines one eye's lids and iris."""

from dataclasses import dataclass, replace

import numpy as np

from periocular.finders.mediapipe.networks import IRIS, Square, angle_of
from periocular.finders.mediapipe.scheme import CORNERS, eye_centre
from periocular.image import Picture

# The model expects a square this many times as wide as the eye.
_MARGIN = 2.3


@dataclass(frozen=True)
class Eye:
    """One eye's points, in the picture's pixels.

    Attributes
    ----------
    lids
        (16, 2): nine points along the lower lid from the outer corner to the inner one, then
        seven along the upper lid in the same direction.
    iris
        (5, 2): its centre, then four points of its rim.
    """

    lids: np.ndarray
    iris: np.ndarray

    @property
    def centre(self) -> np.ndarray:
        """The same point that a face's eye crops are centred on."""
        return eye_centre(self.corners)

    @property
    def corners(self) -> np.ndarray:
        """(2, 2): the outer corner, then the inner one."""
        return self.lids[CORNERS]


def fit_eye(picture: Picture, square: Square) -> Eye:
    """The model knows only eyes with the nose on their right: mirror the square for the others."""
    contours, iris = IRIS.run(IRIS.view(picture, square))
    points = np.concatenate([contours.reshape(-1, 3)[:16], iris.reshape(-1, 3)])[:, :2]
    points = square.to_picture(points.astype(float), IRIS.size)
    return Eye(points[:16], points[16:])


def square_around(corners: np.ndarray, mirrored: bool) -> Square:
    """The square for an eye with this outer and inner corner."""
    width = max(float(np.linalg.norm(corners[1] - corners[0])), 1)
    angle = angle_of(corners[::-1] if mirrored else corners)
    return Square(corners.mean(axis=0), _MARGIN * width, angle, mirrored)


def find_lone_eye(picture: Picture, nose_on_left: bool = False) -> Eye:
    """The eye in a roughly level picture of one eye, which spans a third of its width or more.

    The model has no score, so it gives an answer for any picture. `nose_on_left` is true for the
    person's own left eye. In infrared, the iris's centre is more reliable than the lids.
    """
    centre = np.array([picture.width - 1, picture.height - 1]) / 2
    eye = fit_eye(picture, Square(centre, 2 * picture.width, mirrored=nose_on_left))
    for _ in range(3):
        square = square_around(eye.corners, nose_on_left)
        # Left to itself, the model closes in on an infrared picture's iris and takes it for an eye.
        side = max(square.side, 1.5 * picture.width)
        eye = fit_eye(picture, replace(square, side=side, angle=square.angle / 2))
    return eye
