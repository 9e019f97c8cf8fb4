"""What a door contact shows: a door used properly, forced, or left open."""

import math
from typing import Literal

GRACE_SECONDS = 2.0
"""A door pushed just as it relocks is not forced."""


class ContactWatch:
    """Compares a contact's reports with the times at which the door was unlocked."""

    def __init__(self, held_open_seconds: float) -> None:
        self._held_open_seconds = held_open_seconds
        self._unlocked_at = -math.inf
        self._opened_at = -math.inf
        self.is_open: bool | None = None
        """None until the contact first reports."""

    def note_unlocked(self, time: float) -> None:
        self._unlocked_at = time

    def note_contact(self, is_open: bool, time: float) -> Literal["allowed", "forced"] | None:
        """How the door has just been opened, if it has. One found open at the start was not forced."""
        was_open, self.is_open = self.is_open, is_open
        if not is_open or was_open:
            return None
        self._opened_at = time
        if time - self._unlocked_at <= GRACE_SECONDS:
            return "allowed"
        return None if was_open is None else "forced"

    def is_held(self, time: float) -> bool:
        return bool(self.is_open) and time - max(self._opened_at, self._unlocked_at) > self._held_open_seconds
