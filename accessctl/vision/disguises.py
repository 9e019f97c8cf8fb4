"""Draws glasses, sunglasses, scarves and masks on a face, each time a different one.

They serve training, the benchmark and the demo. Each function returns a copy of the face's picture.
"""

from typing import Any, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from accessctl.vision.align import Points, inverse, move
from accessctl.vision.face import CHIN, LEFT_CHEEK, LEFT_EYE_OUTER, RIGHT_CHEEK, RIGHT_EYE_OUTER, Face
from accessctl.vision.frame import Image
from accessctl.vision.infrared import is_infrared

Layer = NDArray[np.float32]

_SIDE = 160
_Y, _X = np.indices((_SIDE, _SIDE), np.float32) / _SIDE
LEFT_EYE, RIGHT_EYE = [LEFT_EYE_OUTER, 133], [RIGHT_EYE_OUTER, 362]
_BRIDGE, _NOSE_TIP, _UPPER_LIP = 168, 1, 0
_JAW = [323, 361, 288, 397, 365, 379, 378, 400, CHIN, 176, 149, 150, 136, 172, 58, 132, 93]
_UNDER_LEFT_EYE, _UNDER_RIGHT_EYE = 118, 347


def draw_sunglasses(face: Face, rng: Generator) -> Image:
    canvas = _Canvas(face)
    lenses = _lenses(canvas.points, rng, rng.uniform(0.40, 0.52), rng.uniform(0.26, 0.42))
    tint = rng.uniform(3, 45) * rng.uniform(0.7, 1.3, 3)
    if rng.random() < 0.12:  # Mirrored.
        tint = rng.uniform(30, 170, 3)
    glass = tint * _gain(0.35 * _noise(rng, 6))
    glints = np.clip(_noise(rng, rng.integers(12, 40)) - rng.uniform(1.0, 3.0), 0, 1)
    glass += rng.uniform(60, 255) * glints[..., None]
    canvas.paint(glass, _filled(lenses) * min(1.0, rng.uniform(0.8, 1.15)))
    _frame(canvas, lenses, rng, rng.integers(1, 5))
    return canvas.picture()


def draw_glasses(face: Face, rng: Generator) -> Image:
    """Clear lenses, which hide nothing."""
    canvas = _Canvas(face)
    lenses = _lenses(canvas.points, rng, rng.uniform(0.36, 0.45), rng.uniform(0.19, 0.32))
    glare = np.clip(_noise(rng, 20) - rng.uniform(1.0, 3.0), 0, 0.6) + rng.uniform(0, 0.1)
    canvas.paint(np.full(3, 220.0), _filled(lenses) * glare)
    _frame(canvas, lenses, rng, rng.integers(1, 3), rng.uniform(0.4, 1))
    return canvas.picture()


def draw_mask(face: Face, rng: Generator) -> Image:
    canvas = _Canvas(face)
    points = canvas.points
    peak = _between(points[_BRIDGE], points[_NOSE_TIP], rng.uniform(0.15, 0.7))
    drop = np.array([0, rng.uniform(-2, 7)])
    jaw = peak + (points[_JAW] - peak) * (rng.uniform(1.0, 1.06), rng.uniform(1.0, 1.2))
    top = [points[_UNDER_LEFT_EYE] + drop, peak - (5, 0), peak + np.array([5, 0])]
    outline = np.vstack([*top, points[_UNDER_RIGHT_EYE] + drop, jaw])
    straps = [np.array([jaw[0], points[356] + (5, 0)]), np.array([jaw[-1], points[127] - (5, 0)])]
    cloth = _cloth(rng, light=rng.random() < 0.5)
    canvas.paint(cloth, np.maximum(_filled([outline]), _stroked(straps, 1)))
    return canvas.picture()


def draw_scarf(face: Face, rng: Generator) -> Image:
    canvas = _Canvas(face)
    points = canvas.points
    middle = _between(points[_NOSE_TIP], points[_UPPER_LIP], rng.uniform(-1.0, 0.7))
    left, right = points[LEFT_CHEEK, 0] - rng.uniform(3, 16), points[RIGHT_CHEEK, 0] + rng.uniform(3, 16)
    across = np.linspace(-1, 1, 11)
    edge = middle[1] + rng.uniform(-12, 12) * across**2 + rng.uniform(-4, 4) * across + rng.normal(0, 0.8, 11)
    top = np.column_stack([np.linspace(left, right, 11), edge])
    flare = rng.uniform(-5, 20)
    outline = np.vstack([top, (right + flare, _SIDE), (left - flare, _SIDE)])
    canvas.paint(_cloth(rng, light=rng.random() < 0.2), _filled([outline]))
    return canvas.picture()


