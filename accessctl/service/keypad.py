"""PINs at one door, alone or after a face."""

import threading
import time
from dataclasses import replace
from datetime import UTC, datetime

from accessctl.access.rules import Refusal
from accessctl.errors import UserError
from accessctl.service.gate import Gate
from accessctl.site import entry
from accessctl.site.people import pins
from accessctl.site.site import Site
from accessctl.store.events import Event, Kind, Outcome

PIN_SECONDS = 20
"""How long after their face a person has to enter their PIN."""


class Keypad:
    def __init__(self, site: Site, door: str, gate: Gate) -> None:
        self._site, self._door, self._gate = site, door, gate
        self._entry = site.settings.doors[door].entry
        # One guess at a time, or many could be made before the first is counted.
        self._guessing = threading.Lock()
        self._changing = threading.Lock()
        self._waiting: tuple[float, Event] | None = None

    @property
    def awaits_pin(self) -> bool:
        return self._waiting is not None

    def await_pin(self, claim: Event) -> None:
        """A face has passed. Its visit is decided when the PIN comes, or fails to."""
        self._give_up_on(self._replace_waiting((time.monotonic() + PIN_SECONDS, claim)))

    def expire(self) -> None:
        if (waiting := self._waiting) and time.monotonic() > waiting[0]:
            self._give_up_on(self._replace_waiting(None))

    def enter(self, pin: str) -> Event:
        """Tries that come to nothing, with no face or during a lockout, are answered but not logged."""
        if self._entry == "face":
            raise UserError("This door takes no PINs.")
        claim = Event(self._door, Kind.PIN, Outcome.GRANTED, "PIN", decided_by="PIN")
        with self._guessing:
            self.expire()
            if pins.is_locked_out(self._site, self._door):
                return entry.refused(claim, Refusal.PIN_LOCKED)
            face = self._replace_waiting(None)
            if self._entry == "face_and_pin" and not face:
                return entry.refused(claim, Refusal.FACE_FIRST)
            holder = pins.holder_of(self._site, pin)
            if face:
                claim = replace(face, reason=f"{face.reason}, with PIN", time=datetime.now(UTC))
            else:
                claim = replace(claim, person_id=holder, recognized=holder is not None)
            right = holder is not None and holder == claim.person_id
            return self._gate.attempt(claim if right else entry.refused(claim, Refusal.WRONG_PIN))

    def _replace_waiting(self, waiting: tuple[float, Event] | None) -> Event | None:
        with self._changing:
            before, self._waiting = self._waiting, waiting
        return before[1] if before else None

    def _give_up_on(self, claim: Event | None) -> None:
        if claim:
            self._gate.attempt(entry.refused(claim, Refusal.NO_PIN))
