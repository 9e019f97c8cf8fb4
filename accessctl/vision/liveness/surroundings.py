"""Compares what is around a head in two frames: did it stay where it was, or come along with the head?"""

from enum import Enum, auto
from functools import partial
from typing import cast

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from accessctl.vision.align import Affine, inverse
from accessctl.vision.patches import Levels

_CELL = 10
# In face widths from the face's centre: the ovals of the hair and the face, the chin, and beside the head.
_HEAD_ACROSS, _HEAD_UP = 0.85, 1.15
_FACE_ACROSS, _FACE_UP = 0.5, 0.65
_CHIN, _BESIDE = 0.55, 0.6
_HAIR, _NEAR = 0.9, 2.2
"""Hair ends this far to the side of the face's centre, and the shoulders lie within that distance."""

_MIN_SLOPE = 0.02
"""How steep a cell's detail must be along the head's path. Compression freezes what is fainter."""
_OVER_NOISE = 2.0
_CLEARLY = 0.5
"""One explanation of a cell wins if it leaves less than this share of what the other does."""
_MIN_STEP, _STEP_SHARE = 0.8, 1 / 3
"""A still cell also fits better in place than this many pixels, or this share of the way, along."""
_MIN_CELLS, _MIN_CELLS_A_SIDE = 8, 2
_MIN_STILL, _MIN_STILL_NEAR = 0.35, 0.6
"""People who pass behind a visitor neither stay nor come along, so less than a majority will do."""
_STILL_TO_MOVED = 2.5
_MIN_SHOULDER_SHIFT = 1.5
"""In a smaller movement, a photo that pivots about its shoulders cannot be told from a nod."""
_MIN_FOLLOWED, _FOLLOWED_TO_STILL = 0.5, 2
"""Of the face's own cells, this share must have moved, and this many times as many as stayed."""
_MIN_SPREAD = 0.2
"""In face widths: how far the still cells must scatter from any one line."""
_NEAREST_CELLS, _MAX_DRAGGED = 12, 0.4
"""Of this many cells on each side of the head, less than this share may have come along."""
_ABOVE_HAIR, _ABOVE_HATS, _MIN_CELLS_ABOVE = 1.25, 1.5, 3
_CHEST_ACROSS, _CHEST_TOP, _CHEST_BOTTOM, _SHOULDER = 0.6, 0.9, 2.2, 1.7
_MIN_CELLS_A_PART, _MOSTLY, _PARTLY = 4, 0.7, 0.4

Cells = NDArray[np.bool_]


class Around(Enum):
    """What the things around a head did while it moved."""

    UNCLEAR = auto()
    STAYED = auto()
    CAME_ALONG = auto()
    TORE = auto()


def detail_of(grey: MatLike) -> Levels:
    """The edges of a picture without its shading. The square root evens out sensor noise."""
    levels = cv2.sqrt(cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 1.0) + 4)
    return cast(Levels, levels - cv2.blur(levels, (11, 11)))


