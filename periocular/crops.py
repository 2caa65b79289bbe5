"""All that a matcher or an attribute model may see of a photo: the eye region."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import cv2
import numpy as np

from periocular.alignment import BAND, EYE, EYE_WITHOUT_BROW, Frame, transform
from periocular.face import LandmarkScheme, Location
from periocular.frontal import frontal_crop, mend_far_eye
from periocular.image import Picture
from periocular.storage import FORMAT_VERSION

Side = Literal["left", "right"]
# The person's own sides, in the order in which a picture shows them.
SIDES: tuple[Side, Side] = ("right", "left")

# An infrared camera shows little more than the eye itself, so its crop is tighter.
CLOSE_UP = Frame(241, 227, eye_distance=1100, eye_height=143)
CLOSE_UP_IN_FORMAT_2 = Frame(241, 227, eye_distance=1000, eye_height=140)

_STEEPEST_YAW = 45


@dataclass(frozen=True)
class Band:
    """Both eyes and brows in the `BAND` frame, with the landmarks in its pixels."""

    pixels: np.ndarray
    landmarks: np.ndarray
    scheme: LandmarkScheme

    @classmethod
    def of(cls, picture: Picture, location: Location) -> "Band":
        landmarks = transform(location.landmarks[:, :2], BAND.matrix(location.eyes))
        return cls(BAND.crop(picture, location.eyes), landmarks, location.scheme)


Crops = tuple[np.ndarray | None, np.ndarray | None]


@dataclass(frozen=True)
class Eyes:
    """The eye region of one face.

    Attributes
    ----------
    crops
        A 241x227 RGB crop for each of `SIDES`, or None where that eye is not used. The left eye
        is mirrored, so the nose is on the right in both.
    band
        None unless both eyes and their brows are used.
    frame
        Where the eye lies in a crop, and at what scale.
    yaw
        The degrees by which the head is turned. It is 0 for an image of one eye.
    """

    crops: Crops
    band: Band | None = None
    frame: Frame = EYE
    yaw: float = 0
    _undo_pose: Callable[[], Crops] | None = None

    @cached_property
    def frontal(self) -> Crops:
        """Like `crops`, but as seen from the front. Without 3D landmarks they are the same."""
        return self._undo_pose() if self._undo_pose else self.crops


@dataclass(frozen=True)
class Framing:
    """Which part of a photo is used.

    Attributes
    ----------
    eye
        The person's own left or right, or None for both.
    format
        That of the matcher. In format 1, an image of one eye is taken to be centred and is scaled
        to fill the crop. In format 2, its eye is searched for at one scale.
    """

    eye: Side | None = None
    brows: bool = True
    format: int = FORMAT_VERSION

    @property
    def is_whole(self) -> bool:
        return self.eye is None and self.brows

    @property
    def frame(self) -> Frame:
        return EYE if self.brows else EYE_WITHOUT_BROW


def lone_eye(crop: np.ndarray, side: Side) -> Eyes:
    """The eye region of an image of one eye. A close-up fills the place of a whole crop."""
    return Eyes((crop, None) if side == "right" else (None, cv2.flip(crop, 1)))


def crop_around(
    picture: Picture, centre: np.ndarray, across: np.ndarray, frame: Frame
) -> np.ndarray:
    """The crop of the eye with this centre, where `across` is the vector from eye to eye."""
    return frame.crop(picture, np.array([(0, 0), across]), centre)


def eyes_of(picture: Picture, location: Location, framing: Framing) -> Eyes:
    """The eye region of the face at this location."""
    eyes, frame = location.eyes, framing.frame
    # Turning the head brings the eyes closer. Heights must not be stretched along with widths.
    squeeze = math.cos(math.radians(min(abs(location.yaw), _STEEPEST_YAW)))

    def as_seen(eye: int) -> np.ndarray:
        matrix = frame.matrix(eyes, eyes[eye])
        matrix[1] = squeeze * matrix[1] + (0, 0, (1 - squeeze) * frame.eye_height)
        return picture.warp(matrix, (frame.width, frame.height))

    def each_eye(crop: Callable[[int], np.ndarray]) -> Crops:
        right = crop(0) if framing.eye != "left" else None
        return right, cv2.flip(crop(1), 1) if framing.eye != "right" else None

    def undo_pose() -> Crops:
        right, left = each_eye(partial(frontal_crop, picture, location, frame))
        if right is None or left is None:
            return right, left
        if location.yaw > 0:
            return right, mend_far_eye(left, right, location.yaw)
        return mend_far_eye(right, left, location.yaw), left

    band = Band.of(picture, location) if framing.is_whole else None
    has_depth = location.scheme.dimensions == 3
    return Eyes(each_eye(as_seen), band, frame, location.yaw, undo_pose if has_depth else None)


def fill_frame(picture: Picture) -> np.ndarray:
    """The middle of the picture, scaled to fill an eye's crop."""
    scale = max(EYE.width / picture.width, EYE.height / picture.height)
    left = (EYE.width - 1 - scale * (picture.width - 1)) / 2
    top = (EYE.height - 1 - scale * (picture.height - 1)) / 2
    return picture.warp(np.array([[scale, 0, left], [0, scale, top]]), (EYE.width, EYE.height))
