"""All that a matcher or an attribute model may see of a photo: the eye region."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from periocular.alignment import BAND, EYE, EYE_WITHOUT_BROW, transform
from periocular.face import LandmarkScheme, Location
from periocular.image import Picture

Side = Literal["left", "right"]
# The person's own sides, in the order in which a picture shows them.
SIDES: tuple[Side, Side] = ("right", "left")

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


@dataclass(frozen=True)
class Eyes:
    """A 241x227 RGB crop for each of `SIDES`, or None where that eye is not used.

    The left eye is mirrored, so the nose is on the right in both. `band` is None unless both
    eyes and their brows are used.
    """

    crops: tuple[np.ndarray | None, np.ndarray | None]
    band: Band | None = None


@dataclass(frozen=True)
class Framing:
    """Which part of a photo is used.

    `eye` is the person's own left or right, or None for both.
    """

    eye: Side | None = None
    brows: bool = True


def lone_eye(picture: Picture, side: Side) -> Eyes:
    """A picture that shows nothing but this eye."""
    crop = _fill_frame(picture)
    return Eyes((crop, None) if side == "right" else (None, cv2.flip(crop, 1)))


def eyes_of(picture: Picture, location: Location, framing: Framing) -> Eyes:
    eyes = location.eyes
    frame = EYE if framing.brows else EYE_WITHOUT_BROW
    # Turning the head brings the eyes closer. Heights must not be stretched along with widths.
    squeeze = math.cos(math.radians(min(abs(location.yaw), _STEEPEST_YAW)))

    def crop_of(side: Side) -> np.ndarray | None:
        if framing.eye not in (None, side):
            return None
        matrix = frame.matrix(eyes, eyes[SIDES.index(side)])
        matrix[1] = squeeze * matrix[1] + (0, 0, (1 - squeeze) * frame.eye_height)
        crop = picture.warp(matrix, (frame.width, frame.height))
        return cv2.flip(crop, 1) if side == "left" else crop

    band = Band.of(picture, location) if framing == Framing() else None
    return Eyes((crop_of("right"), crop_of("left")), band)


def _fill_frame(picture: Picture) -> np.ndarray:
    scale = max(EYE.width / picture.width, EYE.height / picture.height)
    left = (EYE.width - 1 - scale * (picture.width - 1)) / 2
    top = (EYE.height - 1 - scale * (picture.height - 1)) / 2
    return picture.warp(np.array([[scale, 0, left], [0, scale, top]]), (EYE.width, EYE.height))
