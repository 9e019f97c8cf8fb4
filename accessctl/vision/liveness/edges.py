"""Finds the long straight edges in a picture, and measures how much of any line lies on one."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.frame import Image

_MIN_SLOPE = 24
"""Of Sobel's response, which is about three times the step in grey levels."""
_MAX_LEAN = math.radians(25)
_MAX_LINES = 200
_ALONG = np.linspace(0, 1, 48)[2:-2]
_ASIDE, _FLANKS = np.array([[-1], [0], [1]]), np.array([[-2], [2]])


class Line(NamedTuple):
    """The points with ax + by + c = 0, where (a, b) has length 1 and points right or down."""

    a: float
    b: float
    c: float

    @classmethod
    def level(cls, y: float) -> "Line":
        return cls(0, 1, -y)

    @classmethod
    def upright(cls, x: float) -> "Line":
        return cls(1, 0, -x)

    def to(self, x: float, y: float) -> float:
        """How far a point lies to its right, or below it."""
        return self.a * x + self.b * y + self.c

    def meets(self, other: "Line") -> tuple[float, float]:
        cross = self.a * other.b - self.b * other.a
        return (self.b * other.c - self.c * other.b) / cross, (self.c * other.a - self.a * other.c) / cross


class Side(NamedTuple):
    """The part of a line between two that cross it."""

    start: Line
    line: Line
    end: Line


class Edges:
    def __init__(self, image: Image, scale: float) -> None:
        """All lengths are those in the picture once it is shrunk by ``scale``."""
        self._image, self._scale = image, scale
        grey = cv2.resize(
            cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
        )
        self._across, self._down = cv2.spatialGradient(cv2.GaussianBlur(grey, (3, 3), 0.7))
        self.height, self._width = grey.shape
        self._shares: dict[Side, float] = {}

    def lines(self, width: float, height: float) -> tuple[list[Line], list[Line]]:
        """The level edges of at least that width and the upright ones of that height, the longest first."""
        thin = cv2.Canny(self._across, self._down, _MIN_SLOPE, 2 * _MIN_SLOPE, L2gradient=True)
        upright = thin * (np.abs(self._across) > np.abs(self._down))
        return _lines(thin - upright, math.pi / 2, width), _lines(upright, 0, height)

    def share(self, side: Side) -> float:
        """How much of it lies on an edge that runs along it."""
        if side not in self._shares:
            self._shares[side] = self._measure(side)
        return self._shares[side]

    def darker_flank(self, side: Side) -> float:
        """The level that every colour mostly stays under, on whichever side of it is darker."""
        height, width = self._image.shape[:2]
        x, y = (np.rint(at / self._scale).astype(int) for at in _points(side, _FLANKS))
        colours = self._image[y.clip(0, height - 1), x.clip(0, width - 1)]
        return float(np.percentile(colours.max(axis=2), 75, axis=1).min())

    def _measure(self, side: Side) -> float:
        line, (x, y) = side.line, (np.rint(at).astype(int) for at in _points(side, _ASIDE))
        is_inside = (x >= 0) & (x < self._width) & (y >= 0) & (y < self.height)
        across, down = (
            slopes.take(y * self._width + x, mode="clip") for slopes in (self._across, self._down)
        )
        square, askew = np.abs(across * line.a + down * line.b), np.abs(across * line.b - down * line.a)
        is_edge = is_inside & (square > _MIN_SLOPE) & (square > 3 * askew)
        return np.count_nonzero(is_edge.any(axis=0)) / len(_ALONG)


def _points(side: Side, aside: NDArray[np.int_]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The x and y of points along it, with a row for each distance ``aside``."""
    start, line, end = side
    (x0, y0), (x1, y1) = line.meets(start), line.meets(end)
    return x0 + (x1 - x0) * _ALONG + line.a * aside, y0 + (y1 - y0) * _ALONG + line.b * aside


def _lines(pixels: cv2.typing.MatLike, normal: float, length: float) -> list[Line]:
    least, most = normal - _MAX_LEAN, normal + _MAX_LEAN
    found = cv2.HoughLines(pixels, 1.5, np.pi / 240, round(length), None, 0, 0, least, most)
    polar = [] if found is None else found[:_MAX_LINES, 0].tolist()
    return [Line(math.cos(angle), math.sin(angle), -distance) for distance, angle in polar]
