"""Crops in which the eyes lie at fixed places. Left and right are as seen in the picture."""

import math
from dataclasses import dataclass

import numpy as np

from periocular.image import Picture


def eye_distance(eyes: np.ndarray) -> float:
    return math.dist(*eyes.tolist())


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
        return np.column_stack([turn, ((self.width - 1) / 2, self.eye_height) - turn @ origin])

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
