"""Generated variations of real faces, for benchmarks that need more images than there are."""

import cv2
import numpy as np
from loky import get_reusable_executor

_GRID = 7


def write_variations(photos, folder, count, side=None):
    """Each is warped smoothly and given a grain of its own, so most are no copy of another.

    With `side`, the photos are first enlarged to squares of that many pixels.
    """
    folder.mkdir(parents=True)
    paths = [folder / f"{number:06}.jpg" for number in range(count)]
    sources = [photos[number % len(photos)] for number in range(count)]
    with get_reusable_executor() as pool:
        list(pool.map(_write, sources, paths, range(count), [side] * count, chunksize=20))
    return paths


def _write(source, path, seed, side):
    cv2.setNumThreads(1)
    random, pixels = np.random.default_rng(seed), cv2.imread(str(source))
    if side:
        pixels = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_LANCZOS4)
    height, width = pixels.shape[:2]

    def field(shape, spread):
        values = random.normal(0, spread, shape).astype(np.float32)
        return cv2.resize(values, (width, height), interpolation=cv2.INTER_CUBIC)

    places = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    places += field((_GRID, _GRID, 2), 0.012 * width)
    warped = cv2.remap(pixels, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    cv2.imwrite(
        str(path),
        np.clip(warped + field((90, 90), 3)[..., None], 0, 255).astype(np.uint8),
        (cv2.IMWRITE_JPEG_QUALITY, 85),
    )
