"""Maps what is where around a face, and cuts tiles from it: skin, chest, background and plain surfaces."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.liveness.spectrum import TILE
from accessctl.vision.patches import Levels

_MIN_REACH, _REACH = 400, 2.5
"""How far from the face the map goes: in pixels, and in face widths."""
_CELL = 8
"""The map has one point for a square of this many pixels."""
_MAX_ROUGHNESS = 0.06
"""The mean detail of a plain surface, as a share of its light. Blinds, books and knitwear have more."""
_DARK, _BURNT, _NOISE = 16, 250, 4

# In face widths from the face's centre.
_SKIN_AND_CHEST = np.array([[0, 0], [0, 1.5]])
_AROUND_HEAD = np.array([[-1.2, 0], [1.2, 0], [-0.9, -1.1], [0.9, -1.1]])
_CHIN, _ELBOW, _NEAR = 0.6, 3.0, 4.0


@dataclass(frozen=True, slots=True, eq=False)
class Tiles:
    corners: NDArray[np.int_]
    """The x and y of each one's top left corner."""
    weights: Levels
    """Which of each one's pixels lie on the surface, from 0 to 1."""

    def cut(self, image: Image) -> Image:
        """One below the other."""
        return np.concatenate([image[y : y + TILE, x : x + TILE] for x, y in self.corners.tolist()])


class Surfaces:
    """Each method gives tiles in the ``window``, once that has been halved so many times."""

    def __init__(self, face: Face) -> None:
        centre, reach = np.array([face.surround.x, face.surround.y]), max(_MIN_REACH, _REACH * face.size)
        corner = np.maximum(centre - reach, 0).astype(int)
        self._size = (
            (np.minimum(centre + reach, face.image.shape[1::-1]).astype(int) - corner) // _CELL * _CELL
        )
        self.window = np.s_[corner[1] : corner[1] + self._size[1], corner[0] : corner[0] + self._size[0]]
        self._centre, self._width = centre - corner, face.size
        x, y = ((np.arange(_CELL / 2, self._size[at], _CELL) - self._centre[at]) / face.size for at in (0, 1))
        x, y = np.abs(x), y[:, None]
        is_body = (y > _CHIN) & (x < _ELBOW)
        self._visitor = (np.hypot(x / 0.42, y / 0.52) < 1) | (x < np.minimum(0.7 * (y - _CHIN), 0.9))
        self._behind = (np.hypot(x / 0.9, y / 1.2) > 1) & ~is_body
        light, detail = _light_and_detail(face.image[self.window])
        self._plain = (detail < _MAX_ROUGHNESS * (light + _DARK)) & (light < _BURNT) & ~is_body
        # Stripes are a share of the light, and a screen that does not fill the view is near the face.
        self._promise = self._plain * light / (detail + _NOISE) / (1 + (x**2 + y**2) / _NEAR**2)

    def fits(self, halvings: int) -> bool:
        return bool(self._size.min() >> halvings >= TILE)

    def on_visitor(self, halvings: int) -> Tiles:
        return self._around(_SKIN_AND_CHEST, self._visitor, halvings)

    def behind_head(self, halvings: int) -> Tiles:
        return self._around(_AROUND_HEAD, self._behind, halvings)

    def plainest(self, halvings: int, count: int) -> Tiles:
        """Where faint stripes would show best. Clothes are left out, as they may have any stripes."""
        side = (TILE << halvings) // _CELL
        step = side * (0.75 if halvings < 2 else 0.5)
        ys, xs = (
            np.linspace(0, cells - side, 1 + round((cells - side) / step)).astype(int)
            for cells in self._promise.shape
        )
        promise = cv2.blur(self._promise, (side, side), anchor=(0, 0))[np.ix_(ys, xs)]
        rows, columns = np.unravel_index(np.argsort(-promise, axis=None)[:count], promise.shape)
        return _tiles(np.column_stack([xs[columns], ys[rows]]), self._plain, halvings)

    def _around(self, places: NDArray[np.float64], mask: NDArray[np.bool_], halvings: int) -> Tiles:
        side = TILE << halvings
        corners = np.clip(self._centre + self._width * places - side / 2, 0, self._size - side)
        return _tiles(np.rint(corners / _CELL).astype(int), mask, halvings)


def _tiles(cells: NDArray[np.int_], mask: NDArray[np.bool_], halvings: int) -> Tiles:
    scale = _CELL >> halvings
    side = TILE // scale
    coarse = np.concatenate([mask[y : y + side, x : x + side] for x, y in cells.tolist()], dtype=np.float32)
    weights = cv2.resize(coarse, None, fx=scale, fy=scale).reshape(-1, TILE, TILE)
    return Tiles(cells * scale, cast(Levels, weights))


def _light_and_detail(image: Image) -> tuple[Levels, Levels]:
    """The means around each point of the map."""

    def means(levels: cv2.typing.MatLike) -> Levels:
        for _ in range(_CELL.bit_length() - 1):
            levels = cv2.resize(levels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return cast(Levels, cv2.blur(levels.astype(np.float32), (3, 3)))

    green = cv2.extractChannel(image, 1)
    light = means(green)
    return light, means(cv2.absdiff(green, cv2.resize(light.astype(np.uint8), green.shape[::-1])))
