"""Resizing faces and cutting them into blocks."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.contract import Faces

Floats = NDArray[np.float32]

Size = tuple[int, int]
"""Width, then height, as the papers write it."""

Grid = tuple[int, int]
"""Rows, then columns of blocks."""

Features = Callable[[Faces], Floats]
"""Describes each face of a batch on its own, with nothing learned."""


def resize(faces: Faces, size: Size | None) -> Floats:
    """The faces as floats, at `size` or at their own."""
    if size is None or faces.shape[1:] == size[::-1]:
        return np.asarray(faces, np.float32)
    interpolation = cv2.INTER_AREA if size[0] <= faces.shape[2] else cv2.INTER_LINEAR
    resized = np.empty((len(faces), size[1], size[0]), np.float32)
    for index, face in enumerate(faces):
        resized[index] = cv2.resize(face.astype(np.float32), size, interpolation=interpolation)
    return resized


def flatten(maps: NDArray[Any]) -> Floats:
    """One row a face. Unlike ``reshape(n, -1)``, it accepts an empty batch."""
    return np.asarray(maps, np.float32).reshape(len(maps), math.prod(maps.shape[1:]))


def pixels(faces: Faces, size: Size | None = None) -> Floats:
    """``(n, width * height)`` grey values."""
    return flatten(resize(faces, size))


def equalized_pixels(faces: Faces, size: Size | None = None) -> Floats:
    """Like `pixels`, after histogram equalization."""
    levels = resize(faces, size).round().astype(np.uint8)
    for face in levels:
        face[:] = cv2.equalizeHist(face)
    return flatten(levels)


def unit_length(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis. Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def split_blocks(maps: NDArray[Any], grid: Grid) -> Floats:
    """``(n, height, width, ...)`` to ``(n, blocks, dims)``: equal blocks, row by row.

    Where the grid does not divide the face, neighbours share a line.
    """
    return flatten(maps).take(_block_indices(maps.shape[1:], grid), axis=1)


@lru_cache(maxsize=16)
def _block_indices(shape: tuple[int, ...], grid: Grid) -> NDArray[np.intp]:
    def along(length: int, count: int) -> list[slice]:
        step = math.ceil(length / count)
        starts = (index * (length - step) // max(count - 1, 1) for index in range(count))
        return [slice(start, start + step) for start in starts]

    places = np.arange(math.prod(shape)).reshape(shape)
    return np.array([places[block].ravel() for block in product(*map(along, shape, grid))])


def pixel_blocks(faces: Faces, size: Size | None = (20, 20), grid: Grid = (4, 2)) -> Floats:
    """The features of LRC and B-LRC: downsampled, with the brightest pixel at 1."""
    small = resize(faces, size)
    return split_blocks(small / np.maximum(small.max(axis=(1, 2), keepdims=True), 1), grid)


def affine(values: Floats, weights: Floats) -> Floats:
    """A linear map whose offset is the last row of ``weights``."""
    return values @ weights[:-1] + weights[-1]
