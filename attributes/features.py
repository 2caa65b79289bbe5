"""What an attribute model sees: each eye's region, and a box around each brow.

A vector is the eyes' features and then the brows'. Eyebrow attributes get only the second part.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

from data_manifests.attributes import Region
from data_manifests.errors import CurateError
from periocular.alignment import BAND
from periocular.crops import Band
from periocular.descriptors.gradients import (
    cell_means,
    gradients,
    orientation_histograms,
    spots_and_lines,
)
from periocular.descriptors.lbp import cell_histograms, lbp_codes
from periocular.finders import FINDERS, FORMAT_1_FINDER, finder_named
from periocular.image import grey

_HALF, _BROW_HEIGHT = BAND.width // 2, 32


@dataclass(frozen=True)
class Recipe:
    """Raise `version` whenever the values change: caches and models are keyed by it."""

    name: str
    version: int
    describe: Callable[[np.ndarray, np.ndarray], np.ndarray]
    # Averaging the two sides is, for a linear model, training and testing on mirror images too.
    mirrored: bool
    # Whether the other attributes see the brow boxes too. The eye regions already hold the brows.
    four_regions: bool
    # The id of the finder whose landmarks place the regions.
    finder: str = FORMAT_1_FINDER

    @property
    def key(self) -> str:
        """Names these values in caches and models. Keys of format 1 do not name their finder."""
        key = f"{self.name}-{self.version}"
        return key if self.finder == FORMAT_1_FINDER else f"{key}-{self.finder}"

    @property
    def width(self) -> int:
        return sum(self._widths)

    def __call__(self, band: Band) -> np.ndarray:
        """Half precision, so that cached and fresh features are the same."""
        return np.concatenate(self._regions(band)).astype(np.float16)

    def columns(self, region: Region) -> slice:
        eyes, brows = self._widths
        if region == "brows":
            return slice(eyes, eyes + brows)
        return slice(0, eyes + brows * self.four_regions)

    @cached_property
    def _widths(self) -> list[int]:
        scheme = finder_named(self.finder).scheme
        pixels = np.zeros((BAND.height, BAND.width, 3), np.uint8)
        blank = Band(pixels, np.zeros((len(scheme.mirror), 2)), scheme)
        return [len(part) for part in self._regions(blank)]

    def _regions(self, band: Band) -> list[np.ndarray]:
        flipped = band.landmarks[band.scheme.mirror] * (-1, 1) + (BAND.width - 1, 0)
        brow, eye = band.scheme.regions["left_brow"], band.scheme.regions["left_eye"]
        eyes, brows = [], []
        for pixels, points in (band.pixels, band.landmarks), (band.pixels[:, ::-1], flipped):
            side = np.ascontiguousarray(pixels[:, :_HALF])
            top = round(points[brow, 1].mean() - _BROW_HEIGHT / 2)
            top = min(max(top, 0), BAND.height - _BROW_HEIGHT)
            eyes.append(self.describe(side, points[brow + eye]))
            brows.append(self.describe(side[top : top + _BROW_HEIGHT], points[brow]))
        return [
            np.mean(part, axis=0) if self.mirrored else np.ravel(part) for part in (eyes, brows)
        ]


def _paper(crop: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Section 2.2.2: the mean and variance of RGB, intensity, HSV and gradients, by cell."""
    intensity = grey(crop)
    magnitude, angle = gradients(intensity)
    channels = np.dstack([crop, intensity, cv2.cvtColor(crop, cv2.COLOR_RGB2HSV), magnitude])
    means, variances = _moments(np.dstack([channels / 255, angle / (2 * np.pi)]), _grid(crop, 8))
    return np.r_[means.ravel(), variances.ravel()]


