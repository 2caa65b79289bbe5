"""Local binary patterns with eight neighbours (Ojala, Pietikäinen and Mäenpää, 2002)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from periocular.compiled import compiled

UNIFORM_BINS = 59
# The first paper's patches: 74 px at half overlap, five by five in a 241x227 crop.
_HALF_PATCH, _PATCHES = 37, 5
# Each neighbour's bit, and its direction down and to the right.
_STRAIGHT = (1, 0, 1), (4, -1, 0), (16, 0, -1), (64, 1, 0)
_DIAGONAL = (2, -1, 1), (8, -1, -1), (32, 1, -1), (128, 1, 1)


def _uniform_bins() -> np.ndarray:
    """The 58 codes with at most two transitions get a bin each, and the rest share the last."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes >> 1 | codes << 7)) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, UNIFORM_BINS - 1).astype(np.uint8)


UNIFORM = _uniform_bins()
EVERY_CODE = np.arange(256, dtype=np.uint8)


def lbp_codes(image: np.ndarray, radius: int) -> np.ndarray:
    """A byte for each pixel of a grey image, with a bit set for each neighbour that is no darker.

    Bit 0 is the neighbour to the right, and the bits go on anticlockwise. Diagonal neighbours are
    interpolated. Beyond the border the edge is repeated, where scikit-image sees black.
    """
    return _codes(_padded(image, radius + 1), radius + 1, radius)


def cell_histograms(
    codes: np.ndarray, rows: int, columns: int, bins: np.ndarray = UNIFORM
) -> np.ndarray:
    """(rows, columns, bins): the share of each pattern in each cell of an even grid."""
    height, width = codes.shape[0] // rows, codes.shape[1] // columns
    top, left = (codes.shape[0] - rows * height) // 2, (codes.shape[1] - columns * width) // 2
    return _count(codes, top, left, height, width, rows, columns, bins) / np.float32(height * width)


def umlbp(image: np.ndarray, radii: Sequence[int] = (1, 3, 9, 12)) -> np.ndarray:
    """Uniform multiscale LBP of one eye: 59 bins x 25 patches for each radius."""
    side = _PATCHES + 1
    top, left = ((extent - side * _HALF_PATCH) // 2 for extent in image.shape)
    margin = max(radii) + 1
    padded = _padded(image, margin)
    cells = np.array(
        [
            _count(
                _codes(padded, margin, r), top, left, _HALF_PATCH, _HALF_PATCH, side, side, UNIFORM
            )
            for r in radii
        ]
    )
    # Each patch is four cells, so no pixel is counted more than once.
    patches = cells[:, :-1, :-1] + cells[:, 1:, :-1] + cells[:, :-1, 1:] + cells[:, 1:, 1:]
    return patches.ravel() / np.float32(4 * _HALF_PATCH**2)


def _padded(image: np.ndarray, margin: int) -> np.ndarray:
    return np.pad(image, margin, mode="edge").astype(np.float32)


def _codes_with_numpy(padded: np.ndarray, margin: int, radius: int) -> np.ndarray:
    def at(down: int, right: int) -> np.ndarray:
        return padded[margin + down :, margin + right :][:height, :width]

    height, width = np.subtract(padded.shape, 2 * margin)
    near, share = divmod(radius / math.sqrt(2), 1)
    own, codes = at(0, 0), np.zeros((height, width), np.uint8)
    for bit, dy, dx in _STRAIGHT:
        codes |= np.uint8(bit) * (at(dy * radius, dx * radius) >= own)
    for bit, dy, dx in _DIAGONAL:
        y, x = dy * int(near), dx * int(near)
        lead = (1 - share) ** 2 * (at(y, x) - own)
        lead += share * (1 - share) * (at(y, x + dx) + at(y + dy, x) - own - own)
        codes |= np.uint8(bit) * (lead + share**2 * (at(y + dy, x + dx) - own) >= 0)
    return codes


@compiled(_codes_with_numpy)
def _codes(padded: np.ndarray, margin: int, radius: int) -> np.ndarray:
    height, width = padded.shape[0] - 2 * margin, padded.shape[1] - 2 * margin
    near = int(radius / math.sqrt(2))
    share = radius / math.sqrt(2) - near
    inner, side, outer = (
        np.float32((1 - share) ** 2),
        np.float32(share * (1 - share)),
        np.float32(share**2),
    )
    codes = np.zeros((height, width), np.uint8)
    for y in range(height):
        row, out = y + margin, codes[y]
        centre = padded[row, margin:]
        for bit, dy, dx in _STRAIGHT:
            other = padded[row + dy * radius, margin + dx * radius :]
            for x in range(width):
                out[x] |= np.uint8(bit * (other[x] >= centre[x]))
        for bit, dy, dx in _DIAGONAL:
            y0, x0 = row + dy * near, margin + dx * near
            a, b = padded[y0, x0:], padded[y0, x0 + dx :]
            c, d = padded[y0 + dy, x0:], padded[y0 + dy, x0 + dx :]
            for x in range(width):
                # Differences, so that a flat patch gives exactly zero.
                own = centre[x]
                lead = (
                    inner * (a[x] - own) + side * (b[x] + c[x] - own - own) + outer * (d[x] - own)
                )
                out[x] |= np.uint8(bit * (lead >= 0))
    return codes


def _count_with_numpy(codes: np.ndarray, *grid: Any) -> np.ndarray:
    top, left, height, width, rows, columns, bins = grid
    binned, size = bins[codes[top:, left:][: rows * height, : columns * width]], int(bins.max()) + 1
    cells = binned.reshape(rows, height, columns, width).swapaxes(1, 2).reshape(rows * columns, -1)
    places = cells + size * np.arange(len(cells))[:, None]
    counts = np.bincount(places.ravel(), minlength=len(cells) * size)
    return counts.reshape(rows, columns, size).astype(np.float32)


@compiled(_count_with_numpy)
def _count(
    codes: np.ndarray,
    top: int,
    left: int,
    height: int,
    width: int,
    rows: int,
    columns: int,
    bins: np.ndarray,
) -> np.ndarray:
    counts = np.zeros((rows, columns, int(bins.max()) + 1), np.float32)
    for row in range(rows):
        for column in range(columns):
            tally = np.zeros(256, np.int32)
            for y in range(top + row * height, top + (row + 1) * height):
                line = codes[y, left + column * width :]
                for x in range(width):
                    tally[line[x]] += 1
            for code in range(256):
                counts[row, column, bins[code]] += tally[code]
    return counts
