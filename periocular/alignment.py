"""Crops in which the eyes lie at fixed places. Left and right are as seen in the picture."""

from dataclasses import dataclass

import numpy as np

from periocular.reading import Picture

LEFT_EYE, RIGHT_EYE = slice(36, 42), slice(42, 48)
# Where each of the 68 landmarks goes when a face is mirrored.
MIRRORED = np.r_[
    16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40,
    54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1,
]  # fmt: skip


def eye_centres(landmarks: np.ndarray) -> np.ndarray:
    """(2, 2): the x and y of the left eye, then of the right."""
    return np.array([landmarks[LEFT_EYE].mean(axis=0), landmarks[RIGHT_EYE].mean(axis=0)])


def eye_distance(eyes: np.ndarray) -> float:
    return float(np.linalg.norm(eyes[1] - eyes[0]))


def scaling(scale: float) -> np.ndarray:
    return np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2]])


def transform(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:, :2].T + matrix[:, 2]


@dataclass(frozen=True)
class Frame:
    """A crop's size, the distance between the eyes in it, and their height, all in pixels."""

    width: int
    height: int
    eye_distance: float
    eye_height: float

    def matrix(self, eyes: np.ndarray, centre: np.ndarray | None = None) -> np.ndarray:
        """The similarity from picture to crop, centred between the eyes or on `centre`."""
        dx, dy = eyes[1] - eyes[0]
        turn = np.array([[dx, dy], [-dy, dx]]) * self.eye_distance / (dx * dx + dy * dy)
        origin = eyes.mean(axis=0) if centre is None else centre
        return np.c_[turn, ((self.width - 1) / 2, self.eye_height) - turn @ origin]

    def crop(
        self, picture: Picture, eyes: np.ndarray, centre: np.ndarray | None = None
    ) -> np.ndarray:
        return picture.warp(self.matrix(eyes, centre), (self.width, self.height))


# For people to look at and for finding copies. No model sees it.
FACE = Frame(256, 256, eye_distance=80, eye_height=100)
# One eye, from the brow to the upper cheek, at the first paper's size.
EYE = Frame(241, 227, eye_distance=241, eye_height=136)
EYE_WITHOUT_BROW = Frame(241, 227, eye_distance=420, eye_height=62)
# Both eyes and brows, for the attributes.
BAND = Frame(192, 96, eye_distance=96, eye_height=54)
