"""Products with a large matrix of features, which is never copied whole."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from loky import cpu_count

_ROWS_AT_ONCE = 2048
# A block of this many values takes some milliseconds, which is worth a thread.
_BLOCK_VALUES = 4_000_000
_NARROWEST_BLOCK = 1024


def in_blocks(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`features @ weights`, without a float32 copy of all the features."""
    starts = range(0, max(len(features), 1), _ROWS_AT_ONCE)
    blocks = (features[start : start + _ROWS_AT_ONCE].astype(np.float32) for start in starts)
    return np.concatenate([block @ weights for block in blocks])


def on_all_cores(few: np.ndarray, data: np.ndarray) -> np.ndarray:
    """`few @ data` in the data's precision, for a caller that has limited BLAS to one thread.

    BLAS's own threads spin while they wait for each other, and on busy cores they can take many
    times as long as one. These threads share out blocks of columns and sleep when done. The blocks
    depend on the shape alone, so the result is the same on any number of cores.
    """
    size = np.abs(few).max(axis=1, keepdims=True) + 1e-300
    scaled = (few / size).astype(data.dtype)
    step = max(_NARROWEST_BLOCK, _BLOCK_VALUES // len(data))
    blocks = [data[:, start : start + step] for start in range(0, data.shape[1], step)]
    if len(blocks) == 1:
        return (scaled @ data) * size
    with ThreadPoolExecutor(cpu_count()) as threads:
        return np.hstack(list(threads.map(scaled.__matmul__, blocks))) * size
