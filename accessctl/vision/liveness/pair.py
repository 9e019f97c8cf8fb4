"""Judges two glimpses of a face: did the eyes or the lips move, and nothing else?"""

from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property

import cv2

from accessctl.vision.liveness.change import LEFT_EYE, MOUTH, NOSE, RIGHT_EYE, Change, Part
from accessctl.vision.liveness.glimpse import Glimpse
from accessctl.vision.patches import Levels, locate


class Sign(StrEnum):
    EYES = "eyes"
    MOUTH = "mouth"


_PARTS = {Sign.EYES: (LEFT_EYE, RIGHT_EYE), Sign.MOUTH: (MOUTH,)}

# A movement changes this share of the part's detail, and stands this many times above its surroundings.
# Heavy compression alone changes up to a quarter.
_SHARE, _ONE_EYE_SHARE = 0.3, 0.38
_CLEAR_RATIO, _FAINT_RATIO, _ONE_EYE_RATIO = 4.0, 2.7, 3.0
_MIN_ISOLATION = 2.5
_MIN_BALANCE = 0.1
_CALM = 0.35
_QUIETEST = 0.04
"""A noiseless stream is no reason to believe in ever smaller changes."""

_MIN_PARTING = 1.5
_LIPS_WHOLE, _LIPS_HIDDEN = 0.93, 0.85


def may_show(sign: Sign, before: Glimpse, after: Glimpse) -> bool:
    """Whether it is worth laying the two over each other to look for this sign."""
    return not any(part.is_unchanged(before, after) for part in _PARTS[sign])


class Pair:
    def __init__(self, before: Glimpse, after: Glimpse, laid: Levels) -> None:
        self._before, self._after, self._laid = before, after, laid
        self._measured: dict[Part, Change] = {}

    @classmethod
    def of(cls, before: Glimpse, after: Glimpse) -> "Pair | None":
        """None if the two cannot be laid over each other, and so show nothing."""
        laid = before.overlay(after)
        return None if laid is None else cls(before, after, laid)

    @property
    def is_same_face(self) -> bool:
        return self._change(NOSE).around <= _CALM

    def shows(self, sign: Sign) -> bool:
        """Whether the part clearly moved. Both eyes must."""
        if not self._stand_out(_PARTS[sign], _SHARE, _CLEAR_RATIO):
            return False
        changes = [self._change(part) for part in _PARTS[sign]]
        if any(change.isolation < _MIN_ISOLATION for change in changes):
            return False
        if sign is Sign.EYES:
            return all(change.balance >= _MIN_BALANCE for change in changes)
        return any(likeness >= _LIPS_WHOLE and parting >= _MIN_PARTING for likeness, parting in self._lips)

    @property
    def differs(self) -> bool:
        """Whether the eyes or the mouth changed by more than noise."""
        return any(self._stand_out(parts, _SHARE, _FAINT_RATIO) for parts in _PARTS.values()) or any(
            self._stand_out([eye], _ONE_EYE_SHARE, _ONE_EYE_RATIO) for eye in _PARTS[Sign.EYES]
        )

    @property
    def hides_lips(self) -> bool:
        """Whether something passed over the mouth. Lips that part or meet are both still there."""
        return self._change(MOUTH).share >= _SHARE and all(
            likeness < _LIPS_HIDDEN for likeness, _ in self._lips
        )

    def _stand_out(self, parts: Sequence[Part], share: float, ratio: float) -> bool:
        return all(
            change.share >= share
            and max(change.around, self._change(NOSE).around, _QUIETEST) <= min(change.inside / ratio, _CALM)
            for change in map(self._change, parts)
        )

    def _change(self, part: Part) -> Change:
        if part not in self._measured:
            self._measured[part] = Change(part, self._before, self._laid)
        return self._measured[part]

    @cached_property
    def _lips(self) -> list[tuple[float, float]]:
        """How alike the lips stayed and how far they parted, forwards in time and backwards."""
        old, new = self._before.levels, self._laid
        x, upper = self._before.points[13].tolist()
        return [
            _parting(closed, opened, x, upper, upper + max(glimpse.points[14, 1] - glimpse.points[13, 1], 0))
            for closed, opened, glimpse in [(old, new, self._before), (new, old, self._after)]
        ]


def _parting(closed: Levels, opened: Levels, x: float, upper: float, lower: float) -> tuple[float, float]:
    def follow(y: float, height: int, reach: int, expected: int) -> tuple[float, float]:
        lip = cv2.getRectSubPix(closed, (29, height), (x, y))
        likeness, _, moved = locate(
            lip, cv2.getRectSubPix(opened, (31, height + 2 * reach), (x, y + expected))
        )
        return likeness, moved + expected

    (top_likeness, top), (bottom_likeness, bottom) = (
        follow(upper - 7, 11, 3, -1),
        follow(lower + 12, 15, 7, 5),
    )
    return min(top_likeness, bottom_likeness), bottom - top
