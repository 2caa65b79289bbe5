"""Features of plain boxes in the band: the paper's, and the first version of `rich`."""

from collections.abc import Callable

import cv2
import numpy as np

from attributes.recipes.parts import (
    colour_histograms,
    random_filters,
    relative_colour,
    shrunk,
    sides,
)
from periocular.alignment import BAND
from periocular.crops import Band
from periocular.descriptors.gradients import (
    cell_means,
    gradients,
    orientation_histograms,
    spots_and_lines,
)
from periocular.descriptors.lbp import cell_histograms, lbp_codes
from periocular.image import grey

_HALF, _BROW_HEIGHT = BAND.width // 2, 32


def paper(band: Band) -> list[np.ndarray]:
    return [np.ravel(both) for both in _of_boxes(band, _paper)]


def rich(band: Band) -> list[np.ndarray]:
    """For a linear model, averaging the two sides is training and testing on mirror images too."""
    return [np.mean(both, axis=0) for both in _of_boxes(band, _rich)]


def _of_boxes(
    band: Band, describe: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The features of each eye's half of the band, and of the box around each brow."""
    brow, eye = band.scheme.regions["left_brow"], band.scheme.regions["left_eye"]
    eyes, brows = [], []
    for pixels, points in sides(band):
        side = np.ascontiguousarray(pixels[:, :_HALF])
        top = round(points[brow, 1].mean() - _BROW_HEIGHT / 2)
        top = min(max(top, 0), BAND.height - _BROW_HEIGHT)
        eyes.append(describe(side, points[brow + eye]))
        brows.append(describe(side[top : top + _BROW_HEIGHT], points[brow]))
    return eyes, brows


def _paper(crop: np.ndarray, points: np.ndarray) -> np.ndarray:
    """As in the paper: the mean and variance of RGB, intensity, HSV and gradients by cell."""
    intensity = grey(crop)
    magnitude, angle = gradients(intensity)
    channels = np.dstack([crop, intensity, cv2.cvtColor(crop, cv2.COLOR_RGB2HSV), magnitude])
    means, variances = _moments(np.dstack([channels / 255, angle / (2 * np.pi)]), _grid(crop, 8))
    return np.r_[means.ravel(), variances.ravel()]


def _rich(crop: np.ndarray, points: np.ndarray) -> np.ndarray:
    half, quarter = (shrunk(crop, factor) for factor in (2, 4))
    full_grey, half_grey = grey(crop), grey(half)
    lab = cv2.cvtColor(half, cv2.COLOR_RGB2LAB)
    means, variances = _moments(lab, _grid(crop, 8))
    tone, *chroma = relative_colour(half)
    histograms = [
        colour_histograms(lab),
        orientation_histograms(full_grey, *_grid(crop, 12), bins=12),
        orientation_histograms(half_grey, *_grid(crop, 8), bins=16),
        *(
            orientation_histograms(cv2.GaussianBlur(100 * c, (0, 0), 1), *_grid(crop, 6), 8)
            for c in chroma
        ),
        cell_histograms(lbp_codes(full_grey, 2), *_grid(crop, 4)),
        cell_histograms(lbp_codes(half_grey, 2), *_grid(crop, 4)),
        spots_and_lines(full_grey, *_grid(crop, 12)),
        _patch_responses(grey(quarter), _grid(crop, 4)),
    ]
    first, second = np.triu_indices(len(points), 1)
    parts = [
        means,
        variances**0.25,
        shrunk(tone, 2),
        cell_means(np.dstack(chroma), *_grid(crop, 12)),
        # Square roots keep the large counts from drowning the small.
        *map(np.sqrt, histograms),
        points,
        np.linalg.norm(points[first] - points[second], axis=1),
    ]
    return np.concatenate([np.ravel(part) for part in parts])


def _grid(crop: np.ndarray, columns: int) -> tuple[int, int]:
    return max(2, round(columns * crop.shape[0] / crop.shape[1])), columns


def _moments(maps: np.ndarray, grid: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    maps = maps.astype(np.float32)
    means = cell_means(maps, *grid)
    return means, np.maximum(cell_means(maps**2, *grid) - means**2, 0)


def _patch_responses(image: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """Rectified responses of fixed random filters: corners and curves that gradients miss."""
    padded = np.pad(image, 2, mode="edge").astype(np.float32)
    patches = np.lib.stride_tricks.sliding_window_view(padded, (5, 5)).reshape(*image.shape, 25)
    patches = patches - patches.mean(axis=2, keepdims=True)
    patches /= np.linalg.norm(patches, axis=2, keepdims=True) + 0.25 * padded.std() + 1
    filters = random_filters(48)
    return cell_means(np.maximum(patches @ np.r_[filters, -filters].T - 0.25, 0), *grid)
