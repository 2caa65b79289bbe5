"""Whether a face looks like an adult's, in a photograph.

The face network's maps serve three linear scores, which `benchmarks/fit_screen.py` fits.
Only their verdict leaves this module: the network's values could identify the person.
"""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from periocular.descriptors import resnet
from periocular.image import grey
from periocular.look import Finding, Look

# The part of the `FACE` frame that the network was trained on: from the forehead to the chin.
_WINDOW = np.s_[28:, 14:242]
# The blocks that are read, and into how many cells a side each is pooled.
_CELLS = {2: 1, 6: 2, 9: 4, 12: 2}


def prepare() -> None:
    """Fetch and check the network's file. Called once, before any worker needs it."""
    resnet.weights_file()


def look_at(aligned: np.ndarray) -> Finding:
    """Screen the RGB pixels of a face in the `FACE` frame."""
    weights, limits = _coefficients()
    views = describe(aligned)
    youth = float(weights[0] @ views.mean(axis=0))
    artwork, animal = (weights[1:] @ views[1]).tolist()
    # A child comes first, so that one who is taken for a doll is still treated as a child.
    scores = {Look.CHILD: youth, Look.YOUNG: youth, Look.ANIMAL: animal, Look.ARTWORK: artwork}
    doubts = (Finding(look, -youth) for look, score in scores.items() if score > limits[look])
    return next(doubts, Finding(Look.ADULT))


def describe(aligned: np.ndarray) -> np.ndarray:
    """(2, values): of the face as it is, and of its mirror image in grey.

    Artworks and animals are told by the second alone, so a black-and-white photo fares like any
    other. Colour helps with age.
    """
    face = cv2.resize(aligned[_WINDOW], (resnet.SIDE, resnet.SIDE), interpolation=cv2.INTER_AREA)
    views = np.array([face, cv2.cvtColor(grey(face)[:, ::-1], cv2.COLOR_GRAY2RGB)])
    parts = []
    for maps, cells in zip(
        resnet.run(views, _CELLS, roughly=True)[1], _CELLS.values(), strict=True
    ):
        step = maps.shape[1] // cells
        whole = maps[:, : cells * step, : cells * step].reshape(2, cells, step, cells, step, -1)
        parts.append(whole.mean(axis=(2, 4)).reshape(2, -1))
    return np.hstack(parts)


@cache
def _coefficients() -> tuple[np.ndarray, dict[str, float]]:
    with files("periocular").joinpath("screen.npz").open("rb") as file, np.load(file) as stored:
        return stored["weights"], {name: float(stored[name]) for name in Look if name in stored}
