"""Measures of the eye region that rank faces by a trait before any face has a label."""

from dataclasses import dataclass

import cv2
import numpy as np

from periocular.alignment import BAND
from periocular.crops import Band
from periocular.image import grey

# Raise it whenever the values change, since they are cached under it.
VERSION = 1
MEASURED = (
    "thick_eyebrows",
    "thin_eyebrows",
    "arched_eyebrows",
    "narrow_eyes",
    "bags_under_eyes",
    "eyeglasses",
    "eye_makeup",
)


@dataclass(frozen=True)
class _Side:
    tone: np.ndarray
    brow: np.ndarray
    eye: np.ndarray


def measure(band: Band) -> np.ndarray:
    """A value for each of `MEASURED`. A higher one makes the trait likelier."""
    tone = cv2.GaussianBlur(np.log(grey(band.pixels).astype(np.float32) + 12), (0, 0), 1)
    flipped = band.landmarks[band.scheme.mirror] * (-1, 1) + (BAND.width - 1, 0)
    brow, eye = band.scheme.regions["left_brow"], band.scheme.regions["left_eye"]
    sides = [
        _Side(pixels, points[brow], points[eye])
        for pixels, points in ((tone, band.landmarks), (tone[:, ::-1], flipped))
    ]
    thick, arch, gap, creases, lids = np.mean([_of_side(side) for side in sides], axis=0)
    bridge = np.abs(np.diff(tone[36:66, 88:104].mean(axis=1))).max()
    return np.array([thick, -thick, arch, -gap, creases, bridge, lids], np.float32)


def _of_side(side: _Side) -> tuple[float, ...]:
    middle = int(np.clip(side.brow[:, 1].mean(), 14, 40))
    across = side.tone[middle - 14 : middle + 10, 36:66].mean(axis=1)
    width, height = np.ptp(side.eye, axis=0)
    return (
        np.maximum(across[:4].mean() - across, 0).sum(),
        np.ptp(side.brow[:, 1]),
        height / max(width, 1),
        np.abs(np.diff(side.tone[66:84, 36:62].mean(axis=1))).mean(),
        side.tone[74:84, 36:62].mean() - side.tone[44:58, 22:36].mean(),
    )
