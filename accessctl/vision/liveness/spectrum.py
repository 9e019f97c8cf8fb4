"""Measures how far stripes of each width and direction stand out in small tiles of a picture."""

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from accessctl.vision.patches import Levels

TILE = 64
_HALF, _RING_REACH = TILE // 2, 4
CYCLES_DOWN, CYCLES_ACROSS = np.mgrid[-_HALF:_HALF, : _HALF + 1]
"""For each place in a spectrum, how many of its stripes cross a tile. The other half only mirrors this."""

_RING = np.pad(np.zeros((2 * _RING_REACH - 1,) * 2, np.uint8), 1, constant_values=1)
_WINDOW = np.outer(*[np.hanning(TILE + 2)[1:-1].astype(np.float32)] * 2)
_FLOOR = 0.3 * float((_WINDOW**2).sum())
"""It keeps the faint ripples of a smooth picture from standing out."""
_CODEC_PEAK = 1.5
"""How far the grid of 8 pixels that every codec leaves may stand out by itself."""


def _places_with_margin() -> NDArray[np.int_]:
    """Where each frequency, and those in a ring's reach of them, lie in a transform of real values."""
    reach = _HALF + _RING_REACH
    down, across = np.mgrid[-reach:reach, -_RING_REACH : reach + 1]
    mirror = np.where(across % TILE > _HALF, -1, 1)
    return np.asarray(mirror * down % TILE * (_HALF + 1) + mirror * across % TILE)


def _handicaps() -> Levels:
    """What each frequency's peak is lowered by. Coarse ones are never stripes."""
    is_of_grid = ((CYCLES_DOWN + 1) % (TILE // 8) <= 2) & ((CYCLES_ACROSS + 1) % (TILE // 8) <= 2)
    is_fine = np.hypot(CYCLES_DOWN, CYCLES_ACROSS) > _RING_REACH
    return np.where(is_fine, _CODEC_PEAK * is_of_grid, np.inf).astype(np.float32)


_PLACES, _HANDICAPS = _places_with_margin(), _handicaps()


def peaks_in(tiles: Levels, weights: Levels) -> Levels:
    """For each tile, each frequency's log power over the highest in a ring around it, and at least 0.

    An edge makes a ridge in a spectrum, which scores 0. ``weights`` say which pixels count, from 0 to 1.
    """
    ripples = _ripples(tiles.reshape(-1, TILE)).reshape(tiles.shape) * weights * _WINDOW
    spectra = np.fft.rfft2(ripples).reshape(len(tiles), -1)
    power = (spectra.real**2 + spectra.imag**2).astype(np.float32, copy=False).take(_PLACES, axis=1)
    logs = cv2.log(cv2.GaussianBlur(power.reshape(-1, power.shape[2]), (3, 3), 0) + _FLOOR)
    peaks = cv2.subtract(logs, cv2.dilate(logs, _RING)).reshape(power.shape)
    inner = peaks[:, _RING_REACH:-_RING_REACH, _RING_REACH:-_RING_REACH]
    return np.asarray(np.maximum(np.subtract(inner, _HANDICAPS), 0), np.float32)


def _ripples(levels: MatLike) -> MatLike:
    """The fine detail at even strength, so that a few sharp edges do not drown a faint stripe."""
    detail = levels - cv2.GaussianBlur(levels, (7, 7), 4)
    return np.asarray(detail / np.sqrt(cv2.GaussianBlur(detail * detail, (7, 7), 4) + 1))
