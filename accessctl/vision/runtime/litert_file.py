"""Writes a network in LiteRT's file format, one operator at a time."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

_TYPES = {
    np.dtype(np.float32): schema.TensorType.FLOAT32,
    np.dtype(np.int32): schema.TensorType.INT32,
    np.dtype(np.int8): schema.TensorType.INT8,
}
_FORMAT_VERSION = 3
_ROOM_FOR_TABLES = 200_000


class LiteRtFile:
    """A network with one input and one output. A tensor is known by its number."""

    def __init__(self, input_shape: Sequence[int]) -> None:
        self._tensors: list[Any] = []
        self._buffers = [schema.BufferT()]  # The format keeps the first one empty.
        self._operators: list[Any] = []
        self._codes: list[int] = []
        self.input = self._tensor(input_shape)

    def shape(self, tensor: int) -> list[int]:
        return self._tensors[tensor].shape

    def constant(self, values: NDArray[Any]) -> int:
        self._buffers.append(schema.BufferT(data=np.ascontiguousarray(values).ravel().view(np.uint8)))
        return self._tensor(values.shape, type=_TYPES[values.dtype], buffer=len(self._buffers) - 1)

    def integers(self, values: Sequence[int] | Sequence[Sequence[int]]) -> int:
        return self.constant(np.array(values, np.int32))

    def eight_bit_constant(self, rows: NDArray[np.float32]) -> int:
        """Rounded to 8 bits, with a scale for each row. LiteRT then multiplies by it in integers."""
        scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)) / 127, np.float32(1e-20))
        levels = np.empty(rows.shape, np.int8)
        for level, row, scale in zip(levels, rows, scales, strict=True):
            level[:] = np.rint(row / scale)
        tensor = self.constant(levels)
        self._tensors[tensor].quantization = schema.QuantizationParametersT(
            scale=scales, zeroPoint=np.zeros(len(scales), np.int64)
        )
        return tensor

    def operator(
        self, name: str, inputs: Sequence[int], shape: Sequence[int], options: str = "", **settings: object
    ) -> int:
        """Returns its output, which has this shape. The names are those of LiteRT's schema."""
        code = getattr(schema.BuiltinOperator, name)
        if code not in self._codes:
            self._codes.append(code)
        output = self._tensor(shape)
        operator = schema.OperatorT(opcodeIndex=self._codes.index(code), inputs=inputs, outputs=[output])
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = getattr(schema, f"{options}T")(**settings)
        self._operators.append(operator)
        return output

    def as_bytes(self, output: int) -> bytes:
        graph = schema.SubGraphT(
            tensors=self._tensors, inputs=[self.input], outputs=[output], operators=self._operators
        )
        codes = [schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code) for code in self._codes]
        model = schema.ModelT(
            version=_FORMAT_VERSION, operatorCodes=codes, subgraphs=[graph], buffers=self._buffers
        )
        builder = flatbuffers.Builder(sum(len(b.data) for b in self._buffers[1:]) + _ROOM_FOR_TABLES)
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _tensor(self, shape: Sequence[int], **fields: object) -> int:
        self._tensors.append(schema.TensorT(shape=[int(side) for side in shape], **fields))
        return len(self._tensors) - 1
