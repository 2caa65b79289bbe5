"""Edges, spots and lines, pooled over cells."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np

from periocular.compiled import compiled


def cell_means(maps: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """(rows, columns, channels): the mean of float maps over an even grid."""
    height, width = maps.shape[:2]
    strips = _averaging(rows, height) @ maps.reshape(height, -1)
    return _averaging(columns, width) @ strips.reshape(rows, width, -1)


@cache
def _averaging(cells: int, pixels: int) -> np.ndarray:
    members = np.arange(pixels) * cells // pixels == np.arange(cells)[:, None]
    return (members / members.sum(axis=1, keepdims=True)).astype(np.float32)


def spots_and_lines(image: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """(rows, columns, 6): how much is lighter and darker than its surroundings, at three scales.

    Moles, creases and brow hairs show here, and cancel out in gradients.
    """
    values = np.log(image.astype(np.float32) + 12)
    blurred = [cv2.GaussianBlur(values, (0, 0), sigma) for sigma in (0.7, 1.4, 2.8, 5.6)]
    bands = np.dstack([finer - coarser for finer, coarser in pairwise(blurred)])
    bands /= np.abs(bands).mean() + 1e-4
    return np.dstack([cell_means(np.maximum(sign * bands, 0), rows, columns) for sign in (1, -1)])


def gradients(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The magnitude, and the orientation in radians, at each pixel."""
    values = image.astype(np.float32)
    across, down = (cv2.Sobel(values, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    return cv2.cartToPolar(across, down)


def orientation_histograms(image: np.ndarray, rows: int, columns: int, bins: int) -> np.ndarray:
    """(rows, columns, bins) over the full circle, with each pixel shared between its neighbours.

    Magnitudes are taken relative to their surroundings, so the light's strength cancels.
    """
    magnitude, angle = gradients(image)
    reach = 2 * (image.shape[0] // rows) + 1
    surroundings = cv2.blur(magnitude, (reach, reach)) + 0.3 * magnitude.mean() + 1e-3
    return _spread(magnitude / surroundings, angle, rows, columns, bins)


@compiled()
def _spread(
    weight: np.ndarray, angle: np.ndarray, rows: int, columns: int, bins: int
) -> np.ndarray:
    height, width = weight.shape
    sums = np.zeros((rows + 2, columns + 2, bins), np.float32)
    for y in range(height):
        down = (y + 0.5) * rows / height + 0.5
        row, lower = int(down), down % 1
        for x in range(width):
            across = (x + 0.5) * columns / width + 0.5
            column, further = int(across), across - int(across)
            turn = angle[y, x] * (bins / (2 * np.pi))
            first, later = int(turn), turn - int(turn)
            for bin_, share in ((first % bins, 1 - later), ((first + 1) % bins, later)):
                value = weight[y, x] * share
                sums[row, column, bin_] += value * (1 - lower) * (1 - further)
                sums[row, column + 1, bin_] += value * (1 - lower) * further
                sums[row + 1, column, bin_] += value * lower * (1 - further)
                sums[row + 1, column + 1, bin_] += value * lower * further
    return sums[1:-1, 1:-1] * np.float32(rows * columns / (height * width))
