"""Reads the layers and weights of an ONNX file.

Importing the `onnx` package takes most of a second, so the few fields that are needed are named here.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory
from numpy.typing import NDArray

# Each message's fields, with their numbers in onnx.proto. A type in a list is repeated.
_MESSAGES: dict[str, dict[str, tuple[int, str | list[str]]]] = {
    "Model": {"graph": (7, "Graph")},
    "Graph": {"nodes": (1, ["Node"]), "initializers": (5, ["Tensor"])},
    "Node": {
        "inputs": (1, ["string"]),
        "outputs": (2, ["string"]),
        "operator": (4, "string"),
        "attributes": (5, ["Attribute"]),
    },
    "Attribute": {"name": (1, "string"), "f": (2, "float"), "i": (3, "int64"), "ints": (8, ["int64"])},
    "Tensor": {
        "shape": (1, ["int64"]),
        "type": (2, "int32"),
        "floats": (4, ["float"]),
        "name": (8, "string"),
        "raw": (9, "bytes"),
    },
}
_TENSOR_TYPES = {1: "<f4", 3: "i1", 7: "<i8"}


@dataclass(frozen=True)
class Layer:
    operator: str
    inputs: list[str]
    output: str
    attributes: dict[str, Any]


def read(file: bytes) -> tuple[list[Layer], dict[str, NDArray[Any]]]:
    """The layers in the order in which they run, and the constants by name."""
    graph = _Model.FromString(file).graph
    layers = [
        Layer(
            node.operator,
            list(node.inputs),
            node.outputs[0],
            {each.name: list(each.ints) or each.i or each.f for each in node.attributes},
        )
        for node in graph.nodes
    ]
    return layers, {tensor.name: _values(tensor) for tensor in graph.initializers}


def _values(tensor: Any) -> NDArray[Any]:
    kind = _TENSOR_TYPES[tensor.type]
    values = np.array(tensor.floats, kind) if tensor.floats else np.frombuffer(tensor.raw, kind)
    return values.reshape(tensor.shape)


def _declared_model() -> Any:
    declaration = descriptor_pb2.FileDescriptorProto(name="onnx_subset.proto")
    for name, fields in _MESSAGES.items():
        message = declaration.message_type.add(name=name)
        for field_name, (number, kind) in fields.items():
            field = message.field.add(name=field_name, number=number)
            if isinstance(kind, list):
                field.label, kind = field.LABEL_REPEATED, kind[0]
            if kind in _MESSAGES:
                field.type_name = kind
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    return message_factory.GetMessages([declaration])["Model"]


_Model = _declared_model()
