"""A found face, and the interface of whatever finds it. Left and right are as in the picture."""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from periocular.image import Picture

NO_FACE = "no face: none was found"


@dataclass(frozen=True, eq=False)
class LandmarkScheme:
    """What a finder's landmarks mean, so that no other code needs their numbers.

    Attributes
    ----------
    regions
        The indices of `left_eye`, `right_eye`, `left_brow` and `right_brow`. An eye is the
        outline of its lids. A finder that sees irises adds `left_iris` and `right_iris`, each
        starting with its centre.
    mirror
        For each landmark, the one whose place it takes when the picture is mirrored.
    head
        Some landmarks' places on an average adult head, in millimetres: x to the right, y down
        and z towards the camera.
    dimensions
        2, or 3 if a landmark also has a depth: pixels towards the camera.
    """

    regions: Mapping[str, list[int]]
    mirror: np.ndarray
    head: Mapping[int, tuple[float, float, float]]
    dimensions: int = 2

    def from_bytes(self, stored: bytes) -> np.ndarray:
        """The landmarks that `to_bytes` stored."""
        planes = np.frombuffer(zlib.decompress(stored), "u1").reshape(4, self.dimensions, -1)
        return planes.T.copy().view("<f4")[..., 0].astype(float)

    def to_bytes(self, landmarks: np.ndarray) -> bytes:
        """In single precision. Like bytes are put side by side, since they then compress."""
        planes = np.ascontiguousarray(landmarks, "<f4")[..., None].view("u1").T
        return zlib.compress(planes.tobytes(), 1)

    def eye_centres(self, landmarks: np.ndarray) -> np.ndarray:
        """(2, 2): the x and y of the left eye, then of the right."""
        eyes = self.regions["left_eye"], self.regions["right_eye"]
        return np.array([landmarks[eye, :2].mean(axis=0) for eye in eyes])

    def head_pose(self, landmarks: np.ndarray) -> tuple[float, float]:
        """Yaw and pitch in degrees: the direction of the camera, as seen from the head.

        3D landmarks give it by the rotation that fits `head` to them best, and 2D ones by the
        scaled orthographic view that does.
        """
        points = landmarks[list(self.head)]
        points = points - points.mean(axis=0)
        view = self._rotation(points) if self.dimensions == 3 else self._head_inverse @ points
        # The cross product of the picture's two axes, which takes NumPy fifty times as long.
        (a, b, c), (d, e, f) = view.T.tolist()[:2]
        x, y, z = b * f - c * e, c * d - a * f, a * e - b * d
        return math.degrees(math.atan2(-x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))

    def stretch(self, landmarks: np.ndarray) -> float:
        """The log of how much too wide the face seems, or 0 if these landmarks cannot tell.

        People differ by about 0.07, so it is sure only between two copies of one photograph.
        """
        return 0.0

    def facing_front(self, landmarks: np.ndarray) -> np.ndarray:
        """3D landmarks, turned to face the camera, about the centre of `head`."""
        points = landmarks - landmarks[list(self.head)].mean(axis=0)
        return points @ self._rotation(points[list(self.head)]).T

    def _rotation(self, centred: np.ndarray) -> np.ndarray:
        u, _, vt = np.linalg.svd(self._head_points.T @ centred)
        return u @ vt

    @cached_property
    def _head_points(self) -> np.ndarray:
        points = np.array(list(self.head.values()), float)
        return points - points.mean(axis=0)

    @cached_property
    def _head_inverse(self) -> np.ndarray:
        return np.linalg.pinv(self._head_points)


@dataclass(frozen=True)
class Face:
    """A face as the corpus stores it.

    Attributes
    ----------
    landmarks
        (points, `scheme.dimensions`), in the picture's pixels.
    confidence, fit_error
        How sure the finder is of the face, and how unsure of its landmarks, in its own units.
    rival
        The width of the largest other face, as a share of this one's.
    """

    scheme: LandmarkScheme
    landmarks: np.ndarray
    confidence: float
    fit_error: float
    rival: float

    @property
    def eyes(self) -> np.ndarray:
        return self.scheme.eye_centres(self.landmarks)

    @property
    def box(self) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the landmarks. It may reach outside the picture."""
        points = self.landmarks[:, :2]
        left, top, right, bottom = np.r_[points.min(axis=0), points.max(axis=0)].round().tolist()
        return int(left), int(top), int(right), int(bottom)

    def to_bytes(self) -> bytes:
        return self.scheme.to_bytes(self.landmarks)


@dataclass(frozen=True)
class Location:
    """Where eye crops are cut: the (2, 2) eye centres, the landmarks, and the yaw in degrees."""

    scheme: LandmarkScheme
    eyes: np.ndarray
    landmarks: np.ndarray
    yaw: float


class FaceFinder(ABC):
    """Finds faces and places their landmarks.

    Its `id` is stored with faces, features and models. Whatever was made with one finder is never
    compared with what was made with another.
    """

    id: ClassVar[str]
    scheme: ClassVar[LandmarkScheme]

    @abstractmethod
    def prepare(self) -> None:
        """Fetch and check the model files. Called once, before any worker needs them."""

    @abstractmethod
    def find(self, picture: Picture) -> Face | None:
        """The dominant face, if there is one."""

    @abstractmethod
    def find_all(self, picture: Picture) -> list[Face]:
        """Every face. The first is the one that `find` gives."""

    @abstractmethod
    def locate(self, picture: Picture, landmarks: np.ndarray) -> Location:
        """Where to crop a face that has these landmarks, whether they are new or stored."""

    @abstractmethod
    def locate_pupils(self, picture: Picture, pupils: np.ndarray) -> Location:
        """Where to crop a face whose (2, 2) pupil positions the user has given."""
