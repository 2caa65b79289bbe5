"""What the 510 landmarks mean.

The first 468 are MediaPipe's face mesh, under its own numbers. The iris model adds 16 points of
lids for the left eye and 16 for the right, then 5 points for each iris. Depths are the mesh's.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from periocular.face import LandmarkScheme

MESH_POINTS = 468
LEFT_LIDS, RIGHT_LIDS = np.arange(468, 484), np.arange(484, 500)
LEFT_IRIS, RIGHT_IRIS = np.arange(500, 505), np.arange(505, 510)
# Among an eye's 16 points: the outer and inner corners, and those with three points of each lid.
CORNERS = [0, 8]
OUTLINE = [0, 2, 4, 6, 8, 14, 12, 10]

# The mesh numbers its midline and left half first, and then its right half in the same order.
_MIDLINE = [0, 1, 2, 4, 5, 6, *range(8, 20), 94, 151, 152, 164, 168, 175, 195, 197, 199, 200]
_LEFT = np.r_[np.delete(np.arange(248), _MIDLINE), LEFT_LIDS, LEFT_IRIS]
_RIGHT = np.r_[248:MESH_POINTS, RIGHT_LIDS, RIGHT_IRIS]
MIRROR = np.arange(510)
MIRROR[_LEFT], MIRROR[_RIGHT] = _RIGHT, _LEFT

# The mesh's own, rougher lids, in the iris model's order.
_MESH_LIDS = [33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173]
MESH_LIDS = np.array([_MESH_LIDS, MIRROR[_MESH_LIDS]])
# Along the top from the outer end, and back along the bottom.
_BROW = [70, 63, 105, 66, 107, 55, 65, 52, 53, 46]


def eye_centre(corners: np.ndarray) -> np.ndarray:
    """The point between an eye's outer and inner corners that lies under a forward-looking pupil.

    Unlike the pupil and the lids, the corners stay put when the eye looks aside or blinks.
    """
    return 0.54 * corners[..., 0, :2] + 0.46 * corners[..., 1, :2]


class _Scheme(LandmarkScheme):
    def eye_centres(self, landmarks: np.ndarray) -> np.ndarray:
        return eye_centre(landmarks[[LEFT_LIDS[CORNERS], RIGHT_LIDS[CORNERS]]])

    def stretch(self, landmarks: np.ndarray) -> float:
        weights = _stretch_weights()
        return float(weights[0] + weights[1:] @ proportions(landmarks))


def proportions(landmarks: np.ndarray) -> np.ndarray:
    """The shape of the face, whatever its size and pose, and the same for its mirror image."""
    points = SCHEME.facing_front(landmarks)
    points = (points + points[MIRROR] * (-1, 1, 1)) / 2
    return (points[np.r_[_MIDLINE, _LEFT]] / points.std()).ravel()


@cache
def _stretch_weights() -> np.ndarray:
    """A constant, then a weight for each proportion. `benchmarks/fit_stretch.py` fits them."""
    with files(__package__).joinpath("stretch.npy").open("rb") as file:
        return np.load(file)


SCHEME = _Scheme(
    regions={
        "left_brow": _BROW,
        "right_brow": MIRROR[_BROW].tolist(),
        "left_eye": LEFT_LIDS[OUTLINE].tolist(),
        "right_eye": RIGHT_LIDS[OUTLINE].tolist(),
        "left_iris": LEFT_IRIS.tolist(),
        "right_iris": RIGHT_IRIS.tolist(),
    },
    mirror=MIRROR,
    # The mean mesh of frontal London Set faces. Only the upper face, which no mask hides.
    head={
        10: (0, -54, 5), 168: (0, -6, 11), 6: (0, 1, 15), 1: (0, 37, 33),
        33: (-45, 0, -11), 263: (45, 0, -11), 133: (-17, 1, -6), 362: (17, 1, -6),
        105: (-40, -24, 2), 334: (40, -24, 2), 54: (-59, -33, -26), 284: (59, -33, -26),
        127: (-68, 8, -61), 356: (68, 8, -61), 50: (-48, 32, -4), 280: (48, 32, -4),
    },
    dimensions=3,
)  # fmt: skip
