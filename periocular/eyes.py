"""All that a matcher or an attribute model may see of a photo: the eye region."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from periocular.alignment import BAND, EYE, EYE_WITHOUT_BROW, Frame, eye_centres, transform
from periocular.detection import find_face
from periocular.landmarks import CANVAS, box_fitting, fit_landmarks, steadied
from periocular.masks import YAW_GAIN, Mask, find_masked_face, mask_of
from periocular.quality import head_pose
from periocular.reading import Picture, UnreadableImageError
from periocular.scanning import Box

Side = Literal["left", "right"]
# The person's own sides, in the order in which a picture shows them.
SIDES: tuple[Side, Side] = ("right", "left")

# The middle of the lids' landmarks lies this many eye distances below the pupil.
_PUPIL_TO_CENTRE = 0.04
_STEEPEST_YAW = 45


@dataclass(frozen=True)
class Band:
    """Both eyes and brows in the `BAND` frame, with the landmarks in its pixels."""

    pixels: np.ndarray
    landmarks: np.ndarray

    @classmethod
    def of(cls, picture: Picture, eyes: np.ndarray, landmarks: np.ndarray) -> "Band":
        return cls(BAND.crop(picture, eyes), transform(landmarks, BAND.matrix(eyes)))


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


@dataclass(frozen=True)
class Location:
    """The (2, 2) eye centres and the (68, 2) landmarks, in the picture's pixels."""

    eyes: np.ndarray
    landmarks: np.ndarray
    mask: Mask | None


def locate(picture: Picture, pupils: np.ndarray | None = None) -> Location | None:
    """Where the face is, if there is one. `pupils`, in the order of `SIDES`, replace detection."""
    if pupils is None:
        return _detect(picture)
    if (pupils < 0).any() or (pupils >= (picture.width, picture.height)).any():
        raise UnreadableImageError("bad eye positions: they lie outside the picture")
    dx, dy = pupils[1] - pupils[0]
    eyes = pupils + _PUPIL_TO_CENTRE * np.array([-dy, dx])
    return Location(
        eyes, fit_landmarks(picture, Box.around(eyes, 0)).landmarks, mask_of(picture, eyes)
    )


def lone_eye(picture: Picture, side: Side) -> Eyes:
    """A picture that shows nothing but this eye."""
    crop = _fill_frame(picture)
    return Eyes((crop, None) if side == "right" else (None, cv2.flip(crop, 1)))


def eyes_of(picture: Picture, location: Location, framing: Framing) -> Eyes:
    eyes, landmarks = location.eyes, location.landmarks
    frame = EYE if framing.brows else EYE_WITHOUT_BROW
    # Turning the head brings the eyes closer. Heights must not be stretched along with widths.
    yaw = abs(head_pose(landmarks)[0]) * (YAW_GAIN if location.mask else 1)
    squeeze = math.cos(math.radians(min(yaw, _STEEPEST_YAW)))

    def unmasked(crop: np.ndarray, frame: Frame) -> np.ndarray:
        mask = location.mask
        return mask.paint_over(crop, frame.eye_height, frame.eye_distance) if mask else crop

    def crop_of(side: Side) -> np.ndarray | None:
        if framing.eye not in (None, side):
            return None
        matrix = frame.matrix(eyes, eyes[SIDES.index(side)])
        matrix[1] = squeeze * matrix[1] + (0, 0, (1 - squeeze) * frame.eye_height)
        crop = unmasked(picture.warp(matrix, (frame.width, frame.height)), frame)
        return cv2.flip(crop, 1) if side == "left" else crop

    band = None
    if framing == Framing():
        whole = Band.of(picture, eyes, landmarks)
        band = Band(unmasked(whole.pixels, BAND), whole.landmarks)
    return Eyes((crop_of("right"), crop_of("left")), band)


def _detect(picture: Picture) -> Location | None:
    face = find_face(picture)
    mask = mask_of(picture, face.eyes) if face else None
    if (not face or face.is_doubtful or mask) and (
        landmarks := find_masked_face(picture)
    ) is not None:
        found = Location(
            eye_centres(landmarks), landmarks, mask_of(picture, eye_centres(landmarks))
        )
        # Without a mask, a doubtful whole face is still the better guide.
        if found.mask or not face:
            return found
    if not face:
        return None
    landmarks = steadied(box_fitting(face.landmarks), lambda matrix: picture.sketch(matrix, CANVAS))
    return Location(eye_centres(landmarks), landmarks, mask)


def _fill_frame(picture: Picture) -> np.ndarray:
    scale = max(EYE.width / picture.width, EYE.height / picture.height)
    left = (EYE.width - 1 - scale * (picture.width - 1)) / 2
    top = (EYE.height - 1 - scale * (picture.height - 1)) / 2
    return picture.warp(np.array([[scale, 0, left], [0, scale, top]]), (EYE.width, EYE.height))
