"""Describes a frontal face by how much of each kind of edge and line every small cell holds."""

from functools import cache
from typing import cast

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from accessctl.recognition.features.frontal import HEIGHT, WIDTH
from accessctl.recognition.features.pixels import Floats
from accessctl.vision.frame import Image

CELL = 8
ROWS, COLUMNS = HEIGHT // CELL, WIDTH // 2 // CELL
DIRECTIONS = 8
CHANNELS = 4 * DIRECTIONS
"""At each of two scales: odd and even Gabor wavelets, the positive and the negative part of each."""

_SIDE = 7
_WAVELENGTH = 4.0
_SPREAD = 1.7
_MIN_CONTRAST = 0.02


def texture(frontal: Image) -> Floats:
    """``(2, ROWS, 2 * CHANNELS, COLUMNS)``: the left half of the face, then the right half mirrored.

    The fine scale's channels come first.
    """
    fine = _even_contrast(frontal)
    coarse = cv2.resize(
        cv2.GaussianBlur(fine, (3, 3), 0.8), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
    )
    energy = np.concatenate([_pooled(fine), 2 * _pooled(cast(Floats, coarse))], axis=2)
    # The square root of each cell's shares has length 1, and no one strong edge can rule it.
    energy /= energy.sum(axis=2, keepdims=True) + np.float32(1e-3)
    return np.sqrt(energy, out=energy)


def _even_contrast(frontal: Image) -> Floats:
    """Light multiplies the picture and changes slowly across it, so this removes most of it."""
    levels = np.log(np.arange(256, dtype=np.float32) + np.float32(0.08 * cv2.mean(frontal)[0] + 1))
    logarithm = cast(Floats, cv2.LUT(frontal, levels))
    detail = logarithm - _surroundings(logarithm)
    return detail / np.sqrt(_surroundings(detail * detail) + np.float32(_MIN_CONTRAST**2))


def _surroundings(plane: Floats) -> Floats:
    half = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cast(Floats, cv2.resize(cv2.GaussianBlur(half, (9, 9), 1.6), (WIDTH, HEIGHT)))


def _pooled(plane: Floats) -> Floats:
    """Filters at every second pixel, as one matrix product, and averages over cells, as two more."""
    reach = _SIDE // 2
    height, width = plane.shape[0] // 2, plane.shape[1] // 4
    padded = cv2.copyMakeBorder(plane, reach, reach, reach, reach, cv2.BORDER_REFLECT)
    # With the columns of each offset laid out first, a patch's rows are long runs, which copy quickly.
    halves = np.stack([padded[:, : 2 * width + _SIDE], padded[:, : -2 * width - _SIDE - 1 : -1]], axis=1)
    row, half, column = halves.strides
    shifted = as_strided(halves, (_SIDE, len(halves), 2, width), (column, row, half, 2 * column)).copy()
    offset, row, _, column = shifted.strides
    patches = as_strided(shifted, (height, _SIDE, _SIDE, 2 * width), (2 * row, row, offset, column))
    responses = _wavelets() @ patches.reshape(height, _SIDE**2, 2 * width)
    down, across = _cell_weights(height, ROWS), _cell_weights(width, COLUMNS).T
    signed = (down @ responses.reshape(height, -1)).reshape(-1, width) @ across
    total = (down @ np.abs(responses, out=responses).reshape(height, -1)).reshape(-1, width) @ across
    parts = np.concatenate([(total + signed).reshape(ROWS, -1), (total - signed).reshape(ROWS, -1)], axis=1)
    return np.maximum(parts, 0).reshape(ROWS, CHANNELS, 2, COLUMNS).transpose(2, 0, 1, 3)


@cache
def _wavelets() -> Floats:
    y, x = (np.indices((_SIDE, _SIDE)) - _SIDE // 2).reshape(2, -1)
    angles = np.arange(DIRECTIONS)[:, None] * np.pi / DIRECTIONS
    envelope = np.exp(-(x**2 + y**2) / (2 * _SPREAD**2))
    waves = np.exp(2j * np.pi / _WAVELENGTH * (x * np.cos(angles) + y * np.sin(angles)))
    wavelets = envelope * (waves - np.average(waves, axis=1, weights=envelope)[:, None])
    wavelets /= np.linalg.norm(wavelets, axis=1, keepdims=True)
    return np.vstack([wavelets.real, wavelets.imag]).astype(np.float32)


@cache
def _cell_weights(samples: int, cells: int) -> Floats:
    """Each sample is shared between the two nearest cells, so a small shift makes a small change."""
    distances = np.abs((np.arange(samples) + 0.5) * cells / samples - (np.arange(cells)[:, None] + 0.5))
    weights = np.maximum(1 - distances, 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
