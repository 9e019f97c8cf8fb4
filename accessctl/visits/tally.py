"""The recognizer's answers about one face: a bounded number of them, which must agree."""

import math

from accessctl.recognition.match import Match, Occlusion

AGREEING_LOOKS = 3
MAX_MISSES = 8
LOOK_SECONDS = 0.3
"""Frames close together repeat each other's mistakes, so after a miss the looks are this far apart."""


class Tally:
    def __init__(self) -> None:
        self.hits = self.misses = 0
        self.is_mixed = False
        """Whether two different members were named."""
        self.best = Match()
        """The strongest hit or, until there is one, the strongest miss."""
        self.occlusion = Occlusion.NONE
        """What the last two looks agreed was covered."""
        self._last = Match()
        self._looked_at = -math.inf

    @property
    def looks(self) -> int:
        return self.hits + self.misses

    @property
    def person(self) -> str | None:
        """Who this is. Every look that named nobody counts against the name."""
        is_settled = self.hits >= AGREEING_LOOKS and self.hits > self.misses and not self.is_spent
        return self.best.person if is_settled else None

    @property
    def is_spent(self) -> bool:
        return self.is_mixed or self.misses >= MAX_MISSES

    def is_rested(self, time: float) -> bool:
        """Whether another look may be taken now."""
        return not self.misses or time - self._looked_at >= LOOK_SECONDS

    def add(self, match: Match, time: float) -> None:
        if match.person and self.best.person not in (None, match.person):
            self.is_mixed = True
        if not self.looks or _strength(match) > _strength(self.best):
            self.best = match
        if not self.looks or match.occlusion is self._last.occlusion:
            self.occlusion = match.occlusion
        self.hits += match.person is not None
        self.misses += match.person is None
        self._last, self._looked_at = match, time


def _strength(match: Match) -> tuple[bool, float]:
    return match.person is not None, match.score
