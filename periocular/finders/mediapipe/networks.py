"""Running the four networks, each of which looks at one small square of a picture."""

import math
import threading
from dataclasses import dataclass

import cv2
import numpy as np

from data_manifests.model_files import locate_model
from periocular.alignment import transform
from periocular.image import Picture
from periocular.litert import Runner


@dataclass(frozen=True)
class Square:
    """A part of a picture. `angle` is that of its top edge, in radians, clockwise."""

    centre: np.ndarray
    side: float
    angle: float = 0
    mirrored: bool = False

    def matrix(self, size: int) -> np.ndarray:
        """From the picture to this square, shown upright at `size` pixels."""
        cos, sin = math.cos(self.angle) * size / self.side, math.sin(self.angle) * size / self.side
        flip, middle, (x, y) = -1 if self.mirrored else 1, (size - 1) / 2, self.centre.tolist()
        rows = (flip * cos, flip * sin), (-sin, cos)
        return np.array([(a, b, middle - (a * x + b * y)) for a, b in rows])

    def to_picture(self, points: np.ndarray, size: int) -> np.ndarray:
        """A network's x and y in the picture's pixels. Networks count from a pixel's corner."""
        return transform(points - 0.5, cv2.invertAffineTransform(self.matrix(size)))

    def overlaps(self, other: "Square", share: float = 0.45) -> bool:
        """Whether two faces' boxes lie too close to be different faces."""
        return math.dist(self.centre, other.centre) < share * max(self.side, other.side)

    def resembles(self, other: "Square") -> bool:
        """Whether a network would see much the same in both."""
        return (
            math.dist(self.centre, other.centre) < 0.1 * self.side
            and abs(self.side - other.side) < 0.15 * self.side
            and abs(math.remainder(self.angle - other.angle, math.tau)) < 0.2
        )


def angle_of(line: np.ndarray) -> float:
    """The angle of the line from one point to another."""
    start, end = line.tolist()
    return math.atan2(end[1] - start[1], end[0] - start[0])


class Network(threading.local):
    """A network that is loaded on first use. Each thread has its own, since it holds buffers."""

    def __init__(self, name: str, size: int, darkest: float) -> None:
        """It takes `size` by `size` RGB pixels, with values from `darkest` to 1."""
        self.name, self.size, self._darkest = name, size, darkest
        self._runner: Runner | None = None

    def view(self, picture: Picture, square: Square, black: bool = False) -> np.ndarray:
        return picture.view(square.matrix(self.size), (self.size, self.size), black)

    def run(self, pixels: np.ndarray) -> list[np.ndarray]:
        self._runner = self._runner or Runner(locate_model(self.name).read_bytes())
        values = pixels.astype(np.float32)
        values *= (1 - self._darkest) / 255
        if self._darkest:
            values += self._darkest
        return [output.ravel() for output in self._runner(values)]


NEAR_DETECTOR = Network("near_detector", 128, darkest=-1)
FAR_DETECTOR = Network("far_detector", 192, darkest=-1)
MESH = Network("mesh", 192, darkest=0)
IRIS = Network("iris", 64, darkest=0)
