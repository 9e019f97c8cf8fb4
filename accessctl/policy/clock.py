"""Notices when the wall clock cannot be believed, so that no door goes by hours or dates that are wrong."""

from datetime import UTC, datetime, timedelta

EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)
"""No clock that is right shows a time before this software was written."""

TOLERANCE = timedelta(seconds=60)
SETTLING_SECONDS = 600
"""After a jump forward, how long the clock must keep to its new time before it is believed."""


class ClockWatch:
    """Compares the wall clock with the last logged event, and with the monotonic clock."""

    def __init__(self) -> None:
        self._believed: timedelta | None = None
        """The offset between the wall clock and the monotonic clock when the time was last believed."""
        self._jumped_at: float | None = None
        self.is_guessing = False
        """True if the machine started from a saved time, and no time server has corrected it since."""

    def find_fault(self, wall: datetime, monotonic: float, last_event: datetime | None) -> str | None:
        """Why the clock cannot be believed, in words, or None if it can."""
        if self.is_guessing:
            self._believed = self._jumped_at = None
            return "the clock has not been set since the machine started"
        if wall < (last_event or EARLIEST) - TOLERANCE:
            # Forget the offset, so that the jump which corrects the clock is believed at once.
            self._believed = self._jumped_at = None
            return f"the clock is earlier than {'the last logged event' if last_event else EARLIEST.year}"
        offset = wall - EARLIEST - timedelta(seconds=monotonic)
        if self._believed is not None and abs(offset - self._believed) > TOLERANCE:
            self._jumped_at = monotonic if self._jumped_at is None else self._jumped_at
            if monotonic - self._jumped_at < SETTLING_SECONDS:
                return "the clock has jumped"
        self._believed, self._jumped_at = offset, None
        return None
