"""Measures of a face's fitness for periocular work, in the spirit of ISO/IEC 29794-5.

None looks at how open the eyes are or at the skin's mean brightness, which would filter out
narrow eyes and dark skin.
"""

import cv2
import numpy as np

from periocular.alignment import FACE, eye_distance
from periocular.face import Face
from periocular.image import Picture, grey
from periocular.limits import Measures


def measure(picture: Picture, face: Face, aligned: np.ndarray) -> Measures:
    """Measure a face, given its crop in the `FACE` frame."""
    yaw, pitch = face.scheme.head_pose(face.landmarks)
    region = _eye_region(grey(aligned))
    regions = face.scheme.regions
    eye_points = face.landmarks[regions["left_eye"] + regions["right_eye"], :2]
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
