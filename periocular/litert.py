"""Running networks with LiteRT, and putting one together from its weights."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

# In a model's bytes the weights follow the list of layers, which spares copying them twice.
_WEIGHTS_START, _ALIGNMENT = 1 << 16, 64
_STDERR_LOCK = threading.Lock()


class Runner:
    """A loaded network with one input. It holds buffers, so it serves one thread at a time."""

    def __init__(self, model: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with _without_native_messages():
            self._interpreter = Interpreter(model_content=model, num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        self._interpreter.set_tensor(self._input, values[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


class Graph:
    """A network in the making. Each method adds a layer, and returns the number of its maps.

    Maps are square. Number 0 is the input, an RGB picture with sides of `side` pixels.
    """

    def __init__(self, side: int) -> None:
        from ai_edge_litert import schema_py_generated

        self._schema = schema = schema_py_generated
        self._graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
        self._model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self._graph], buffers=[schema.BufferT()]
        )
        self._weights: list[bytes | memoryview] = []
        self._tensor((1, side, side, 3))

    def convolve(
        self, maps: int, kernels: np.ndarray, bias: np.ndarray, stride: int, *, rectify: bool
    ) -> int:
        """`kernels` is (filters, rows, columns, channels). Only a stride of 1 is padded."""
        return self._convolve(maps, self._constant(kernels), bias, stride, rectify)

    def convolve_roughly(
        self, maps: int, kernels: np.ndarray, bias: np.ndarray, stride: int, *, rectify: bool
    ) -> int:
        """Like `convolve`, in 8 bits."""
        scales = np.abs(kernels).max(axis=(1, 2, 3)) / 127 + 1e-20
        weights = self._constant(np.rint(kernels / scales[:, None, None, None]).astype(np.int8))
        self._graph.tensors[weights].quantization = self._schema.QuantizationParametersT(
            scale=scales, zeroPoint=np.zeros(len(scales), np.int64)
        )
        return self._convolve(maps, weights, bias, stride, rectify)

    def halve(self, maps: int, pooling: str, size: int) -> int:
        """`pooling` is MAX or AVERAGE, over windows of this size."""
        _, side, _, channels = self._shape(maps)
        side = (side - size) // 2 + 1
        options = self._schema.Pool2DOptionsT(self._schema.Padding.VALID, 2, 2, size, size)
        return self._layer(f"{pooling}_POOL_2D", [maps], (1, side, side, channels), options)

    def add_and_rectify(self, first: int, second: int) -> int:
        """Where their shapes differ, the smaller is filled up with zeros."""
        shape = np.maximum(self._shape(first), self._shape(second)).tolist()
        options = self._schema.AddOptionsT(self._schema.ActivationFunctionType.RELU)
        return self._layer("ADD", [self._pad(m, shape) for m in (first, second)], shape, options)

    def finish(self, outputs: Sequence[int]) -> Runner:
        import flatbuffers

        self._graph.outputs = list(outputs)
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return Runner(b"".join([builder.Output().ljust(_WEIGHTS_START, b"\0"), *self._weights]))

    def _convolve(
        self, maps: int, weights: int, bias: np.ndarray, stride: int, rectify: bool
    ) -> int:
        side, padding = self._shape(maps)[1], self._schema.Padding.SAME
        if stride > 1:
            side = (side - self._shape(weights)[1]) // stride + 1
            padding = self._schema.Padding.VALID
        activations = self._schema.ActivationFunctionType
        options = self._schema.Conv2DOptionsT(
            padding, stride, stride, activations.RELU if rectify else activations.NONE
        )
        inputs = [maps, weights, self._constant(bias)]
        return self._layer("CONV_2D", inputs, (1, side, side, len(bias)), options)

    def _pad(self, maps: int, shape: list[int]) -> int:
        margins = np.column_stack([np.zeros(4), np.subtract(shape, self._shape(maps))])
        if not margins.any():
            return maps
        inputs = [maps, self._constant(margins.astype(np.int32))]
        return self._layer("PAD", inputs, shape, self._schema.PadOptionsT())

    def _layer(self, name: str, inputs: list[int], shape: Sequence[int], options: Any) -> int:
        schema, codes, output = self._schema, self._model.operatorCodes, self._tensor(shape)
        code = getattr(schema.BuiltinOperator, name)
        kind = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self._graph.operators.append(schema.OperatorT(len(codes), inputs, [output], kind, options))
        codes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
        return output

    def _constant(self, values: np.ndarray) -> int:
        buffers, start = self._model.buffers, _WEIGHTS_START + sum(map(len, self._weights))
        buffers.append(self._schema.BufferT(offset=start, size=values.nbytes))
        self._weights += values.ravel().view(np.uint8).data, bytes(-values.nbytes % _ALIGNMENT)
        kind = getattr(self._schema.TensorType, values.dtype.name.upper())
        return self._tensor(values.shape, type=kind, buffer=len(buffers) - 1)

    def _tensor(self, shape: Sequence[int], **fields: int) -> int:
        tensors = self._graph.tensors
        tensors.append(self._schema.TensorT(list(shape), name=str(len(tensors)), **fields))
        return len(tensors) - 1

    def _shape(self, tensor: int) -> list[int]:
        return self._graph.tensors[tensor].shape


@contextmanager
def _without_native_messages() -> Iterator[None]:
    """LiteRT's C++ code announces itself on standard error, and has no setting to stop that."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere:
        original = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
