"""The second version of `rich`: each side warped to an average shape, and the shape itself.

It uses NumPy and OpenCV alone, since loading Numba would double the time to describe one photo.
"""

from functools import cache

import cv2
import numpy as np

from attributes.recipes.mean_shape import BRIDGE, BROW, OUTER_CORNER, neighbours, warped
from attributes.recipes.parts import (
    colour_histograms,
    random_filters,
    relative_colour,
    shrunk,
    sides,
)
from periocular.crops import Band
from periocular.image import grey

# In the average shape, the upper lid starts below these rows.
_BROW_ROWS = slice(4, 40)
_BROW_PAIRS = np.array(BROW)[np.array(np.triu_indices(len(BROW), 1))]
# The frequencies, across and down, of the cosine filters whose products are pooled.
_WAVES = [(across, down) for across in range(4) for down in range(4) if 0 < across + down < 4]


def rich(band: Band) -> list[np.ndarray]:
    """The mean of both sides. In a turned head, the pixels of the nearer side count for more."""
    both = sides(band)
    crops = [warped(pixels, points) for pixels, points in both]
    widths = np.array([points[BRIDGE, 0] - points[OUTER_CORNER, 0] for _, points in both])
    weights = (widths**2 + 1e-6) / (widths**2 + 1e-6).sum()
    shape = np.mean([points for _, points in both], axis=0)
    # Steps between neighbours show the fine shape, which the places themselves drown in pose.
    return [
        np.r_[
            weights @ np.array([_appearance(crop[rows]) for crop in crops]),
            np.ravel(shape[first] - shape[second]),
        ]
        for rows, (first, second) in ((slice(None), neighbours()), (_BROW_ROWS, _BROW_PAIRS))
    ]


def _appearance(crop: np.ndarray) -> np.ndarray:
    half = shrunk(crop, 2)
    lab = cv2.cvtColor(half, cv2.COLOR_RGB2LAB)
    colours = lab.transpose(2, 0, 1) / np.float32(100)
    means = _pooled(colours, 6)
    tone, *chroma = relative_colour(half)
    # Square roots keep the large values from drowning the small.
    parts = [
        means,
        np.maximum(_pooled(colours**2, 6) - means**2, 0) ** 0.25,
        np.sqrt(colour_histograms(lab)),
        shrunk(tone, 2),
        _pooled(np.array(chroma), 4),
        np.sqrt(_edges(grey(crop).astype(np.float32), directions=12)),
        *(np.sqrt(_edges(cv2.GaussianBlur(c, (0, 0), 1), directions=8)) for c in chroma),
        np.sqrt(_patterns(grey(half).astype(np.float32))),
        _products(half, [tone / 2, *(c / 0.15 for c in chroma)]),
    ]
    return np.concatenate([np.ravel(part) for part in parts])


def _edges(image: np.ndarray, directions: int, cell: int = 8) -> np.ndarray:
    """How strongly the image rises in each direction, relative to the edges around."""
    across, down = (cv2.Sobel(image, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    strength = cv2.magnitude(across, down)
    around = cv2.blur(strength, (2 * cell + 1, 2 * cell + 1)) + 0.3 * strength.mean() + 1e-4
    # A direction's response falls from 1 to 0 as an edge turns towards the next direction.
    angles = np.linspace(0, 2 * np.pi, directions, endpoint=False, dtype=np.float32)
    cutoff = np.cos(angles[1])
    tuning = np.c_[np.cos(angles), np.sin(angles), np.full_like(angles, -cutoff)] / (1 - cutoff)
    responses = tuning @ (np.array([across, down, strength]) / around).reshape(3, -1)
    return _pooled(np.maximum(responses, 0).reshape(directions, *image.shape), cell)


def _patterns(image: np.ndarray) -> np.ndarray:
    """The responses of fixed random filters, by sign: corners and curves that edges miss."""
    padded = cv2.copyMakeBorder(image, 2, 2, 2, 2, cv2.BORDER_REPLICATE)
    patches = np.lib.stride_tricks.sliding_window_view(padded, image.shape).reshape(25, -1)
    patches = patches - patches.mean(axis=0)
    patches /= np.sqrt(np.einsum("ij,ij->j", patches, patches)) + 0.25 * image.std() + 1
    responses = (random_filters(32) @ patches).reshape(-1, *image.shape)
    return _pooled(np.maximum(np.concatenate([responses, -responses]) - 0.25, 0), 10)


def _products(crop: np.ndarray, colours: list[np.ndarray]) -> np.ndarray:
    """The mean product of each two of some texture filters and colours, in overlapping cells.

    They tell a linear model what occurs together, such as a crease in dark skin.
    """
    tone = np.log(grey(crop).astype(np.float32) + 12)
    waves = np.dstack(
        [
            cv2.sepFilter2D(tone, -1, _cosine(x), _cosine(y), borderType=cv2.BORDER_REPLICATE)
            * (x + y) ** 0.7  # Fine detail is weaker than coarse.
            for x, y in _WAVES
        ]
    )
    energy = np.sqrt(np.einsum("ijk,ijk->ij", waves, waves))
    waves /= (energy + 0.5 * energy.mean() + 1e-4)[..., None]
    maps = np.dstack([waves, *colours, np.full_like(tone, 0.5)])
    height, width, channels = maps.shape
    rows, columns = -(-height // 8), width // 8
    cells = maps.reshape(rows, height // rows, columns, 8, channels).swapaxes(1, 2)
    cells = cells.reshape(rows, columns, -1, channels)
    first, second = np.triu_indices(channels)
    means = (cells.swapaxes(2, 3) @ cells)[..., first, second] / cells.shape[2]
    sums = means[1:, 1:] + means[1:, :-1] + means[:-1, 1:] + means[:-1, :-1]
    return np.sign(sums) * np.sqrt(np.abs(sums))


@cache
def _cosine(frequency: int) -> np.ndarray:
    wave = np.cos(np.pi * frequency * (np.arange(5, dtype=np.float32) + 0.5) / 5)
    return wave / np.linalg.norm(wave)


def _pooled(maps: np.ndarray, cell: int) -> np.ndarray:
    """The means of (channels, height, width) maps in overlapping cells, about `cell` px apart."""
    return _tents(maps.shape[1], cell) @ maps @ _tents(maps.shape[2], cell).T


@cache
def _tents(pixels: int, cell: int) -> np.ndarray:
    """(cells, pixels): each pixel is shared between the two cells whose centres are nearest."""
    cells = round(pixels / cell)
    places = (np.arange(pixels) + 0.5) * cells / pixels - 0.5
    shares = np.maximum(1 - np.abs(places - np.arange(cells)[:, None]), 0)
    return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
