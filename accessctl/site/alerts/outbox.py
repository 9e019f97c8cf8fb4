"""Holds the alerts for one channel, and decides when to send them, so that nobody's phone is flooded.

Log entries are grouped into matters, such as one door's forced alarm. The first entry about a matter is sent
at once. Later ones wait, for a pause that grows with each message, and are then sent together with a count.
All times are on the monotonic clock, and are passed in as arguments.
"""

import math
from collections import deque
from dataclasses import dataclass, field

from accessctl.config.alert_kinds import AlertKind
from accessctl.site.alerts.kinds import kind_of
from accessctl.store.events import Event, Kind, Outcome

MIN_GAP = 10
"""Seconds between any two messages."""
PAUSES = (60, 300, 900, 3600)
"""Seconds between one message about a matter and the next. The last value repeats."""
CALM_SECONDS = 3600
"""A matter that has been quiet for this long beyond its pause starts with the shortest one again."""
FAULT_GRACE = 30
"""A fault that mends itself within this many seconds is only logged, unless it keeps coming back."""
RETRIES = (10, 30, 60, 120, 300)
"""Seconds to wait after each failed delivery in a row. The last value repeats."""
MAX_LINES = 5
"""How many of a matter's latest entries are kept."""

_URGENCY = list(AlertKind)


@dataclass(slots=True)
class Matter:
    """One alarm, or one kind of entry at one door, and what has not been told of it yet."""

    kind: AlertKind
    latest: deque[Event] = field(default_factory=lambda: deque(maxlen=MAX_LINES))
    untold: int = 0
    raised: int = 0
    """How many of the untold entries raised an alarm."""
    first_number: int = 0
    """The log number of the oldest untold entry, or 0 if the database could not store it."""
    due_at: float = math.inf
    quiet_until: float = -math.inf
    times_told: int = 0
    blipped_at: float = -math.inf
    """When a fault that mended itself within `FAULT_GRACE` was last dropped without an alert."""

    def clear(self) -> None:
        self.latest.clear()
        self.untold, self.raised, self.first_number, self.due_at = 0, 0, 0, math.inf


class Outbox:
    """One channel's unsent alerts.

    It keeps only a few entries of each matter, so it stays small however long the channel is down.
    """

    def __init__(self, faults_from: float = -math.inf) -> None:
        """Alerts about faults are held back until the time ``faults_from``."""
        self._matters: dict[tuple[AlertKind, str | None, str], Matter] = {}
        self._faults_from = faults_from
        self._next_try_at = -math.inf
        self._failures = 0

    @property
    def oldest_number(self) -> int | None:
        """The number of the oldest log entry that has not been told."""
        return min(filter(None, (matter.first_number for matter in self._matters.values())), default=None)

    def add(self, event: Event, now: float) -> None:
        kind = kind_of(event)
        key = kind, event.door, event.decided_by if event.kind is Kind.ALARM else ""
        matter = self._matters.setdefault(key, Matter(kind))
        if not matter.untold:
            if now > matter.quiet_until + CALM_SECONDS:
                matter.times_told = 0
            grace_ends_at = max(now + FAULT_GRACE, self._faults_from) if kind is AlertKind.FAULT else now
            matter.due_at = max(grace_ends_at, matter.quiet_until)
        if event.actor and event.outcome is Outcome.NOTICE:
            # Somebody has acknowledged an alarm or set a mode. They will want to hear what happens next, so
            # the pauses start again from the shortest.
            matter.times_told, matter.due_at = 0, min(matter.due_at, now + PAUSES[0])
        matter.latest.append(event)
        matter.first_number = matter.first_number or event.number
        matter.untold += 1
        matter.raised += event.outcome is Outcome.ALARM

    def due(self, now: float) -> list[Matter]:
        """The matters to send now, the most urgent first.

        Call `note_sent` or `note_failure` before adding any more entries.
        """
        due = [matter for matter in self._matters.values() if matter.due_at <= now]
        for matter in due:
            if _is_a_blip(matter) and now > matter.blipped_at + CALM_SECONDS:
                matter.clear()
                matter.blipped_at = now
        if now < self._next_try_at:
            return []
        return sorted((one for one in due if one.untold), key=lambda matter: _URGENCY.index(matter.kind))

    def note_sent(self, matters: list[Matter], now: float) -> None:
        self._next_try_at, self._failures = now + MIN_GAP, 0
        for matter in matters:
            matter.clear()
            matter.quiet_until = now + PAUSES[min(matter.times_told, len(PAUSES) - 1)]
            matter.times_told += 1

    def note_failure(self, now: float) -> None:
        self._next_try_at = now + RETRIES[min(self._failures, len(RETRIES) - 1)]
        self._failures += 1


def _is_a_blip(matter: Matter) -> bool:
    """Whether all that happened is one fault, which mended itself within `FAULT_GRACE`."""
    if matter.kind is not AlertKind.FAULT or matter.untold != 2:
        return False
    start, end = matter.latest
    is_mended = start.outcome is Outcome.ALARM and end.outcome is Outcome.NOTICE and not end.actor
    return is_mended and (end.time - start.time).total_seconds() < FAULT_GRACE
