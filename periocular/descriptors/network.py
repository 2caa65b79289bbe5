"""A face network's view of the eye region alone.

The network expects a whole face, so the eyes are set into a drawn one. That face is the same for
everyone, apart from a tint that comes from the crops themselves.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from periocular.alignment import Frame
from periocular.crops import Eyes
from periocular.descriptors import resnet
from periocular.descriptors.base import Descriptor


class _View(NamedTuple):
    """Where the eyes lie in the network's picture, and whether the cheeks are cut short."""

    eye_distance: int
    eye_height: int
    stops_at_mask: bool


# The first view is close to what the network learnt from. The second shows it more detail, and
# leaves out the part that a face mask may cover, whether or not there is one.
_VIEWS = _View(56, 47, False), _View(66, 50, True)
_MIDDLE = resnet.SIDE // 2
# A high mask's upper edge, in eye distances: how far from the nose, and how far below the eyes.
_MASK_EDGE = (0, 0.45, 1), (0.09, 0.22, 0.25)
# Skin that a mask leaves bare, in eye distances from an eye: just under it, and beside the nose.
_SKIN = np.vstack(
    [
        np.mgrid[-0.15:0.16:12j, 0.1:0.16:4j].reshape(2, -1).T,
        np.mgrid[0.38:0.5:5j, -0.19:0.02:10j].reshape(2, -1).T,
    ]
)
# Which values of the descriptor come from which depth of the network. The maps of two inner
# blocks keep local detail that the last layer has learnt to ignore.
_MIDDLE_BLOCK, _LATE_BLOCK = 7, 12
EMBEDDING, LATE_MAPS, MIDDLE_MAPS = slice(0, 128), slice(128, 3200), slice(3200, 8320)

# The drawn face's ellipses: centre, half axes and colour, as a share of the skin's.
_HEAD = ((74, 150), (40, 40), 0.7), ((74, 62), (59, 84), 0.8), ((74, 60), (51, 78), 1.0)
_NOSE_AND_MOUTH = (
    ((74, 83), (15, 5), 0.75),
    ((67, 83), (4, 2), 0.5),
    ((81, 83), (4, 2), 0.5),
    ((74, 74), (6, 6), 1.08),
    ((74, 106), (22, 7), (0.88, 0.7, 0.72)),
    ((74, 105), (22, 1), (0.55, 0.42, 0.42)),
    ((74, 119), (12, 2), 0.88),
)


def network_views(eyes: Eyes) -> np.ndarray:
    """(views, 150, 150, 3): all that the network sees. A single eye stands in for both."""
    present = [crop for crop in eyes.frontal if crop is not None]
    return np.array([_set_in_face((present[0], present[-1]), eyes.frame, view) for view in _VIEWS])


def _describe(faces: Sequence[Eyes]) -> np.ndarray:
    """(faces, 2, values): of the eyes as seen and mirrored. With one eye, the other row is NaN."""
    present = np.array([[crop is not None for crop in eyes.crops] for eyes in faces])
    pictures = []
    for eyes, has_eye in zip(faces, present, strict=True):
        views = network_views(eyes)
        pictures += [views, views[:, :, ::-1]][: has_eye.sum()]
    embedding, (middle, late) = resnet.run(np.concatenate(pictures), (_MIDDLE_BLOCK, _LATE_BLOCK))
    # The lower rows of the maps see only the drawn face.
    layers = [part.reshape(len(part), -1) for part in (embedding, late[:, :3], middle[:, :5])]
    values = np.full((len(faces), 2, MIDDLE_MAPS.stop), np.nan, np.float32)
    values[present] = np.hstack(layers).reshape(len(pictures), len(_VIEWS), -1).mean(axis=1)
    return values


def _skin_colour(crops: Sequence[np.ndarray], frame: Frame) -> np.ndarray:
    samples = _SKIN * frame.eye_distance + (frame.width / 2, frame.eye_height)
    columns, rows = samples.clip(0, (frame.width - 1, frame.height - 1)).astype(int).T
    return np.median(np.vstack([crop[rows, columns] for crop in crops]), axis=0).astype(np.float32)


def _set_in_face(crops: Sequence[np.ndarray], frame: Frame, view: _View) -> np.ndarray:
    left, top, width, height = _place(frame, view)
    margins = top, resnet.SIDE - top - height, left, _MIDDLE - left - width
    small = (cv2.resize(crop, (width, height), interpolation=cv2.INTER_AREA) for crop in crops)
    first, second = (cv2.copyMakeBorder(crop, *margins, cv2.BORDER_REPLICATE) for crop in small)
    shown, drawn = _opacity(frame, view), _drawn_face() * _skin_colour(crops, frame)
    return np.minimum(shown * np.hstack([first, second[:, ::-1]]) + (1 - shown) * drawn, 255)


def _place(frame: Frame, view: _View) -> tuple[int, int, int, int]:
    """The left, top, width and height of the first crop in the network's picture."""
    scale = view.eye_distance / frame.eye_distance
    width, height = round(frame.width * scale), round(frame.height * scale)
    top = round(view.eye_height - frame.eye_height * scale)
    return _MIDDLE - (view.eye_distance + width) // 2, top, width, height


@cache
def _opacity(frame: Frame, view: _View) -> np.ndarray:
    """(150, 150, 1): 1 where the crops show, fading to 0 where the drawn face does."""
    left, top, width, height = _place(frame, view)
    shown = np.zeros((resnet.SIDE, _MIDDLE), np.float32)
    shown[top + 2 : top + height - 2, left + 3 : left + width] = 1
    if view.stops_at_mask:
        rows, columns = np.indices(shown.shape)
        edge = np.interp((_MIDDLE - columns) / view.eye_distance, *_MASK_EDGE)
        shown[rows > view.eye_height + edge * view.eye_distance] = 0
    return cv2.GaussianBlur(np.hstack([shown, shown[:, ::-1]]), (0, 0), 1.3)[..., None]


@cache
def _drawn_face() -> np.ndarray:
    face = np.full((resnet.SIDE, resnet.SIDE, 3), 0.45, np.float32)
    for ellipses, softness in (_HEAD, 4), (_NOSE_AND_MOUTH, 1.8):
        for centre, axes, colour in ellipses:
            cv2.ellipse(face, centre, axes, 0, 0, 360, np.broadcast_to(colour, 3).tolist(), -1)
        face = cv2.GaussianBlur(face, (0, 0), softness)
    return (face + face[:, ::-1]) / 2


NETWORK = Descriptor("network", _describe, signed=True, batched=True, prepare=resnet.weights_file)
