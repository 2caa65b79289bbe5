"""Edges, spots and lines, pooled over cells."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np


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
    height, width = magnitude.shape
    turn = angle.ravel() * np.float32(bins / (2 * np.pi))
    first, weight = turn.astype(np.intp), (magnitude / surroundings).ravel()
    later, starts = weight * (turn - np.floor(turn)), np.arange(0, turn.size * bins, bins)
    wrapped = np.arange(bins + 2) % bins
    votes = np.zeros(turn.size * bins, np.float32)
    votes[starts + wrapped[first]], votes[starts + wrapped[first + 1]] = weight - later, later
    strips = _sharing(rows, height) @ votes.reshape(height, -1)
    return _sharing(columns, width) @ strips.reshape(rows, width, bins)


@cache
def _sharing(cells: int, pixels: int) -> np.ndarray:
    """(cells, pixels): each pixel counts for the two nearest cells, by how near they are."""
    places = (np.arange(pixels) + 0.5) * cells / pixels - 0.5
    nearness = np.maximum(1 - np.abs(places - np.arange(cells)[:, None]), 0)
    return (nearness * cells / pixels).astype(np.float32)
