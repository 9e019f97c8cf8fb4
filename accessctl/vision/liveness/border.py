"""Finds the border of a screen or a print: straight edges that close around a face, or cut off its shoulders.

A window or a picture behind a visitor does neither, because their body hides it.
"""

import math
from collections.abc import Iterator
from enum import IntEnum
from itertools import product
from statistics import fmean

from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.liveness.edges import Edges, Line, Side

_FACE_PIXELS, _MAX_PIXELS = 48, 400
"""The picture is shrunk until the face is this wide, and until it is itself no wider than that."""
_MAX_SPLAY = math.radians(8)
_LINES_A_SIDE = 4
_MIN_EDGE, _MIN_OUTLINE = 0.7, 0.85
"""The share of each side, and of the whole outline, that must be an edge. Fingers hide some."""
_MAX_CHANCE = 0.5
"""Any line lies on edges for up to this share of its length."""
# In face widths from the face's centre: down to the neck and the chest, and out to a shoulder.
_NECK, _CHEST, _SHOULDER = 0.8, 2.0, 1.35
_MAX_BEZEL = 40
"""Of 255, in every colour."""
_PHONE = 3.3
"""The widest that a phone's picture of a head and shoulders is, in face widths."""
_SHOULDER_DROP = 0.25
"""A body hides what is at least this much further below the face than it is to the side."""


class Border(IntEnum):
    NONE = 0
    SUSPECT = 1
    """It may be a screen whose lower edge is out of view, or a doorway. Only the empty view can tell."""
    FOUND = 2


def find_border(face: Face, empty: Image | None = None) -> Border:
    """``empty`` is the same view with nobody in it. A frame that is there too, such as a hatch, is none."""
    scale = min(1, _FACE_PIXELS / face.size, _MAX_PIXELS / max(face.image.shape))
    frames = list(_Search(face, scale).frames())
    if empty is None or not frames:
        return max((border for border, _ in frames), default=Border.NONE)
    usual = Edges(empty, scale)
    is_new = any(sum(usual.share(side) < _MAX_CHANCE for side in sides) >= 2 for _, sides in frames)
    return Border.FOUND if is_new else Border.NONE


class _Search:
    def __init__(self, face: Face, scale: float) -> None:
        self._edges, self._width = Edges(face.image, scale), scale * face.size
        left, top, right, bottom = (scale * edge for edge in face.box)
        self._x, self._y = x, y = (left + right) / 2, (top + bottom) / 2
        level, upright = self._edges.lines(1.2 * (right - left), 1.2 * (bottom - top))
        self._above = self._distinct([line for line in level if line.to(x, top) > 0])
        self._to_left = self._distinct([line for line in upright if line.to(left, y) > 0])
        self._to_right = self._distinct([line for line in upright if line.to(right, y) < 0])
        # A body would hide a shelf, so a lower edge must run all the way under the face.
        self._below = [
            line
            for line in self._distinct([line for line in level if line.to(x, bottom) < 0])
            if self._are_edges(Side(Line.upright(left), line, Line.upright(right)))
        ]

    def frames(self) -> Iterator[tuple[Border, list[Side]]]:
        """Each frame around the face, with the sides by which to know it in the empty view."""
        foot = Line.level(self._edges.height - 1)
        chest = min(self._y + _CHEST * self._width, self._edges.height - 1)
        neck = min(self._y + _NECK * self._width, chest - self._width / 2)
        for left, right in product(self._to_left, self._to_right):
            beside_chest = _between(Line.level(neck), Line.level(chest), left, right)
            is_phone = self._is_as_narrow_as_a_phone(left, right, chest) and all(
                map(self._are_edges, beside_chest)
            )
            if is_phone and self._cut_off_shoulders(left, right, neck, chest):
                yield Border.FOUND, beside_chest
            for above in self._above:
                uprights = _between(above, foot, left, right)
                if self._are_edges(*(three := [*uprights, Side(left, above, right)])):
                    yield Border.FOUND if is_phone else self._judge_open_frame(three), uprights
                for below in self._below:
                    sides = _between(above, below, left, right) + _between(left, right, above, below)
                    if self._are_edges(*sides):
                        yield Border.FOUND, sides

    def _judge_open_frame(self, sides: list[Side]) -> Border:
        """Doorways and bookcases make such frames too, but few are as black as a screen's bezel."""
        is_black = all(self._edges.darker_flank(side) <= _MAX_BEZEL for side in sides)
        return Border.SUSPECT if is_black else Border.NONE

    def _is_as_narrow_as_a_phone(self, left: Line, right: Line, chest: float) -> bool:
        is_parallel = left.a * right.a + left.b * right.b >= math.cos(_MAX_SPLAY)
        return is_parallel and left.to(self._x, chest) - right.to(self._x, chest) <= _PHONE * self._width

    def _cut_off_shoulders(self, left: Line, right: Line, neck: float, chest: float) -> bool:
        """Whether both run on from beside the head to where a body would hide a doorway."""
        shoulder = min(_SHOULDER * self._width, chest - self._y - _SHOULDER_DROP * self._width)
        beside_head = _between(Line.level(max(self._y - self._width, 0)), Line.level(neck), left, right)
        is_near = all(abs(line.to(self._x, chest)) <= shoulder for line in (left, right))
        return is_near and all(map(self._are_edges, beside_head))

    def _are_edges(self, *sides: Side) -> bool:
        share = self._edges.share
        return all(share(side) >= _MIN_EDGE for side in sides) and fmean(map(share, sides)) >= _MIN_OUTLINE

    def _distinct(self, lines: list[Line]) -> list[Line]:
        """The first few, without those that only repeat an earlier one at a slightly different angle."""
        kept: dict[Line, float] = {}
        for line in lines:
            distance = line.to(self._x, self._y)
            if len(kept) < _LINES_A_SIDE and all(abs(distance - other) > 3 for other in kept.values()):
                kept[line] = distance
        return list(kept)


def _between(start: Line, end: Line, *lines: Line) -> list[Side]:
    return [Side(start, line, end) for line in lines]
