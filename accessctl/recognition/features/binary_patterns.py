"""Local binary patterns on Gabor responses: LGBP and E-GV-LBP.

After "Near-infrared face recognition by fusion of E-GV-LBP and FKNN". The treatment of the bank's ends
and the pooling of all 40 planes into one histogram a block are reconstructions.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.contract import Faces
from accessctl.recognition.features.gabor import gabor_responses, magnitude_and_phase
from accessctl.recognition.features.pixels import Floats, Grid, Size, flatten, resize

Codes = NDArray[np.uint8]

# Neighbours as (scale, direction, row, column) steps, from bit 0 to bit 7.
Steps = Sequence[tuple[int, int, int, int]]
_LBP_STEPS = [
    (0, 0, *step) for step in ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
]
_VOLUME_STEPS = [
    (0, -1, 0, 0),
    (0, 0, -1, 0),
    (-1, 0, 0, 0),
    (0, 0, 0, 1),
    (0, 1, 0, 0),
    (0, 0, 1, 0),
    (1, 0, 0, 0),
    (0, 0, 0, -1),
]


def plane_codes(volume: Floats) -> Codes:
    """Plain LBP in each plane of a ``(scales, directions, height, width)`` volume."""
    return _encode(volume, _LBP_STEPS)


def volume_codes(volume: Floats) -> Codes:
    """Bits 0 and 4 compare directions, which wrap; 2 and 6 scales, which do not; odd bits, pixels."""
    return _encode(volume, _VOLUME_STEPS)


def lgbp(faces: Faces, size: Size = (64, 64), grid: Grid = (8, 8)) -> Floats:
    """``(n, 2 * blocks * 256)``: the share of each code in each block, for magnitude, then phase."""
    return _histograms(resize(faces, size), plane_codes, grid)


def egvlbp(faces: Faces, size: Size = (64, 64), grid: Grid = (8, 8)) -> Floats:
    """``(n, 2 * blocks * 256)``: the share of each code in each block, for magnitude, then phase."""
    return _histograms(resize(faces, size), volume_codes, grid)


def _encode(volume: Floats, steps: Steps) -> Codes:
    """A bit is set where the neighbour is at least the centre."""
    padded = np.empty([length + 2 for length in volume.shape], np.float32)
    padded[1:-1, 1:-1, 1:-1, 1:-1] = volume
    padded[..., 0], padded[..., -1] = padded[..., 1], padded[..., -2]
    padded[:, :, 0], padded[:, :, -1] = padded[:, :, 1], padded[:, :, -2]
    padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]
    padded[0], padded[-1] = padded[1], padded[-2]

    # In the flat array each neighbour is a fixed distance away, so a comparison is one contiguous pass.
    flat, strides = padded.ravel(), np.array(padded.strides) // padded.itemsize
    first, last = strides.sum(), flat.size - strides.sum()
    codes = np.zeros(flat.size, np.uint8)
    inner = codes[first:last]
    for distance in np.array(steps[::-1]) @ strides:
        inner += inner
        inner += (flat[first + distance : last + distance] >= flat[first:last]).view(np.uint8)
    return codes.reshape(padded.shape)[1:-1, 1:-1, 1:-1, 1:-1]


def _histograms(faces: Floats, encode: Callable[[Floats], Codes], grid: Grid) -> Floats:
    blocks = grid[0] * grid[1]
    first_bins = _first_bins(faces.shape[1], faces.shape[2], grid)
    histograms = np.empty((len(faces), 2, blocks, 256), np.float32)
    for index, face in enumerate(faces):
        for part, volume in enumerate(magnitude_and_phase(gabor_responses(face))):
            bins = (encode(volume) + first_bins).ravel()
            histograms[index, part] = np.bincount(bins, minlength=blocks * 256).reshape(blocks, 256)
    histograms /= histograms.sum(axis=-1, keepdims=True)
    return flatten(histograms)


@lru_cache(maxsize=4)
def _first_bins(height: int, width: int, grid: Grid) -> NDArray[np.intp]:
    """For each pixel, where its block's histogram starts."""
    rows, columns = np.arange(height) * grid[0] // height, np.arange(width) * grid[1] // width
    return (rows[:, None] * grid[1] + columns) * 256
