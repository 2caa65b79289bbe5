"""Measures of a face's fitness for periocular work, in the spirit of ISO/IEC 29794-5.

None looks at how open the eyes are or at the skin's mean brightness, which would filter out
narrow eyes and dark skin.
"""

import cv2
import numpy as np

from periocular.alignment import FACE, eye_distance
from periocular.face import Face
from periocular.image import Picture, grey
from periocular.measures import Measures

# JPEG flattens the skin of a dim photo. Adding this slope keeps it from passing for paint.
_LEAST_SLOPE = 0.8


def measure(picture: Picture, face: Face, aligned: np.ndarray) -> Measures:
    """Measure a face, given its crop in the `FACE` frame."""
    yaw, pitch = face.scheme.head_pose(face.landmarks)
    tones = grey(aligned)
    region = _eye_region(tones)
    regions = face.scheme.regions
    x, y = face.landmarks.T[:2]
    margins = np.minimum(
        np.minimum(x, picture.width - 1 - x), np.minimum(y, picture.height - 1 - y)
    )
    eye_margin = margins[regions["left_eye"] + regions["right_eye"]].min()
    # A brow counts as inside while most of it is: tight portraits often clip a tail.
    brow_margin = min(margins[regions[brow]].mean() for brow in ("left_brow", "right_brow"))
    distance = eye_distance(face.eyes)
    return Measures(
        confidence=face.confidence,
        fit_error=face.fit_error,
        eye_distance=distance,
        yaw=yaw,
        pitch=pitch,
        sharpness=sharpness(region),
        highlights=percentile(region, 99),
        washed_out=int(np.count_nonzero(region >= 250)) / region.size,
        eye_margin=float(eye_margin / distance),
        rival=face.rival,
        brow_margin=float(brow_margin / distance),
        shading=shading(region),
        focus=focus(tones),
    )


def percentile(tones: np.ndarray, percent: float) -> float:
    """As `np.percentile`, which takes longer to set up than to search a region this small."""
    below, share = divmod((tones.size - 1) * (percent / 100), 1)
    low, high = (
        np.sort(tones, axis=None, kind="stable")
        .take([int(below), int(below) + 1], mode="clip")
        .tolist()
    )
    return low + (high - low) * share


def sharpness(region: np.ndarray) -> float:
    """Fine detail over coarse detail. Contrast cancels, and so does the picture's size."""
    fine, middle, coarse = (
        cv2.GaussianBlur(region.astype(np.float32), (0, 0), sigma) for sigma in (1, 2, 6)
    )
    return float((fine - middle).std() / ((middle - coarse).std() + 1e-3))


def focus(aligned: np.ndarray) -> float:
    """Like `sharpness`, but of a whole grey `FACE` crop, and between two bands that lie close.

    It tells heavy blur better, since deep-set eyes or a dark fringe hardly change it.
    """
    margin = 10
    around = _eye_region(aligned, margin).astype(np.float32)
    fine, middle, coarse = (
        cv2.GaussianBlur(around, (0, 0), sigma)[margin:-margin, margin:-margin]
        for sigma in (1.5, 2.2, 3.5)
    )
    return float((fine - middle).std() / ((middle - coarse).std() + 1e-3))


def shading(region: np.ndarray) -> float:
    """The gentlest slopes of tone over the steepest. Skin curves everywhere; paint lies flat."""
    smooth = cv2.GaussianBlur(region.astype(np.float32), (5, 5), 0.6)
    slopes = cv2.magnitude(*(cv2.Sobel(smooth, -1, dx, 1 - dx) for dx in (0, 1)))
    # A photo is flat too where it is black or white.
    slopes = np.sort(slopes[(region > 12) & (region < 245)])
    if len(slopes) < region.size // 20:
        return 0.0
    gentle, steepest = slopes[len(slopes) * 15 // 100], slopes[len(slopes) * 98 // 100]
    return float((gentle + _LEAST_SLOPE) / (steepest + _LEAST_SLOPE))


def _eye_region(aligned: np.ndarray, margin: int = 0) -> np.ndarray:
    x, y = FACE.width // 2, int(FACE.eye_height)
    up, down, across = (int(share * FACE.eye_distance) + margin for share in (0.4, 0.25, 0.8))
    return aligned[y - up : y + down, x - across : x + across]
