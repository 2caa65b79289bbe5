"""The descriptors that matchers use, each from one eye's RGB crop."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from periocular.descriptors import lbp
from periocular.descriptors.base import Descriptor, per_eye
from periocular.descriptors.gist import gist
from periocular.descriptors.gradients import orientation_histograms, spots_and_lines
from periocular.image import grey

BLOCK_SIDES = (1, 3, 5)
KEYPOINTS = 64


def umlbp(radii: Sequence[int], frontal: bool = False) -> Descriptor:
    return per_eye(f"umlbp-{'-'.join(map(str, radii))}", partial(_umlbp, tuple(radii)), frontal)


def _umlbp(radii: tuple[int, ...], crop: np.ndarray) -> np.ndarray:
    return lbp.umlbp(grey(crop), radii)


def _square(crop: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(grey(crop), (side, side), interpolation=cv2.INTER_AREA)


def _edges(crop: np.ndarray) -> np.ndarray:
    fine = orientation_histograms(_square(crop, 96), 12, 8, bins=16)
    return np.append(fine, orientation_histograms(_square(crop, 48), 8, 6, bins=16))


def _spots(crop: np.ndarray) -> np.ndarray:
    return spots_and_lines(_square(crop, 96), 16, 12)


def _circular_lbp(crop: np.ndarray) -> np.ndarray:
    return lbp.cell_histograms(lbp.lbp_codes(grey(crop), 2), 8, 8, lbp.EVERY_CODE)


def _park_gradients(crop: np.ndarray) -> np.ndarray:
    return orientation_histograms(cv2.GaussianBlur(grey(crop), (0, 0), 2), 5, 7, bins=8)


def _park_lbp(crop: np.ndarray) -> np.ndarray:
    codes = lbp.lbp_codes(cv2.GaussianBlur(grey(crop), (0, 0), 2), 1)
    return lbp.cell_histograms(codes, 5, 7, lbp.EVERY_CODE >> 3)


def _block_lbp(crop: np.ndarray) -> np.ndarray:
    """Liao's multi-scale block LBP: the means of 3x3 blocks stand in for pixels."""
    image = grey(crop).astype(np.float32)
    height, width = image.shape
    histograms = []
    for side in BLOCK_SIDES:
        sums = np.pad(cv2.boxFilter(image, -1, (side, side), normalize=False), side, mode="edge")
        blocks = [
            sums[y : y + height, x : x + width]
            for y in (0, side, 2 * side)
            for x in (0, side, 2 * side)
        ]
        centre = blocks.pop(4)
        codes = np.packbits([block >= centre for block in blocks], axis=0)[0]
        histograms.append(lbp.cell_histograms(codes, 4, 4, lbp.EVERY_CODE))
    return np.array(histograms)


def _smoothed_lbp(crop: np.ndarray) -> np.ndarray:
    """Nikisins' MSLBP: a mean filter, then the histograms of three radii added up."""
    image = cv2.blur(grey(crop), (5, 5))
    codes = (lbp.lbp_codes(image, radius) for radius in (5, 8, 11))
    return np.mean([lbp.cell_histograms(c, 8, 8, lbp.EVERY_CODE) for c in codes], axis=0)


def _keypoints(crop: np.ndarray) -> np.ndarray:
    """(KEYPOINTS, 130): x, y and a unit RootSIFT vector for the strongest; then zeros."""
    sift = cv2.SIFT_create(KEYPOINTS, contrastThreshold=0.005)
    points, vectors = sift.detectAndCompute(grey(crop), None)
    table = np.zeros((KEYPOINTS, 130), np.float32)
    for row, point, vector in zip(table, points, vectors if points else (), strict=False):
        row[:2], row[2:] = point.pt, np.sqrt(vector / max(vector.sum(), 1))
    return table


GIST = per_eye("gist", gist)
EDGES = per_eye("edges", _edges)
SPOTS = per_eye("spots", _spots)
FRONTAL_EDGES = per_eye("edges", _edges, frontal=True)
FRONTAL_SPOTS = per_eye("spots", _spots, frontal=True)
CLBP = per_eye("clbp", _circular_lbp)
PARK_GRADIENTS = per_eye("park-gradients", _park_gradients)
PARK_LBP = per_eye("park-lbp", _park_lbp)
BLOCK_LBP = per_eye("block-lbp", _block_lbp)
SMOOTHED_LBP = per_eye("smoothed-lbp", _smoothed_lbp)
SIFT = per_eye("sift", _keypoints)
