"""Undoing the head's pose: each eye as it would look from the front, by the 3D landmarks."""

import cv2
import numpy as np

from periocular.alignment import Frame, transform
from periocular.face import Location
from periocular.image import Picture

# The warp is worked out at this many points each way, and interpolated between them.
_GRID = 24
# Landmarks pull on the points within about this many eye distances.
_REACH = 1 / 16
# Degrees of yaw between which the far eye goes from fully seen to hidden behind the nose.
_FAR_EYE_SEEN, _FAR_EYE_HIDDEN = 15, 35


def frontal_crop(picture: Picture, location: Location, frame: Frame, eye: int) -> np.ndarray:
    """The crop of the picture's left (0) or right (1) eye, with the face turned to the camera.

    It reads only the part of the picture that `frame` covers around that eye.
    """
    scheme, landmarks = location.scheme, location.landmarks
    turned = landmarks @ _rotation(location).T
    turned_eyes = scheme.eye_centres(turned)
    target = transform(turned[:, :2], frame.matrix(turned_eyes, turned_eyes[eye]))

    # Seen from the side the eyes look closer, so the scale comes from their distance in depth too.
    eyes = scheme.eye_centres(landmarks)
    shortening = np.linalg.norm(eyes[1] - eyes[0]) / np.linalg.norm(turned_eyes[1] - turned_eyes[0])
    level = Frame(frame.width, frame.height, frame.eye_distance * shortening, frame.eye_height)
    source = transform(landmarks[:, :2], level.matrix(eyes, eyes[eye]))
    pixels = level.crop(picture, location.eyes, location.eyes[eye])
    lookup = _dense_map(target, source, frame)
    return cv2.remap(pixels, lookup, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def mend_far_eye(far: np.ndarray, near: np.ndarray, yaw: float) -> np.ndarray:
    """The far eye's crop, with what the turn has hidden taken from the near eye's.

    Both crops have the nose on the right. The outer edge is the first to go out of sight.
    """
    from_nose = np.linspace(1, 0, far.shape[1], dtype=np.float32)
    turn = (abs(yaw) - _FAR_EYE_SEEN) / (_FAR_EYE_HIDDEN - _FAR_EYE_SEEN)
    share = np.clip(turn + 1.2 * (from_nose - 0.5), 0, 1) * np.clip((abs(yaw) - 5) / 10, 0, 1)
    weights = np.tile(share.astype(np.float32), (len(far), 1))
    return cv2.blendLinear(near, far, weights, 1 - weights)


def _rotation(location: Location) -> np.ndarray:
    """The rotation that takes the average head to this one."""
    head = location.scheme.head
    model, seen = np.array(list(head.values()), float), location.landmarks[list(head)]
    u, _, vt = np.linalg.svd((model - model.mean(axis=0)).T @ (seen - seen.mean(axis=0)))
    return u @ vt


def _dense_map(target: np.ndarray, source: np.ndarray, frame: Frame) -> np.ndarray:
    """For each pixel of the frame, where it comes from, given where the landmarks come from.

    An affine map carries most of it, and nearby landmarks add what that leaves over.
    """
    size = np.array([frame.width, frame.height])
    nearby = np.argsort(np.abs(target - size / 2).max(axis=1))[:160]
    target, source = target[nearby], source[nearby]
    affine = np.linalg.lstsq(np.c_[target, np.ones(len(target))], source)[0].T
    steps = (np.arange(_GRID) + 0.5) / _GRID
    grid = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2) * size - 0.5
    squares = (grid**2).sum(axis=1)[:, None] + (target**2).sum(axis=1) - 2 * grid @ target.T
    nearness = 1 / (squares + (_REACH * frame.eye_distance) ** 2)
    weights = nearness * nearness * nearness
    leftover = weights @ (source - transform(target, affine)) / weights.sum(axis=1, keepdims=True)
    shifts = (transform(grid, affine) + leftover - grid).reshape(_GRID, _GRID, 2)
    lookup = cv2.resize(shifts.astype(np.float32), (frame.width, frame.height))
    lookup[..., 0] += np.arange(frame.width, dtype=np.float32)
    lookup[..., 1] += np.arange(frame.height, dtype=np.float32)[:, None]
    return lookup
