"""What a door contact shows: a door used properly, forced, or left open."""

import math

GRACE_SECONDS = 2.0
"""A door pushed just as it relocks is not forced."""


class ContactWatch:
    def __init__(self, held_open_seconds: float) -> None:
        self._held_open_seconds = held_open_seconds
        self._unlocked_at = -math.inf
        self._opened_at = -math.inf
        self.is_open: bool | None = None
        """None until the contact first reports."""
        self.forced = False

    def note_unlocked(self, time: float) -> None:
        self._unlocked_at = time

    def note_contact(self, is_open: bool, time: float) -> bool:
        """Whether the door has just been opened while it was unlocked."""
        was_open, self.is_open = self.is_open, is_open
        if not is_open:
            self.forced = False
        if not is_open or was_open:
            return False
        self._opened_at = time
        allowed = time - self._unlocked_at <= GRACE_SECONDS
        self.forced = not allowed and was_open is not None
        return allowed

    def is_held(self, time: float) -> bool:
        return bool(self.is_open) and time - max(self._opened_at, self._unlocked_at) > self._held_open_seconds
