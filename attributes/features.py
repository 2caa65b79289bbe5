"""What an attribute model sees: each eye's region, and a box around each brow.

A vector is the eyes' features and then the brows'. Eyebrow attributes get only the second part.
"""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name

import numpy as np

from attributes.measures import MEASURED, measure
from data_manifests.attributes import Region
from data_manifests.errors import CurateError
from periocular.alignment import BAND
from periocular.crops import Band
from periocular.finders import FORMAT_1_FINDER, finder_named

# Half precision holds this, and so do 16 bits.
_MOST_STEPS = 2**15 - 16


@dataclass(frozen=True)
class Recipe:
    """One way of computing features from a band.

    Attributes
    ----------
    version
        Raise it whenever the values change, since caches and models are keyed by it.
    finder
        The id of the finder whose landmarks place the regions.
    function
        Its place in `attributes.recipes`. It is imported on first use, as some load Numba.
    four_regions
        Whether the other attributes see the brow boxes too. The eye regions already hold the brows.
    measures
        The built-in measures with which the eyes' part ends, and those with which the brows' does.
    step
        The values are rounded to multiples of this, so that they pack into a byte each.
    """

    name: str
    version: int
    finder: str
    function: str
    four_regions: bool = False
    measures: tuple[tuple[str, ...], tuple[str, ...]] = (), ()
    step: float = 0

    @property
    def key(self) -> str:
        """Names these values in caches and models. Keys of format 1 do not name their finder."""
        key = f"{self.name}-{self.version}"
        return key if self.finder == FORMAT_1_FINDER else f"{key}-{self.finder}"

    @property
    def width(self) -> int:
        return sum(self._widths)

    def __call__(self, band: Band) -> np.ndarray:
        """In half precision, so that cached and fresh features are the same."""
        return self.rounded(np.concatenate(self._regions(band)).astype(np.float16))

    def rounded(self, values: np.ndarray) -> np.ndarray:
        if not self.step:
            return values
        steps = (values.astype(np.float32) / self.step).round().clip(-_MOST_STEPS, _MOST_STEPS)
        return (steps * self.step).astype(np.float16)

    def columns(self, region: Region) -> slice:
        eyes, brows = self._widths
        if region == "brows":
            return slice(eyes, eyes + brows)
        return slice(0, eyes + brows * self.four_regions)

    def measure_column(self, attribute: str) -> int | None:
        """Where the attribute's own measure lies among its `columns`, counted from their end."""
        for names in self.measures:
            if attribute in names:
                return names.index(attribute) - len(names)
        return None

    @cached_property
    def _widths(self) -> list[int]:
        scheme = finder_named(self.finder).scheme
        pixels = np.zeros((BAND.height, BAND.width, 3), np.uint8)
        blank = Band(pixels, np.zeros((len(scheme.mirror), 2)), scheme)
        return [len(part) for part in self._regions(blank)]

    def _regions(self, band: Band) -> list[np.ndarray]:
        parts = resolve_name(f"attributes.recipes.{self.function}")(band)
        if not any(self.measures):
            return parts
        values = dict(zip(MEASURED, measure(band), strict=True))
        return [
            np.r_[part, [values[name] for name in names]]
            for part, names in zip(parts, self.measures, strict=True)
        ]


_MEASURES = (
    ("narrow_eyes", "bags_under_eyes", "eyeglasses", "eye_makeup"),
    ("thick_eyebrows", "thin_eyebrows", "arched_eyebrows"),
)
# New models are trained on the last version of a name. Earlier ones stay for stored models.
RECIPES = (
    Recipe("rich", 1, "dlib", "boxes:rich"),
    Recipe("rich", 2, "mediapipe", "warped:rich", measures=_MEASURES),
    Recipe("rich", 3, "mediapipe", "warped:rich", measures=_MEASURES, step=1 / 64),
    Recipe("paper", 1, "dlib", "boxes:paper", four_regions=True),
    Recipe("paper", 1, "mediapipe", "boxes:paper", four_regions=True),
)
DEFAULT_RECIPE = "rich"


def recipe_named(name: str, finder: str) -> Recipe:
    recipes = {recipe.name: recipe for recipe in RECIPES if recipe.finder == finder}
    if name not in recipes:
        raise CurateError(f"There are no features {name!r}. Choose from {', '.join(recipes)}.")
    return recipes[name]


def recipe_with_key(key: str) -> Recipe:
    """The recipe that a stored model was trained on."""
    recipes = {recipe.key: recipe for recipe in RECIPES}
    if key not in recipes:
        raise CurateError(
            f"The attribute models were trained on the features {key}, but this version computes "
            f"{', '.join(recipes)}. Run `curate train-attributes` again, and then "
            "`curate train-matcher` if you use one."
        )
    return recipes[key]