class Surroundings:
    """The picture is cut into small cells, and each one with an edge across the head's path has a vote.

    Each ``if_`` value is what is left of a cell's change under one explanation: that it stood still, moved
    a little, moved half as far as the head, moved as far, or also turned and grew as the face did.
    """

    def __init__(
        self, before: Levels, after: Levels, motion: Affine, centre: NDArray[np.float64], width: float
    ) -> None:
        """``motion`` is how the face moved, ``centre`` where it is now, and ``width`` its size."""
        shift = centre - inverse(motion) @ (*centre, 1)
        self._distance = distance = float(np.hypot(*shift)) + 1e-6
        step = min(distance, max(_MIN_STEP, _STEP_SHARE * distance))
        nudged = _shifted(before, shift * step / distance)
        left_by = partial(_difference, after, _cell_means(after * after))
        if_still, if_nudged = left_by(before), left_by(nudged)
        if_moved = if_nudged if step == distance else left_by(_shifted(before, shift))
        if_lagging = left_by(_shifted(before, shift / 2))
        # A photo that is turned or brought nearer moves differently at each place, and at some not at all.
        if_turned = left_by(_warped(before, motion))
        slope = _cell_means((nudged - before) ** 2) / step**2
        rows, columns = np.indices(slope.shape)
        self._x = ((columns + 0.5) * _CELL - centre[0]) / width
        self._y = ((rows + 0.5) * _CELL - centre[1]) / width
        noise = np.percentile(np.minimum(if_still, if_moved), 40)
        telling = (slope > _MIN_SLOPE**2) & (np.maximum(if_still, if_nudged) > _OVER_NOISE * noise)
        self._head: Cells = telling & (np.hypot(self._x / _FACE_ACROSS, self._y / _FACE_UP) < 1)
        self._followed: Cells = np.minimum(if_moved, if_turned) < _CLEARLY * if_still
        self._voters: Cells = telling & (np.hypot(self._x / _HEAD_ACROSS, self._y / _HEAD_UP) > 1)
        self._left_behind: Cells = if_still < _CLEARLY * np.minimum(if_moved, if_turned)
        self._still: Cells = self._left_behind & (if_still < _CLEARLY * if_nudged)
        self._moved: Cells = self._followed | (if_lagging < _CLEARLY * if_still)

    def judge(self) -> Around:
        if self._is_torn:
            return Around.TORE
        if not self._has_head_moved:
            return Around.UNCLEAR
        behind = self._voters & (self._y < _CHIN)
        if self._drags(behind):
            return Around.CAME_ALONG
        has_stayed = self._agree(behind, self._still, _MIN_STILL) or self._have_shoulders_stayed
        return Around.STAYED if has_stayed and not self._is_framed(behind) else Around.UNCLEAR

    @property
    def _have_shoulders_stayed(self) -> bool:
        """Shoulders may come along with any head, but before a plain wall nothing else is left."""
        near = self._voters & (np.hypot(self._x, self._y) < _NEAR)
        return self._distance >= _MIN_SHOULDER_SHIFT and self._agree(near, self._left_behind, _MIN_STILL_NEAR)

    @property
    def _is_torn(self) -> bool:
        """Whether the picture moved in a way that no body can, as when a program slides a strip of it."""
        in_line = np.abs(self._x) < _CHEST_ACROSS
        if self._mostly(self._moved, in_line & (self._y < -_ABOVE_HATS), _MIN_CELLS_ABOVE):
            return True
        torso = (self._y > _CHEST_TOP) & (self._y < _CHEST_BOTTOM) & (np.abs(self._x) < _SHOULDER)
        shoulders = torso & (self._x < -_HAIR), torso & (self._x > _HAIR)
        return self._mostly(self._moved, torso & in_line, _MIN_CELLS_A_PART) and all(
            self._mostly(self._still, shoulder, _MIN_CELLS_A_PART) for shoulder in shoulders
        )

    def _mostly(self, cells: Cells, part: Cells, least: int) -> bool:
        voters = self._voters & part
        return bool(np.sum(cells & voters) >= max(least, _MOSTLY * voters.sum()))

    @property
    def _has_head_moved(self) -> bool:
        """The head's own cells must confirm it, since a glint or a hand can lead its points astray."""
        followed, still = (np.sum(self._head & cells) for cells in (self._followed, self._left_behind))
        return bool(followed >= max(_MIN_CELLS, _MIN_FOLLOWED * self._head.sum(), _FOLLOWED_TO_STILL * still))

    def _drags(self, behind: Cells) -> bool:
        """Whether the nearest things beside the head came along, as on a card or a bent photo."""
        still = moved = 0
        for side in (self._x < -_HAIR, self._x > _HAIR):
            voters = behind & side & (self._still | self._moved)
            still += int(self._nearest(self._still, voters).sum())
            moved += int(self._nearest(self._moved, voters).sum())
        return bool(moved >= max(_MIN_CELLS_A_SIDE, _MAX_DRAGGED * (still + moved)))

    def _is_framed(self, behind: Cells) -> bool:
        """Whether the nearest things on two of the head's three sides moved in any way.

        The edges of a card that is swung do not move as its middle does. A passer-by is on one side only.
        """
        sides = self._x < -_HAIR, self._x > _HAIR, (np.abs(self._x) <= _HAIR) & (self._y < -_ABOVE_HAIR)
        stirred = [~self._nearest(self._left_behind, behind & side) for side in sides]
        shares = sorted(cells.mean() if cells.sum() >= _MIN_CELLS_A_PART else 0 for cells in stirred)
        return bool(shares[-1] >= _MOSTLY and shares[-2] >= _PARTLY)

    def _nearest(self, cells: Cells, voters: Cells) -> Cells:
        """The values of ``cells`` at the voters that are nearest to the head."""
        return cells[voters][np.argsort(np.hypot(self._x, self._y)[voters])[:_NEAREST_CELLS]]

    def _agree(self, voters: Cells, still: Cells, share: float) -> bool:
        """Whether enough are still, on both sides. A tilted photo is still only along one line."""
        x, y = self._x[still & voters], self._y[still & voters]
        if len(x) < max(_MIN_CELLS, share * voters.sum(), _STILL_TO_MOVED * np.sum(self._moved & voters)):
            return False
        on_each_side = min(np.sum(x < -_BESIDE), np.sum(x > _BESIDE))
        spread = np.linalg.eigvalsh(np.cov(x, y))[0]
        return bool(on_each_side >= _MIN_CELLS_A_SIDE and spread > _MIN_SPREAD**2)


def _shifted(detail: Levels, shift: NDArray[np.float64]) -> MatLike:
    return _warped(detail, np.column_stack([np.eye(2), shift]))


def _warped(detail: Levels, transform: Affine) -> MatLike:
    return cv2.warpAffine(detail, transform, detail.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _difference(one: MatLike, its_energy: MatLike, other: MatLike) -> MatLike:
    """Each cell's mean squared difference, less what a change of contrast explains."""
    energy = np.sqrt(its_energy * _cell_means(other * other))
    return np.maximum(2 * (energy - _cell_means(one * other)), 0)


def _cell_means(values: MatLike) -> MatLike:
    rows, columns = values.shape[0] // _CELL, values.shape[1] // _CELL
    whole = values[: rows * _CELL, : columns * _CELL]
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)
