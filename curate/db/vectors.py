"""How the cache stores a feature vector. They are most of a workspace, so they are packed."""

import numpy as np
import pyarrow as pa

from attributes.features import Recipe


def packed(vector: np.ndarray, recipe: Recipe) -> bytes:
    if not recipe.step:
        return vector.astype("<f2").tobytes()
    steps = (vector.astype(np.float32) / recipe.step).astype("<i2")
    # Neighbours are alike. With the sign in the lowest bit, most high bytes are then zero.
    changes = np.diff(steps, prepend=np.int16(0))
    unsigned = changes << 1 ^ changes >> 15
    return pa.compress(unsigned.view("u1").reshape(-1, 2).T.tobytes(), "zstd", asbytes=True)


def unpacked(stored: bytes, recipe: Recipe) -> np.ndarray:
    if not recipe.step:
        return np.frombuffer(stored, "<f2")
    low, high = np.frombuffer(pa.decompress(stored, 2 * recipe.width, "zstd"), "u1").reshape(2, -1)
    unsigned = high.astype(np.uint16) << 8 | low
    changes = (unsigned >> 1 ^ -(unsigned & 1)).view(np.int16)
    return changes.cumsum(dtype=np.int16) * np.float32(recipe.step)
