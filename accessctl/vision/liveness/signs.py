"""Watches one track for signs of life.

A sign is a clear movement of the eyes or lips between two frames, and a third frame that is like
neither, nor a blend of them: cuts between two photographs give only two pictures and their blends.
"""

import math
from collections import deque
from dataclasses import dataclass

from accessctl.vision.face import Face
from accessctl.vision.liveness.blend import are_blends
from accessctl.vision.liveness.glimpse import Glimpse
from accessctl.vision.liveness.pair import Pair, Sign, may_show

# Times are in seconds.
_MIN_STEP = 0.025
"""Faster cameras are thinned to this."""
_LAG = 0.21
"""Each frame is compared with the one this long ago, or with the last one of a slower camera."""
_MOMENT = 0.55
"""A sign's three frames lie this close together, and it speaks for its face this long."""
_SLOW_STEP, _SLOW_MOMENT = 0.12, 8.0
"""A slow camera catches one frame of a blink, so there the third frame may lie further off."""
_SUSPICION, _FIRST_SUSPICION = 1.5, 0.8
"""The mouth counts for nothing this long after something hid it, and after the face appeared."""
_MAX_TRIES = 8


@dataclass(frozen=True, slots=True)
class _Still:
    time: float
    glimpse: Glimpse


class SignWatch:
    def __init__(self) -> None:
        self._recent: deque[_Still] = deque()
        self._begun: dict[Sign, tuple[_Still, _Still]] = {}
        self._shown: dict[Sign, _Still] = {}
        self._trust_lips_at = -math.inf

    def observe(self, face: Face, time: float) -> frozenset[Sign]:
        """The signs of life just given by the very face that is in this frame."""
        step = time - self._recent[-1].time if self._recent else math.inf
        if step < _MIN_STEP:
            return frozenset()
        now = _Still(time, Glimpse.of(face))
        forget_before = now.time - (_SLOW_MOMENT if step >= _SLOW_STEP else _MOMENT)
        while self._recent and self._recent[0].time < forget_before:
            self._recent.popleft()
        for sign, ends in list(self._begun.items()):
            if ends[1].time < forget_before:
                del self._begun[sign]
            elif _is_like_neither(now, ends):
                self._show(sign, now)
        if step <= _MOMENT:
            self._look_back(now)
        else:
            self._trust_lips_at = max(self._trust_lips_at, now.time + _FIRST_SUSPICION)
        self._recent.append(now)
        return frozenset(sign for sign, then in self._shown.items() if _speaks_for(then, now))

    def _look_back(self, now: _Still) -> None:
        then = next((past for past in self._recent if now.time - past.time <= _LAG), self._recent[-1])
        signs = [sign for sign in Sign if may_show(sign, then.glimpse, now.glimpse)]
        pair = Pair.of(then.glimpse, now.glimpse) if signs else None
        if not pair:
            return
        if Sign.MOUTH in signs and pair.hides_lips:
            self._trust_lips_at = now.time + _SUSPICION
            self._begun.pop(Sign.MOUTH, None)
        others = [past for past in self._recent if past is not then]
        for sign in signs:
            if (sign is Sign.EYES or now.time >= self._trust_lips_at) and pair.shows(sign):
                self._begun[sign] = then, now
                if any(
                    _is_like_neither(past, (then, now)) for past in others[:: -1 - len(others) // _MAX_TRIES]
                ):
                    self._show(sign, now)

    def _show(self, sign: Sign, now: _Still) -> None:
        self._shown[sign] = now
        del self._begun[sign]


def _is_like_neither(still: _Still, ends: tuple[_Still, _Still]) -> bool:
    pairs = [pair for end in ends if (pair := Pair.of(end.glimpse, still.glimpse)) and pair.differs]
    return len(pairs) == len(ends) and not are_blends(still.glimpse, *(end.glimpse for end in ends))


def _speaks_for(then: _Still, now: _Still) -> bool:
    if then is now:
        return True
    pair = Pair.of(then.glimpse, now.glimpse) if now.time - then.time <= _MOMENT else None
    return pair is not None and pair.is_same_face
