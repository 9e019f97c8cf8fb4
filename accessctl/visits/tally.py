"""The recognizer's answers about one face: a bounded number of them, of which the best views decide."""

import math
from dataclasses import dataclass

from accessctl.recognition.match import Match, Occlusion
from accessctl.vision.quality import Flaw
from accessctl.visits.sighting import Sighting

AGREEING_LOOKS = 3
MAX_MISSES = 8
LOOK_SECONDS = 0.3
"""Frames close together repeat each other's mistakes, so after a miss the looks are this far apart."""

_AS_GOOD = 0.8
"""A view of this share of another's quality is as good as it."""


@dataclass(frozen=True, slots=True)
class Look:
    sighting: Sighting
    match: Match


class Tally:
    """The pool is chosen by the quality of the views, never by their scores, so luck cannot choose it."""

    def __init__(self) -> None:
        self.looks: list[Look] = []
        self.occlusion = Occlusion.NONE
        """What the last two looks agreed was covered."""
        self.flaw: Flaw | None = None
        """Why the recognizer could not judge the last frame. Such a frame is neither a hit nor a miss."""
        self._pool: list[Look] = []
        self._looked_at = -math.inf

    @property
    def misses(self) -> list[Sighting]:
        return [look.sighting for look in self.looks if not look.match.person]

    @property
    def best(self) -> Look | None:
        """The strongest hit or, until there is one, the strongest miss."""
        return max(self.looks, key=lambda look: (bool(look.match.person), look.match.score), default=None)

    @property
    def is_mixed(self) -> bool:
        """Whether two different members were named."""
        return len({look.match.person for look in self.looks} - {None}) > 1

    @property
    def person(self) -> str | None:
        """Who this is. Every look in the pool that named nobody counts against the name."""
        hits = [look.match.person for look in self._pool if look.match.person]
        is_settled = len(hits) >= AGREEING_LOOKS and 2 * len(hits) > len(self._pool) and not self.is_spent
        return hits[0] if is_settled else None

    @property
    def is_spent(self) -> bool:
        return self.is_mixed or len(self.misses) >= MAX_MISSES

    def would_pool(self, sighting: Sighting) -> bool:
        """Whether this view is as good as the best so far."""
        return sighting.quality >= self._min_quality()

    def is_rested(self, sighting: Sighting) -> bool:
        """Whether another look may be taken now. A miss on a far worse view is no reason to wait."""
        has_missed = any(miss.quality >= _AS_GOOD * sighting.quality for miss in self.misses)
        return not (has_missed or self.flaw) or sighting.time - self._looked_at >= LOOK_SECONDS

    def add(self, match: Match, sighting: Sighting) -> None:
        self._looked_at, self.flaw = sighting.time, match.flaw
        if match.flaw:
            return
        if not self.looks or match.occlusion is self.looks[-1].match.occlusion:
            self.occlusion = match.occlusion
        self.looks.append(Look(sighting, match))
        min_quality = self._min_quality()
        self._pool = [look for look in self.looks if look.sighting.quality >= min_quality]

    def _min_quality(self) -> float:
        qualities = sorted(look.sighting.quality for look in self.looks)
        return _AS_GOOD * qualities[-AGREEING_LOOKS] if len(qualities) >= AGREEING_LOOKS else 0
