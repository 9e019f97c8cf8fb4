"""Finds the fine, even stripes that a screen's pixels make with a camera's.

Clothes and blinds have stripes too, but only a screen lays the same ones on a face and around it.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.face import Face
from accessctl.vision.patches import Levels

# How far a stripe must stand out of the spectrum, as the log of a ratio of powers.
_MIN_AROUND, _MIN_ON_FACE = 1.5, 0.4
_MIN_FACE_SHARE = 0.2
"""Blinds stand out far more behind a face than any stripe does on it by chance."""
_MIN_SLANTED, _MIN_SLANT = 2.0, 15
"""A bright face can hide the stripes. Strong ones that slant by this many degrees are no blinds anyway."""

_TILE = 96
_WINDOW = np.outer(*[np.hanning(_TILE).astype(np.float32)] * 2)
_MIN_TILES = 8
_REACH = 1.2
"""The tiles' centres lie within this many face widths of the face's."""
_LONGEST_PERIOD = 16
_CODEC_PEAK = 1.5
"""How far the grid of 8 pixels that every codec leaves may stand out by itself."""
_FLOOR = 0.3 * float((_WINDOW**2).sum())
"""It keeps the faint ripples of a smooth picture from standing out."""
_RING = np.pad(np.zeros((9, 9), np.uint8), 1, constant_values=1)


def _handicaps() -> Levels:
    """What each frequency's peak is lowered by. Coarse ones are never stripes."""
    cycles = np.arange(_TILE) - _TILE // 2
    is_of_grid = (cycles + 1) % (_TILE // 8) <= 2
    is_fine = np.hypot(cycles[:, None], cycles) > _TILE / _LONGEST_PERIOD
    return np.where(is_fine, _CODEC_PEAK * (is_of_grid[:, None] & is_of_grid), np.inf).astype(np.float32)


_HANDICAPS = _handicaps()


def has_moire(face: Face) -> bool:
    around, on_face, slant = strongest_stripe(face)
    if around >= _MIN_SLANTED and slant >= _MIN_SLANT:
        return True
    return around >= _MIN_AROUND and on_face >= max(_MIN_ON_FACE, _MIN_FACE_SHARE * around)


def strongest_stripe(face: Face) -> tuple[float, float, float]:
    """Of the strongest stripe beside and above a face: how far it stands out there, and on the face.

    The last value is its angle from the level or the upright, in degrees.
    """
    centre = np.array([face.surround.x, face.surround.y])
    outer = _corners(face, centre, max(_REACH * face.size, _TILE), 5)
    if len(outer) < _MIN_TILES:
        return 0.0, 0.0, 0.0
    origin, (right, bottom) = outer.min(axis=0), outer.max(axis=0) + _TILE
    ripples = _ripples(face.image[origin[1] : bottom, origin[0] : right, 1].astype(np.float32))
    skin = np.zeros_like(ripples)
    cv2.fillConvexPoly(skin, cv2.convexHull(np.rint(face.landmarks[:, :2] - origin).astype(np.int32)), (1,))
    behind = 1 - skin
    behind[max(round(face.box[3]) - origin[1], 0) :] = 0  # A shirt may be striped.
    around = _peaks(ripples * _softened(behind), outer - origin)
    inner = _corners(face, centre, max(face.size - _TILE * 0.75, 0) / 2, 3)
    on_face = _peaks(ripples * _softened(skin), inner - origin)
    fewer, more = sorted(abs(cycles - _TILE // 2) for cycles in divmod(int(around.argmax()), _TILE))
    return float(around.max()), float(on_face.flat[around.argmax()]), math.degrees(math.atan2(fewer, more))


def _softened(mask: Levels) -> Levels:
    """Shrunk, so that no stripe from beyond its edge leaks in."""
    return np.asarray(cv2.blur(cv2.erode(mask, np.ones((13, 13))), (7, 7)), np.float32)


def _corners(face: Face, centre: NDArray[np.float64], reach: float, count: int) -> NDArray[np.int_]:
    """The top left corners of a grid of tiles, slid inside the picture."""
    limit = np.array(face.image.shape[1::-1]) - _TILE
    if limit.min() < 0:
        return np.empty((0, 2), int)
    first, last = (np.clip(centre + side * reach - _TILE / 2, 0, limit) for side in (-1, 1))
    xs, ys = (np.unique(steps // 8 * 8) for steps in np.linspace(first, last, count).astype(int).T)
    return np.array([(x, y) for y in ys for x in xs])


def _ripples(levels: Levels) -> Levels:
    """The fine detail at even strength, so that a few sharp edges do not drown a faint stripe."""
    detail = levels - cv2.GaussianBlur(levels, (9, 9), 2)
    return np.asarray(detail / np.sqrt(cv2.blur(detail * detail, (7, 7)) + 1), np.float32)


def _peaks(ripples: Levels, corners: NDArray[np.int_]) -> Levels:
    """Each frequency's log power over the highest in a ring around it. An edge is a ridge, and scores 0."""
    power = np.zeros((_TILE, _TILE), np.float32)
    for x, y in corners.clip(0, np.array(ripples.shape[::-1]) - _TILE):
        spectrum = cv2.dft(ripples[y : y + _TILE, x : x + _TILE] * _WINDOW, flags=cv2.DFT_COMPLEX_OUTPUT)
        power += spectrum[..., 0] ** 2 + spectrum[..., 1] ** 2
    logs = np.log(cv2.GaussianBlur(np.fft.fftshift(power) / len(corners), (3, 3), 0) + _FLOOR)
    return np.asarray(logs - cv2.dilate(logs, _RING) - _HANDICAPS, np.float32)