def _rich(crop: np.ndarray, points: np.ndarray) -> np.ndarray:
    half, quarter = (_shrunk(crop, factor) for factor in (2, 4))
    full_grey, half_grey = grey(crop), grey(half)
    lab = cv2.cvtColor(half, cv2.COLOR_RGB2LAB)
    means, variances = _moments(lab, _grid(crop, 8))
    tone, *chroma = _relative_colour(half)
    histograms = [
        _colour_histograms(lab),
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
        _shrunk(tone, 2),
        cell_means(np.dstack(chroma), *_grid(crop, 12)),
        # Square roots keep the large counts from drowning the small.
        *map(np.sqrt, histograms),
        points,
        np.linalg.norm(points[first] - points[second], axis=1),
    ]
    return np.concatenate([np.ravel(part) for part in parts])


def _grid(crop: np.ndarray, columns: int) -> tuple[int, int]:
    return max(2, round(columns * crop.shape[0] / crop.shape[1])), columns


def _shrunk(image: np.ndarray, factor: int) -> np.ndarray:
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _moments(maps: np.ndarray, grid: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    maps = maps.astype(np.float32)
    means = cell_means(maps, *grid)
    return means, np.maximum(cell_means(maps**2, *grid) - means**2, 0)


def _relative_colour(crop: np.ndarray) -> list[np.ndarray]:
    """Tone and two opponent colours against the skin around, so the light's colour cancels."""
    red, green, blue = cv2.split(np.log(crop.astype(np.float32) + 12))
    tone, *chroma = (
        c - np.median(c) for c in ((red + green + blue) / 3, red - green, green - blue)
    )
    return [tone / (tone.std() + 0.05), *chroma]


def _colour_histograms(lab: np.ndarray) -> np.ndarray:
    """6x6x6 bins over the colours of skin, for the upper and the lower half."""
    steps = np.clip((lab.astype(int) - (0, 124, 122)) // (43, 6, 7), 0, 5)
    halves = (steps[..., 0] * 36 + steps[..., 1] * 6 + steps[..., 2]).reshape(2, -1)
    return np.array([np.bincount(half, minlength=216) / len(half) for half in halves])


@cache
def _random_filters() -> np.ndarray:
    # RandomState, since its stream is frozen and Generator's is not.
    noise = np.random.RandomState(0).normal(size=(48, 5, 5))
    filters = np.array([cv2.GaussianBlur(patch, (0, 0), 0.8).ravel() for patch in noise])
    filters -= filters.mean(axis=1, keepdims=True)
    filters /= np.linalg.norm(filters, axis=1, keepdims=True)
    return np.r_[filters, -filters].T.astype(np.float32)


def _patch_responses(image: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """Rectified responses of fixed random filters: corners and curves that gradients miss."""
    padded = np.pad(image, 2, mode="edge").astype(np.float32)
    patches = np.lib.stride_tricks.sliding_window_view(padded, (5, 5)).reshape(*image.shape, 25)
    patches = patches - patches.mean(axis=2, keepdims=True)
    patches /= np.linalg.norm(patches, axis=2, keepdims=True) + 0.25 * padded.std() + 1
    return cell_means(np.maximum(patches @ _random_filters() - 0.25, 0), *grid)


RECIPES = {
    "rich": Recipe("rich", 1, _rich, mirrored=True, four_regions=False),
    "paper": Recipe("paper", 1, _paper, mirrored=False, four_regions=True),
}
DEFAULT_RECIPE = "rich"


@cache
def recipe_named(name: str, finder: str) -> Recipe:
    if name not in RECIPES:
        raise CurateError(f"There are no features {name!r}. Choose from {', '.join(RECIPES)}.")
    return replace(RECIPES[name], finder=finder)


def recipe_with_key(key: str) -> Recipe:
    """The recipe that a stored model was trained on."""
    recipes = [recipe_named(name, finder) for name in RECIPES for finder in FINDERS]
    for recipe in recipes:
        if recipe.key == key:
            return recipe
    raise CurateError(
        f"The attribute models were trained on the features {key}, but this version computes "
        f"{', '.join(recipe.key for recipe in recipes)}. Run `curate train-attributes` again, and "
        "then `curate train-matcher` if you use one."
    )
