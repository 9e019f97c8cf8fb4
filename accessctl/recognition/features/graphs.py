"""Local graph structures: a pixel's code records where the grey value rises along a path around it.

Yang and others, "Face Recognition with Facial Occlusion Based on Local Cycle Graph Structure
Operator". Paths are (row, column) offsets, reconstructed from the text and its worked examples.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.contract import Faces
from accessctl.recognition.features.pixels import Features, Floats, Size, flatten, resize

Codes = NDArray[np.uint16]
Offset = tuple[int, int]
Path = Sequence[Offset]

C = (0, 0)
_REACH = 2

LGS_PATH = (C, (-1, -1), (1, -1), C, (0, 1), (-1, 2), (1, 2), (0, 1), C)

# Four triangles over the neighbours X1 to X8, which run clockwise from the top left.
LCGS_PATH = (C, (0, -1), (-1, -1), C, (-1, 0), (-1, 1), C, (0, 1), (1, 1), C, (1, 0), (1, -1), C)

MOW_WEIGHTS = (128, 32, 2, 4, 64, 16, 1, 8)


def _wings(near: Offset, first: Offset, second: Offset, mirrored: tuple[Offset, Offset]) -> list[Path]:
    opposite = (-near[0], -near[1])
    return [(C, near, first, second, near), (C, opposite, *mirrored, opposite)]


SLGS_PATHS = {
    0: _wings((0, -1), (-1, -2), (1, -2), ((-1, 2), (1, 2))),
    45: _wings((1, -1), (1, -2), (2, -1), ((-2, 1), (-1, 2))),
    90: _wings((-1, 0), (-2, 1), (-2, -1), ((2, -1), (2, 1))),
    135: _wings((-1, -1), (-2, -1), (-1, -2), ((1, 2), (2, 1))),
}


def lgs(faces: Faces) -> Codes:
    return _encode(faces, [LGS_PATH])


def slgs(faces: Faces) -> Codes:
    return _encode(faces, SLGS_PATHS[0])


def mow_slgs(faces: Faces) -> Codes:
    """The largest of the weighted SLGS codes at four angles."""
    return np.max([_encode(faces, paths, MOW_WEIGHTS) for paths in SLGS_PATHS.values()], axis=0)


def lcgs(faces: Faces) -> Codes:
    return _encode(faces, [LCGS_PATH])


def code_image(operator: Callable[[Faces], Codes], size: Size | None = None) -> Features:
    """The paper's features: every pixel's code, in one row a face."""
    return partial(_code_image, operator, size)


def _code_image(operator: Callable[[Faces], Codes], size: Size | None, faces: Faces) -> Floats:
    return flatten(operator(resize(faces, size)))


def lcgs_image(faces: Faces) -> Floats:
    """The LCGS code of every pixel, in one row a face."""
    return _code_image(lcgs, None, faces)


def _encode(faces: Faces, paths: Sequence[Path], weights: Sequence[int] | None = None) -> Codes:
    """The first edge is the most significant bit, unless `weights` says otherwise."""
    _, height, width = faces.shape
    rows, columns = (np.arange(-_REACH, length + _REACH) for length in (height, width))
    padded = faces.take(rows, axis=1, mode="clip").take(columns, axis=2, mode="clip")
    # In the flat array each neighbour is a fixed distance away, so a comparison is one contiguous pass.
    flat, margin = padded.ravel(), _REACH * len(columns) + _REACH

    def at(offset: Offset) -> Faces:
        start = margin + offset[0] * len(columns) + offset[1]
        return flat[start : start + flat.size - 2 * margin]

    edges = [edge for path in paths for edge in pairwise(path)]
    weights = weights or [1 << bit for bit in reversed(range(len(edges)))]
    codes = np.zeros(flat.size, np.uint16)
    for (start, end), weight in zip(edges, weights, strict=True):
        rises = (at(end) > at(start)).astype(np.uint16)
        rises *= weight
        codes[margin:-margin] += rises
    return codes.reshape(padded.shape)[:, _REACH:-_REACH, _REACH:-_REACH]
