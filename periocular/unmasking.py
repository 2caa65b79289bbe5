"""A drawn lower face, which lets the detector judge a masked one by its eyes and brows.

It only helps to place landmarks. No matcher sees it.
"""

from functools import cache

import cv2
import numpy as np

# In a canvas of this side, the detector's box puts the eyes at about x = 73 and 127, y = 74.
SIDE = 200


def unmasked(canvas: np.ndarray) -> np.ndarray:
    """A grey, levelled face with a plain nose and mouth in the tone of its own skin."""
    shading, cover = _drawing()
    skin = np.percentile(canvas[48:82, 70:130], 70)
    return np.clip(canvas * (1 - cover) + skin * shading * cover, 0, 255).astype(np.uint8)


@cache
def _drawing() -> tuple[np.ndarray, np.ndarray]:
    shading, cover = np.ones((SIDE, SIDE), np.float32), np.zeros((SIDE, SIDE), np.float32)
    for x in 88, 112:
        cv2.line(shading, ((x + 100) // 2, 80), (x, 108), 0.85, 4)
    cv2.ellipse(shading, (100, 113), (13, 3), 0, 0, 360, 0.6, -1)
    cv2.ellipse(shading, (100, 135), (22, 3), 0, 0, 360, 0.5, -1)
    cv2.ellipse(shading, (100, 148), (11, 2), 0, 0, 360, 0.85, -1)
    cv2.ellipse(cover, (100, 92), (50, 74), 0, 0, 180, 1, -1)
    return cv2.GaussianBlur(shading, (0, 0), 2), cv2.GaussianBlur(cover, (0, 0), 4)
