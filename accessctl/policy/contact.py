"""What a door contact shows: a door used properly, forced, or left open."""

import math
from typing import Literal

GRACE_SECONDS = 2.0
"""A door that opens within this time after it relocks does not count as forced."""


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
        """Take a report from the contact. If the door has just opened, say whether that was allowed.

        A door that is already open at the first report does not count as forced.
        """
        was_open, self.is_open = self.is_open, is_open
        if not is_open or was_open:
            return None
        self._opened_at = time
        if time - self._unlocked_at <= GRACE_SECONDS:
            return "allowed"
        return None if was_open is None else "forced"

    def is_held(self, time: float) -> bool:
        """Whether the door has been open too long, both since it opened and since it was last unlocked."""
        return bool(self.is_open) and time - max(self._opened_at, self._unlocked_at) > self._held_open_seconds
