"""dlib's face recognition network (Davis King, 2017), run with LiteRT.

The `dlib-bin` wheel has no BLAS and takes twenty times as long. The network is a ResNet of 29
convolutions from a 150 px face to 128 values.
"""

import mmap
import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from data_manifests.model_files import locate_model
from periocular.litert import Graph, Runner

SIDE = 150
# A whole row of it, since NumPy is slow to repeat only three values.
_MEAN_COLOUR = np.full((SIDE, 3), [122.782, 117.001, 104.298], np.float32)
# The filters of each residual block. A block that halves the picture is marked by True.
_BLOCKS = (
    [(32, False)] * 3
    + [(64, True), *[(64, False)] * 3]
    + [(128, True), *[(128, False)] * 2]
    + [(256, True), *[(256, False)] * 2]
    + [(256, True)]
)
# Threads share one copy of the network, which is large and slow to load.
_TURN = threading.Lock()


def weights_file() -> Path:
    return locate_model("dlib_resnet")


def run(
    faces: np.ndarray, blocks: Iterable[int] = (), *, roughly: bool = False
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The (faces, 128) embeddings of (faces, 150, 150, 3) RGB pixels, and these blocks' maps.

    With `roughly` it works in 8 bits: three times as fast, and off by about 1%.
    """
    with _TURN:
        network, projection = _network(tuple(blocks), roughly)
        outputs = [network((face.astype(np.float32) - _MEAN_COLOUR) / 256) for face in faces]
    last, *maps = map(np.array, zip(*outputs, strict=True))
    return last.mean(axis=(1, 2)) @ projection, maps


@cache
def _network(blocks: tuple[int, ...], roughly: bool) -> tuple[Runner, np.ndarray]:
    """The convolutions, which give the last block's maps and these, and the final projection."""
    weights, graph = _Weights(), Graph(SIDE)
    convolve = graph.convolve_roughly if roughly else graph.convolve
    maps = graph.halve(convolve(0, *weights.convolution(32, 7), 2, rectify=True), "MAX", 3)
    outputs = []
    for filters, halves in _BLOCKS:
        inner = convolve(maps, *weights.convolution(filters, 3), 2 if halves else 1, rectify=True)
        change = convolve(inner, *weights.convolution(filters, 3), 1, rectify=False)
        maps = graph.add_and_rectify(change, graph.halve(maps, "AVERAGE", 2) if halves else maps)
        outputs.append(maps)
    return graph.finish([maps, *(outputs[block] for block in blocks)]), weights.projection()


class _Weights:
    """dlib's file, read from the first layer on. The file's checksum guarantees its layout."""

    def __init__(self) -> None:
        with weights_file().open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._position = 0

    def convolution(self, filters: int, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The kernels and biases, scaled as the layer after them would."""
        values = self._next(b"con_4")
        scale, shift = self._next(b"affine_").reshape(2, filters)
        kernels = values[:-filters].reshape(filters, -1, size, size).transpose(0, 2, 3, 1)
        scaled = np.multiply(kernels, scale[:, None, None, None], order="C")
        return scaled, values[-filters:] * scale + shift

    def projection(self) -> np.ndarray:
        # This layer's name is followed by its numbers of outputs and inputs.
        return self._next(b"fc_2\x01\x80\x02\x00\x01").reshape(256, 128).copy()

    def _next(self, layer: bytes) -> np.ndarray:
        """The next such layer's tensor: after its name come a version, four sizes and floats."""
        data = self._data
        position = data.find(layer, self._position) + len(layer)
        numbers = []
        for _ in range(5):
            start = position + 1
            position = start + data[position]  # A number starts with its length in bytes.
            numbers.append(int.from_bytes(data[start:position], "little"))
        values = np.frombuffer(data, "<f4", np.prod(numbers[1:]), position)
        self._position = position + values.nbytes
        return values
