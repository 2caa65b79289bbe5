"""What the 68 landmarks mean."""

import numpy as np

from periocular.face import LandmarkScheme

SCHEME = LandmarkScheme(
    regions={
        "left_brow": list(range(17, 22)),
        "right_brow": list(range(22, 27)),
        "left_eye": list(range(36, 42)),
        "right_eye": list(range(42, 48)),
    },
    mirror=np.r_[
        16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40,
        54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1,
    ],
    head={
        0: (-72, 5, -60), 16: (72, 5, -60), 8: (0, 118, 5),
        36: (-45, 0, -10), 39: (-17, 0, -2), 42: (17, 0, -2), 45: (45, 0, -10),
        27: (0, -2, 10), 30: (0, 38, 32), 33: (0, 51, 19), 31: (-13, 47, 12), 35: (13, 47, 12),
        48: (-26, 73, 2), 54: (26, 73, 2),
    },
)  # fmt: skip
