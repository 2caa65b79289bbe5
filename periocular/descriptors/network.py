"""A face network's view of the eye region alone.

The network expects a whole face, so the eyes are set into a drawn one. That face is the same for
everyone, apart from a tint that comes from the crops themselves.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from periocular.alignment import Frame
from periocular.crops import Eyes
from periocular.descriptors import resnet
from periocular.descriptors.base import Descriptor

# The eyes' distance and height in the network's picture. The first is close to what it learnt
# from, and the second shows it more detail. Their values are averaged.
_PLACES = (56, 47), (66, 50)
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
    """(places, 150, 150, 3): all that the network sees. A single eye stands in for both."""
    present = [crop for crop in eyes.frontal if crop is not None]
    return np.array([_set_in_face(present[0], present[-1], eyes.frame, *p) for p in _PLACES])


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
    values[present] = np.hstack(layers).reshape(len(pictures), len(_PLACES), -1).mean(axis=1)
    return values


def _set_in_face(
    right: np.ndarray, left: np.ndarray, frame: Frame, distance: int, height: int
) -> np.ndarray:
    scale, middle = distance / frame.eye_distance, resnet.SIDE // 2
    width, rows = round(frame.width * scale), round(frame.height * scale)
    top, start = round(height - frame.eye_height * scale), middle - (distance + width) // 2
    place = np.s_[top : top + rows, start : start + width]
    margins = top, resnet.SIDE - top - rows, start, middle - start - width
    small = [cv2.resize(c, (width, rows), interpolation=cv2.INTER_AREA) for c in (right, left)]
    halves = [cv2.copyMakeBorder(crop, *margins, cv2.BORDER_REPLICATE) for crop in small]
    shown = np.zeros((resnet.SIDE, middle), np.float32)
    shown[place][2:-2, 3:] = 1
    shown = cv2.GaussianBlur(np.hstack([shown, shown[:, ::-1]]), (0, 0), 1.3)[..., None]
    cheeks = np.array(small)[:, 3 * rows // 4 : -2, width // 3 : 2 * width // 3]
    drawn = _drawn_face() * np.median(cheeks.reshape(-1, 3), axis=0).astype(np.float32)
    return np.minimum(shown * np.hstack([halves[0], halves[1][:, ::-1]]) + (1 - shown) * drawn, 255)


@cache
def _drawn_face() -> np.ndarray:
    face = np.full((resnet.SIDE, resnet.SIDE, 3), 0.45, np.float32)
    for ellipses, softness in (_HEAD, 4), (_NOSE_AND_MOUTH, 1.8):
        for centre, axes, colour in ellipses:
            cv2.ellipse(face, centre, axes, 0, 0, 360, np.broadcast_to(colour, 3).tolist(), -1)
        face = cv2.GaussianBlur(face, (0, 0), softness)
    return (face + face[:, ::-1]) / 2


NETWORK = Descriptor("network", _describe, signed=True, batched=True, prepare=resnet.weights_file)
