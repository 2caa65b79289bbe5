"""dlib's face recognition network (Davis King, 2017), run with NumPy.

The `dlib-bin` wheel has no BLAS and takes ten times as long as these matrix products. The network
is a ResNet of 29 convolutions from a 150 px face to 128 values.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from data_manifests.model_files import locate_model

SIDE = 150
_MEAN_COLOUR = np.array([122.782, 117.001, 104.298], np.float32)
# The filters of each residual block. A block that halves the picture is marked by True.
_BLOCKS = (
    [(32, False)] * 3
    + [(64, True), *[(64, False)] * 3]
    + [(128, True), *[(128, False)] * 2]
    + [(256, True), *[(256, False)] * 2]
    + [(256, True)]
)
# More faces at once no longer fit the processor's cache.
_BATCH = 4


class _Convolution(NamedTuple):
    """`weights` is (rows x columns x channels, filters), scaled as the next layer would."""

    weights: np.ndarray
    bias: np.ndarray
    size: int
    stride: int

    def __call__(self, maps: np.ndarray) -> np.ndarray:
        if self.stride == 1:  # dlib pads only where it does not stride.
            padded = np.zeros(np.add(maps.shape, (0, 2, 2, 0)), np.float32)
            padded[:, 1:-1, 1:-1] = maps
            maps = padded
        windows = sliding_window_view(maps, (self.size, self.size), axis=(1, 2))
        windows = windows[:, :: self.stride, :: self.stride].transpose(0, 1, 2, 4, 5, 3)
        result = windows.reshape(-1, len(self.weights)) @ self.weights
        result += self.bias
        return result.reshape(*windows.shape[:3], -1)


def weights_file() -> Path:
    return locate_model("dlib_resnet")


def run(faces: np.ndarray, blocks: Sequence[int] = ()) -> tuple[np.ndarray, list[np.ndarray]]:
    """The (faces, 128) embeddings of (faces, 150, 150, 3) RGB pixels, and these blocks' maps."""
    batches = (_forward(faces[n : n + _BATCH], blocks) for n in range(0, len(faces), _BATCH))
    embeddings, *maps = map(np.concatenate, zip(*batches, strict=True))
    return embeddings, maps


def _forward(faces: np.ndarray, blocks: Sequence[int]) -> list[np.ndarray]:
    (first, *others), last = _layers()
    maps = _rectified(_max_pool(first((faces.astype(np.float32) - _MEAN_COLOUR) / 256)))
    outputs = []
    for inner, outer in zip(others[::2], others[1::2], strict=True):
        change = outer(_rectified(inner(maps)))
        maps = _rectified(_padded_sum(change, maps if inner.stride == 1 else _mean_pool(maps)))
        outputs.append(maps)
    return [maps.mean(axis=(1, 2)) @ last, *(outputs[block] for block in blocks)]


def _rectified(maps: np.ndarray) -> np.ndarray:
    return np.maximum(maps, 0, out=maps)


def _max_pool(maps: np.ndarray) -> np.ndarray:
    rows = np.maximum(np.maximum(maps[:, :-2:2], maps[:, 1:-1:2]), maps[:, 2::2])
    return np.maximum(np.maximum(rows[:, :, :-2:2], rows[:, :, 1:-1:2]), rows[:, :, 2::2])


def _mean_pool(maps: np.ndarray) -> np.ndarray:
    rows = maps[:, :-1:2] + maps[:, 1::2]
    return (rows[:, :, :-1:2] + rows[:, :, 1::2]) / 4


def _padded_sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """dlib adds maps of different shapes as if the smaller were filled up with zeros."""
    if first.shape == second.shape:
        return np.add(first, second, out=first)
    total = np.zeros(np.maximum(first.shape, second.shape), np.float32)
    for maps in first, second:
        total[tuple(map(slice, maps.shape))] += maps
    return total


@cache
def _layers() -> tuple[list[_Convolution], np.ndarray]:
    """The convolutions, and the final projection. The file's checksum guarantees its layout."""
    data, position = weights_file().read_bytes(), 0

    def parameters(layer: bytes) -> np.ndarray:
        """The next such layer's tensor: after its name come a version, four sizes and floats."""
        nonlocal position
        position = data.index(layer, position) + len(layer)
        numbers = []
        for _ in range(5):
            start = position + 1
            position = start + data[position]  # A number starts with its length in bytes.
            numbers.append(int.from_bytes(data[start:position], "little"))
        values = np.frombuffer(data, "<f4", np.prod(numbers[1:]), position)
        position += values.nbytes
        return values

    shapes = [(32, 7, 2)]
    for filters, halves in _BLOCKS:
        shapes += [(filters, 3, 2 if halves else 1), (filters, 3, 1)]
    convolutions = []
    for filters, size, stride in shapes:
        values = parameters(b"con_4")
        scale, shift = parameters(b"affine_").reshape(2, filters)
        kernels = values[:-filters].reshape(filters, -1, size, size).transpose(0, 2, 3, 1)
        weights = (kernels.reshape(filters, -1) * scale[:, None]).T
        convolutions.append(_Convolution(weights, values[-filters:] * scale + shift, size, stride))
    # This layer's name is followed by its numbers of outputs and inputs.
    return convolutions, parameters(b"fc_2\x01\x80\x02\x00\x01").reshape(256, 128).copy()
