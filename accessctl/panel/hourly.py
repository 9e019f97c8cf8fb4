"""The visits of the last 24 hours, for the dashboard's chart."""

import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from accessctl.site import log
from accessctl.site.log import Outcome
from accessctl.site.site import Site

_HOUR = timedelta(hours=1)
_OUTCOMES = (Outcome.GRANTED, Outcome.REFUSED, Outcome.SHADOW, Outcome.FAILED, Outcome.UNCONFIRMED)
_QUICK_TO_COUNT = 5000
_KEPT_SECONDS = 300


@dataclass(frozen=True, slots=True)
class Hour:
    start: datetime
    granted: int
    refused: int
    shadow: int
    failed: int
    unconfirmed: int

    @property
    def unopened(self) -> int:
        """Allowed, but not known to have unlocked the door."""
        return self.shadow + self.failed + self.unconfirmed


class LastDay:
    """A busy day is too much to count for each page, so past hours are then counted again one at a time.

    They still change, when a host that was cut off sends its events.
    """

    def __init__(self) -> None:
        self._counted: dict[datetime, tuple[float, list[int]]] = {}
        """By the hour's start: the Unix time at which it was counted, and its counts."""
        self._counting = threading.Lock()

    def hours(self, site: Site) -> list[Hour]:
        """Counted in UTC, so that an hour which daylight saving repeats has a bar of its own."""
        this_hour = datetime.now(site.zone).replace(minute=0, second=0, microsecond=0).astimezone(UTC)
        starts = [this_hour - ago * _HOUR for ago in range(23, -1, -1)]
        with self._counting:
            kept, now = self._worth_keeping(starts), time.time()
            missing = [start for start in starts if start not in kept]
            counts = log.count_by_period(site, _OUTCOMES, [(start, start + _HOUR) for start in missing])
            self._counted = kept | {start: (now, own) for start, own in zip(missing, counts, strict=True)}
            return [Hour(start.astimezone(site.zone), *self._counted[start][1]) for start in starts]

    def _worth_keeping(self, starts: list[datetime]) -> dict[datetime, tuple[float, list[int]]]:
        if sum(sum(counts) for _, counts in self._counted.values()) < _QUICK_TO_COUNT:
            return {}
        now = time.time()
        whole = [
            (at, start)
            for start, (at, _) in self._counted.items()
            if start in starts and max((start + _HOUR).timestamp(), now - _KEPT_SECONDS) < at <= now
        ]
        return {start: self._counted[start] for _, start in sorted(whole)[1:]}
