"""Compares what is around a head in two frames: did it stay where it was, or come along with the head?"""

from functools import cached_property
from typing import cast

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from accessctl.vision.patches import Levels

_CELL = 12
# In face widths from the face's centre: the oval left out for the hair, the chin, and "beside the head".
_HEAD_ACROSS, _HEAD_UP = 0.85, 1.15
_CHIN, _BESIDE = 0.55, 0.6

_MIN_SLOPE = 0.02
"""How steep a cell's detail must be along the head's path. Compression freezes what is fainter."""
_OVER_NOISE = 2.0
_CLEARLY = 0.5
"""One explanation of a cell wins if it leaves less than this share of what the other does."""
_MIN_CELLS, _MIN_CELLS_A_SIDE = 8, 2
_MAJORITY = 0.6
_MIN_SPREAD = 0.2

Cells = NDArray[np.bool_]


def detail_of(grey: MatLike) -> Levels:
    """The edges of a picture without its shading. The square root evens out sensor noise."""
    levels = cv2.sqrt(cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 1.0) + 4)
    return cast(Levels, levels - cv2.blur(levels, (11, 11)))


class Surroundings:
    """The picture is cut into small cells, and each one with an edge across the head's path has a vote."""

    def __init__(
        self,
        before: Levels,
        after: Levels,
        shift: NDArray[np.float64],
        centre: NDArray[np.float64],
        width: float,
    ) -> None:
        """``shift`` is how far the head moved, ``centre`` where it is now, and ``width`` its size."""
        if_still, if_moved = _difference(before, after), _difference(_shifted(before, shift), after)
        step = shift / np.hypot(*shift)
        slope = _cell_means((_shifted(before, step) - before) ** 2)
        rows, columns = np.indices(slope.shape)
        self._x = ((columns + 0.5) * _CELL - centre[0]) / width
        self._y = ((rows + 0.5) * _CELL - centre[1]) / width
        noise = np.percentile(np.minimum(if_still, if_moved), 40)
        telling = (slope > _MIN_SLOPE**2) & (np.maximum(if_still, if_moved) > _OVER_NOISE * noise)
        self._voters: Cells = telling & (np.hypot(self._x / _HEAD_ACROSS, self._y / _HEAD_UP) > 1)
        self._still: Cells = if_still < _CLEARLY * if_moved
        self._moved: Cells = if_moved < _CLEARLY * if_still

    @property
    def stayed(self) -> bool:
        """Before a plain wall only the shoulders are left to compare with."""
        return self._agree(self._still, self._behind) or self._agree(self._still, self._voters)

    @property
    def came_along(self) -> bool:
        """Shoulders and long hair come along with any head, so they have no vote in this."""
        return self._agree(self._moved, self._behind & (np.hypot(self._x, self._y) > _HEAD_UP))

    @cached_property
    def _behind(self) -> Cells:
        return self._voters & (self._y < _CHIN)

    def _agree(self, votes: Cells, voters: Cells) -> bool:
        """Whether most say so, on both sides of the head. A tilted photo is still only along one line."""
        x, y = self._x[votes & voters], self._y[votes & voters]
        if len(x) < max(_MIN_CELLS, _MAJORITY * voters.sum()):
            return False
        on_each_side = min(np.sum(x < -_BESIDE), np.sum(x > _BESIDE))
        return bool(
            on_each_side >= _MIN_CELLS_A_SIDE and np.linalg.eigvalsh(np.cov(x, y))[0] > _MIN_SPREAD**2
        )


def _shifted(detail: Levels, shift: NDArray[np.float64]) -> MatLike:
    transform = np.column_stack([np.eye(2), shift])
    return cv2.warpAffine(detail, transform, detail.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _difference(one: MatLike, other: MatLike) -> MatLike:
    """Each cell's mean squared difference, less what a change of contrast explains."""
    return np.maximum(
        2 * (np.sqrt(_cell_means(one * one) * _cell_means(other * other)) - _cell_means(one * other)), 0
    )


def _cell_means(values: MatLike) -> MatLike:
    rows, columns = values.shape[0] // _CELL, values.shape[1] // _CELL
    return cv2.resize(
        values[: rows * _CELL, : columns * _CELL], (columns, rows), interpolation=cv2.INTER_AREA
    )
