"""Translates a published network from ONNX to LiteRT, which runs it several times as fast as OpenCV does.

It knows the operators of SFace and the MiniFASNets, as those files use them, and is given no other files.
ONNX puts a picture's channels before its rows, and LiteRT puts them last.
"""

from typing import Any

import numpy as np
from ai_edge_litert.schema_py_generated import Padding
from numpy.typing import NDArray

from accessctl.vision.runtime import onnx_file
from accessctl.vision.runtime.litert_file import LiteRtFile
from accessctl.vision.runtime.onnx_file import Layer

Weights = NDArray[np.float32]
Constants = dict[str, NDArray[Any]]


def translate(file: bytes, side: int, eight_bit: bool = False) -> bytes:
    """The result takes a square picture of this side, with three channels.

    With ``eight_bit``, the layers that mix channels, which are most of the work, compute in integers.
    LiteRT finds the scale of each pixel's values as it runs, so no sample faces are needed to set one.
    """
    layers, constants = onnx_file.read(file)
    return _Translation(_unpack_weights(layers, constants), constants, side, eight_bit).as_bytes()


class _Translation:
    def __init__(self, layers: list[Layer], constants: Constants, side: int, eight_bit: bool) -> None:
        self._layers, self._constants, self._eight_bit = layers, constants, eight_bit
        self._file = LiteRtFile([1, side, side, 3])
        self._tensors = {layers[0].inputs[0]: self._file.input}
        self._normalizations = {
            layer.inputs[0]: layer for layer in layers if layer.operator == "BatchNormalization"
        }

    def as_bytes(self) -> bytes:
        for layer in self._layers:
            self._tensors[layer.output] = self._layer(layer, self._tensors[layer.inputs[0]])
        return self._file.as_bytes(self._tensors[self._layers[-1].output])

    def _layer(self, layer: Layer, source: int) -> int:
        file, shape = self._file, self._file.shape(source)
        match layer.operator:
            case "Conv":
                return self._convolution(layer, source)
            case "Gemm" | "MatMul":
                return self._dense(layer, source)
            case "BatchNormalization" if layer.inputs[0] in self._normalizations:
                scale, shift = self._scale_and_shift(layer)
                scaled = file.operator("MUL", [source, file.constant(scale)], shape)
                return file.operator("ADD", [scaled, file.constant(shift)], shape)
            case "BatchNormalization" | "Dropout" | "Flatten":
                return source  # The first is part of the layer before it, and the last of the layer after it.
            case "Add" | "Sub" | "Mul" | "PRelu":
                other = layer.inputs[1]
                if other in self._constants:
                    self._tensors[other] = file.constant(self._constants[other].ravel())
                return file.operator(layer.operator.upper(), [source, self._tensors[other]], shape)
            case "Relu":
                return file.operator("RELU", [source], shape)
            case "Sigmoid":
                return file.operator("LOGISTIC", [source], shape)
            case "GlobalAveragePool":
                axes = file.integers([1, 2])
                return file.operator(
                    "MEAN", [source, axes], [1, 1, 1, shape[3]], "ReducerOptions", keepDims=True
                )
        raise NotImplementedError(f"The ONNX operator {layer.operator} cannot be translated.")

    def _convolution(self, layer: Layer, source: int) -> int:
        file, attributes = self._file, layer.attributes
        weights, bias = self._normalized(layer, self._constants[layer.inputs[1]])
        outputs, _, kernel, _ = weights.shape
        stride, margin = attributes["strides"][0], attributes["pads"][0]
        _, rows, columns, channels = file.shape(source)
        shape = [1, *((side + 2 * margin - kernel) // stride + 1 for side in (rows, columns)), outputs]
        if kernel == stride == 1:
            return self._product(source, weights.reshape(outputs, -1), bias, shape)
        if margin and stride > 1:  # LiteRT's own padding would be on two sides only.
            margins = file.integers([[0, 0], [margin] * 2, [margin] * 2, [0, 0]])
            source = file.operator(
                "PAD", [source, margins], [1, rows + 2 * margin, columns + 2 * margin, channels]
            )
        padding = Padding.SAME if margin and stride == 1 else Padding.VALID
        settings = {"padding": padding, "strideH": stride, "strideW": stride}
        if attributes["group"] == 1:
            inputs = [source, file.constant(weights.transpose(0, 2, 3, 1)), file.constant(bias)]
            return file.operator("CONV_2D", inputs, shape, "Conv2DOptions", **settings)
        inputs = [source, file.constant(weights.transpose(1, 2, 3, 0)), file.constant(bias)]
        return file.operator(
            "DEPTHWISE_CONV_2D", inputs, shape, "DepthwiseConv2DOptions", depthMultiplier=1, **settings
        )

    def _dense(self, layer: Layer, source: int) -> int:
        weights = self._constants[layer.inputs[1]]
        weights, bias = self._normalized(layer, weights if layer.attributes.get("transB") else weights.T)
        file, shape = self._file, self._file.shape(source)
        if len(shape) == 4:  # The weights expect the values in ONNX's order.
            order, size = [0, 3, 1, 2], [1, weights.shape[1]]
            turned = file.operator("TRANSPOSE", [source, file.integers(order)], [shape[i] for i in order])
            source = file.operator("RESHAPE", [turned, file.integers(size)], size)
        return self._product(source, weights, bias, [1, len(bias)])

    def _product(self, source: int, weights: Weights, bias: Weights, shape: list[int]) -> int:
        file = self._file
        stored = file.eight_bit_constant(weights) if self._eight_bit else file.constant(weights)
        inputs = [source, stored, file.constant(bias)]
        settings = {"keepNumDims": True, "asymmetricQuantizeInputs": True}
        return file.operator("FULLY_CONNECTED", inputs, shape, "FullyConnectedOptions", **settings)

    def _normalized(self, layer: Layer, weights: Weights) -> tuple[Weights, Weights]:
        """A layer's weights and bias, with the batch normalization that follows it worked in."""
        bias = (
            self._constants[layer.inputs[2]] if len(layer.inputs) > 2 else np.zeros(len(weights), np.float32)
        )
        if (normalization := self._normalizations.pop(layer.output, None)) is None:
            return weights, bias
        scale, shift = self._scale_and_shift(normalization)
        weights = np.require(weights, requirements="W")  # SFace's are too large to copy without need.
        weights *= scale.reshape(-1, *[1] * (weights.ndim - 1))
        return weights, bias * scale + shift

    def _scale_and_shift(self, normalization: Layer) -> tuple[Weights, Weights]:
        gain, offset, mean, variance = (self._constants[name] for name in normalization.inputs[1:])
        scale: Weights = gain / np.sqrt(variance + normalization.attributes["epsilon"])
        return scale, offset - mean * scale


def _unpack_weights(layers: list[Layer], constants: Constants) -> list[Layer]:
    """Add to the constants what the layers that only unpack weights give, and return the other layers."""
    others = []
    for layer in layers:
        values = [constants[name] for name in layer.inputs if name in constants]
        if layer.operator == "DequantizeLinear":
            constants[layer.output] = _dequantized(*values)
        elif layer.operator == "Reshape":
            constants[layer.output] = values[0].reshape(values[1])
        elif layer.operator != "Constant":  # The only one is the rate of a dropout, which is left out.
            others.append(layer)
    return others


def _dequantized(levels: NDArray[np.int8], scales: Weights, zeros: NDArray[np.int8]) -> Weights:
    """Each block of neighbouring values has a scale and a zero of its own."""
    blocks = levels.reshape(scales.size, -1).astype(np.float32)
    blocks -= zeros.reshape(-1, 1)
    blocks *= scales.reshape(-1, 1)
    return blocks.reshape(levels.shape)
