"""Keeps a dataclass of arrays in one ``.npz`` file, in half precision."""

import io
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_origin

import numpy as np

Stored = TypeVar("Stored")


def to_bytes(value: object) -> bytes:
    """Its fields are arrays, tuples of arrays, or further such dataclasses."""
    file = io.BytesIO()
    np.savez_compressed(file, **_flattened(value, ""))
    return file.getvalue()


def from_bytes(kind: type[Stored], data: bytes) -> Stored:
    with np.load(io.BytesIO(data)) as stored:
        return _built(kind, {name: stored[name].astype(np.float32) for name in stored.files}, "")


def _flattened(value: Any, path: str) -> dict[str, Any]:
    if is_dataclass(value):
        parts = [(field.name, getattr(value, field.name)) for field in fields(value)]
    elif isinstance(value, tuple):
        parts = [(str(index), part) for index, part in enumerate(value)]
    else:
        return {path: np.asarray(value, np.float16)}
    return {key: array for name, part in parts for key, array in _flattened(part, f"{path}.{name}").items()}


def _built(kind: Any, arrays: dict[str, Any], path: str) -> Any:
    if get_origin(kind) is tuple:
        return tuple(array for key, array in arrays.items() if key.startswith(f"{path}."))
    if path in arrays:
        return arrays[path]
    return kind(**{field.name: _built(field.type, arrays, f"{path}.{field.name}") for field in fields(kind)})
