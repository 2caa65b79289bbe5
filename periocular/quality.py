"""Measures of a face's fitness for periocular work, in the spirit of ISO/IEC 29794-5.

None looks at how open the eyes are or at the skin's mean brightness, which would filter out
narrow eyes and dark skin.
"""

import math

import cv2
import numpy as np

from periocular.alignment import FACE, eye_distance
from periocular.detection import Face
from periocular.limits import Measures
from periocular.reading import Picture, grey

# A rough adult head in millimetres, by landmark: x right, y down, z towards the camera.
_HEAD = {
    0: (-72, 5, -60), 16: (72, 5, -60), 8: (0, 118, 5),
    36: (-45, 0, -10), 39: (-17, 0, -2), 42: (17, 0, -2), 45: (45, 0, -10),
    27: (0, -2, 10), 30: (0, 38, 32), 33: (0, 51, 19), 31: (-13, 47, 12), 35: (13, 47, 12),
    48: (-26, 73, 2), 54: (26, 73, 2),
}  # fmt: skip
_HEAD_POINTS = np.array(list(_HEAD.values()), float)
_HEAD_INVERSE = np.linalg.pinv(_HEAD_POINTS - _HEAD_POINTS.mean(axis=0))


def measure(picture: Picture, face: Face, aligned: np.ndarray) -> Measures:
    """Measure a face, given its crop in the `FACE` frame."""
    yaw, pitch = head_pose(face.landmarks)
    region = _eye_region(grey(aligned))
    eye_points = face.landmarks[36:48]
    margin = np.minimum(eye_points, (picture.width - 1, picture.height - 1) - eye_points).min()
    distance = eye_distance(face.eyes)
    return Measures(
        confidence=face.confidence,
        fit_error=face.fit_error,
        eye_distance=distance,
        yaw=yaw,
        pitch=pitch,
        sharpness=sharpness(region),
        highlights=float(np.percentile(region, 99)),
        washed_out=float((region >= 250).mean()),
        eye_margin=float(margin / distance),
        rival=face.rival,
    )


def head_pose(landmarks: np.ndarray) -> tuple[float, float]:
    """Yaw and pitch in degrees, from the scaled orthographic view that best fits the landmarks."""
    points = landmarks[list(_HEAD)]
    across, down = (_HEAD_INVERSE @ (points - points.mean(axis=0))).T
    towards = np.cross(across, down)
    x, y, z = towards / np.linalg.norm(towards)
    return math.degrees(math.atan2(-x, z)), math.degrees(math.asin(y))


def sharpness(region: np.ndarray) -> float:
    """Fine detail over coarse detail. Contrast cancels, and so does the picture's size."""
    fine, middle, coarse = (
        cv2.GaussianBlur(region.astype(np.float32), (0, 0), sigma) for sigma in (1, 2, 6)
    )
    return float((fine - middle).std() / ((middle - coarse).std() + 1e-3))


def _eye_region(aligned: np.ndarray) -> np.ndarray:
    x, y, unit = FACE.width // 2, int(FACE.eye_height), FACE.eye_distance
    return aligned[
        y - int(0.4 * unit) : y + int(0.25 * unit), x - int(0.8 * unit) : x + int(0.8 * unit)
    ]