class _Canvas:
    """A transparent sheet over the face, upright and of one size whatever the picture's."""

    def __init__(self, face: Face) -> None:
        self._image = face.image
        self._onto = face.surround.onto(_SIDE)
        self.points = move(face.landmarks, self._onto)[:, :2]
        self._colour = np.zeros((_SIDE, _SIDE, 3), np.float32)  # Already multiplied by the opacity.
        self._opacity = np.zeros((_SIDE, _SIDE, 3), np.float32)

    def paint(self, colour: NDArray[Any], opacity: Layer) -> None:
        share = cv2.merge([opacity.astype(np.float32)] * 3)
        self._colour += share * (colour.astype(np.float32) - self._colour)
        self._opacity += share * (1 - self._opacity)

    def picture(self) -> Image:
        colour = cv2.GaussianBlur(self._colour, (3, 3), 0.6)
        if is_infrared(self._image):
            colour = cv2.cvtColor(cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        back, size = inverse(self._onto), self._image.shape[1::-1]
        opacity = cv2.warpAffine(cv2.GaussianBlur(self._opacity, (3, 3), 0.6), back, size)
        return cast(
            Image, cv2.convertScaleAbs(self._image * (1 - opacity) + cv2.warpAffine(colour, back, size))
        )


def _lenses(points: Points, rng: Generator, width: float, height: float) -> list[Points]:
    """Half the width and height of a lens are given as shares of the distance between the eyes."""
    left, right = points[LEFT_EYE].mean(axis=0), points[RIGHT_EYE].mean(axis=0)
    apart = float(np.linalg.norm(right - left))
    turn = np.linspace(0, 2 * np.pi, 25)
    roundness, droop = rng.uniform(0.45, 1.0), rng.uniform(0, 0.2)
    x, y = (np.sign(wave) * np.abs(wave) ** roundness for wave in (np.cos(turn), np.sin(turn)))
    lens = np.column_stack([width * x + 0.05, height * y * (1 + droop * x * (y > 0))]) * apart
    # The lenses stand off the face, so they shift with the nose as the head turns.
    shift = np.array([0.6 * (points[_BRIDGE, 0] - (left[0] + right[0]) / 2), rng.uniform(0, 0.12) * apart])
    return [left + shift + lens * (-1, 1), right + shift + lens]


def _frame(canvas: _Canvas, lenses: list[Points], rng: Generator, thickness: int, opacity: float = 1) -> None:
    left, right = lenses
    bars = [(left[14], right[14]), (left[22], canvas.points[127]), (right[22], canvas.points[356])]
    colour = rng.uniform(5, 50 if rng.random() < 0.7 else 200) * rng.uniform(0.8, 1.2, 3)
    lines = _stroked([*lenses, *map(np.array, bars)], thickness)
    canvas.paint(colour * _gain(0.3 * _noise(rng, 14)), lines * opacity)


def _cloth(rng: Generator, light: bool) -> Layer:
    if light:
        colour = rng.uniform(170, 245) * (1 - rng.uniform(0, 0.3, 3) * (rng.random() < 0.5))
    else:
        colour = rng.uniform(12, 130) * rng.uniform(0.5, 1.5, 3) ** (rng.random() < 0.7)
    printed = np.clip(4 * _pattern(rng), 0, 1)[..., None] * (rng.random() < 0.45)
    cloth = colour + printed * (rng.uniform(10, 230) * rng.uniform(0.6, 1.1, 3) - colour)
    sag = _Y + rng.uniform(-1.5, 1.5) * (_X - 0.5) ** 2 + 0.02 * _noise(rng, 5)
    folds = rng.uniform(0, 0.2) * np.sin(rng.uniform(30, 110) * sag)
    light_and_weave = rng.uniform(0.03, 0.25) * _noise(rng, 5) + rng.uniform(0, 0.12) * _noise(rng, 80)
    bulge = -rng.uniform(0, 4) * (_X - rng.uniform(0.4, 0.6)) ** 2
    return np.minimum(cloth * _gain(folds + light_and_weave + bulge), 255)


def _pattern(rng: Generator) -> Layer:
    """Blotches, stripes or checks: above zero where the second colour is."""
    if rng.random() < 0.5:
        return _noise(rng, rng.integers(8, 50)) - rng.uniform(0, 1.2)
    angle, pitch, bend = rng.uniform(0, np.pi), rng.uniform(30, 160), 0.015 * _noise(rng, 5)
    stripes = np.sin(pitch * (_X * np.cos(angle) + _Y * np.sin(angle) + bend))
    crossing = np.sin(pitch * (_Y * np.cos(angle) - _X * np.sin(angle) + bend))
    return stripes + crossing * rng.integers(2) - rng.uniform(0, 0.8)


def _noise(rng: Generator, cells: int) -> Layer:
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cast(Layer, cv2.resize(coarse, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC))


def _gain(stops: Layer) -> Layer:
    return np.exp(stops)[..., None]


def _between(start: Points, end: Points, share: float) -> Points:
    return start + share * (end - start)


def _filled(outlines: list[Points]) -> Layer:
    sheet = np.zeros((_SIDE, _SIDE), np.uint8)
    for outline in _sixteenths(outlines):
        cv2.fillPoly(sheet, [outline], (255,), cv2.LINE_AA, shift=4)
    return sheet / np.float32(255)


def _stroked(lines: list[Points], thickness: int) -> Layer:
    sheet = np.zeros((_SIDE, _SIDE), np.uint8)
    cv2.polylines(sheet, _sixteenths(lines), False, (255,), int(thickness), cv2.LINE_AA, shift=4)
    return sheet / np.float32(255)


def _sixteenths(lines: list[Points]) -> list[NDArray[np.int32]]:
    return [np.round(16 * line).astype(np.int32) for line in lines]
