"""PINs at one door, alone or after a face."""

import threading
import time
from dataclasses import dataclass, replace

from accessctl.errors import UserError
from accessctl.policy.decision import Refusal
from accessctl.policy.request import AccessRequest, Way
from accessctl.service.alarms import Alarms
from accessctl.service.controller import LockController, Result
from accessctl.site.doors import decisions
from accessctl.site.people import pins
from accessctl.site.site import Site
from accessctl.store.events import Event, Kind, Outcome
from accessctl.visits.verdict import Verdict

PIN_SECONDS = 20
"""How long after their face, or after a wrong PIN, a person has to enter their PIN."""
PIN_TIMEOUT = 5.0
"""A PIN that could not be decided within this many seconds of being sent opens nothing."""

_LOCKOUT = f"too many wrong PINs, so the keypad is off for up to {pins.GUESS_PERIOD.seconds // 60} minutes"


@dataclass(frozen=True, slots=True)
class _Wait:
    """A face that has passed, and whose PIN has not come yet."""

    verdict: Verdict
    until: float
    refusal: Refusal = Refusal.NO_PIN
    """What is logged if the time runs out."""


class Keypad:
    """Turns PINs into access requests, and pairs them with faces where a door needs both."""

    def __init__(self, site: Site, door: str, controller: LockController, alarms: Alarms) -> None:
        self._site, self._door, self._controller, self._alarms = site, door, controller, alarms
        self._entry = site.settings.doors[door].entry
        # One guess at a time, or many could be made before the first is counted.
        self._guessing = threading.Lock()
        self._changing = threading.Lock()
        self._waits: dict[str | None, _Wait] = {}
        """By person, since several may have been recognized before the first has typed."""
        self.is_locked_out = False

    @property
    def awaits_pin(self) -> bool:
        return bool(self._waits)

    def awaits_pin_of(self, person_id: str | None) -> bool:
        return person_id in self._waits

    def await_pin(self, verdict: Verdict) -> None:
        """A face has passed. Its visit is decided when that person's PIN comes, or fails to."""
        if self.is_locked_out:
            self._refuse(verdict, Refusal.PIN_LOCKED)
            return
        with self._changing:
            self._waits[verdict.person] = _Wait(verdict, time.monotonic() + PIN_SECONDS)

    def tick(self) -> None:
        """Follow the lockout, and give up on those whose time has run out."""
        with self._guessing:
            self._catch_up()

    def enter(self, pin: str, sent_at: float | None = None) -> Event:
        """Decide on a PIN that was sent at this monotonic time, and wait for the lock.

        Tries that come to nothing, with no face or during a lockout, are answered but not logged.
        """
        if self._entry == "face":
            raise UserError("This door takes no PINs.")
        deadline = (time.monotonic() if sent_at is None else sent_at) + PIN_TIMEOUT
        with self._guessing:
            self._catch_up()
            if self.is_locked_out:
                return Event(self._door, Kind.PIN, Outcome.REFUSED, Refusal.PIN_LOCKED)
            if self._entry == "face_and_pin" and not self._waits:
                return Event(self._door, Kind.PIN, Outcome.REFUSED, Refusal.FACE_FIRST)
            holder = pins.holder_of(self._site, pin)
            if self._entry == "face_and_pin":
                result = self._decide_after_face(holder, deadline)
            else:
                reason = "PIN" if holder else Refusal.WRONG_PIN
                request = AccessRequest(self._door, Way.PIN, deadline, reason, holder, holder is not None)
                result = self._controller.submit(request)
            if result.event.reason == Refusal.WRONG_PIN:
                self._catch_up()
        return result.wait()

    def _decide_after_face(self, holder: str | None, deadline: float) -> Result:
        if holder and (wait := self._waits.get(holder)):
            request = decisions.request_of(self._door, wait.verdict, deadline)
            result = self._controller.submit(
                replace(request, reason=f"{request.reason}, with PIN"), wait.verdict
            )
            if result.event.reason != Refusal.STALE:
                with self._changing:
                    del self._waits[holder]
            return result
        with self._changing:
            until = time.monotonic() + PIN_SECONDS
            self._waits = {
                who: _Wait(wait.verdict, until, Refusal.NO_RIGHT_PIN) for who, wait in self._waits.items()
            }
            # Among several people, or with another member's PIN, nobody can say who typed it.
            typist = next(iter(self._waits)) if len(self._waits) == 1 and not holder else None
        return self._controller.submit(
            AccessRequest(self._door, Way.PIN, deadline, Refusal.WRONG_PIN, typist)
        )

    def _catch_up(self) -> None:
        self.is_locked_out = pins.is_locked_out(self._site, self._door)
        self._alarms.set(self._door, "keypad", _LOCKOUT if self.is_locked_out else None)
        with self._changing:
            over = [
                who
                for who, wait in self._waits.items()
                if self.is_locked_out or time.monotonic() > wait.until
            ]
            ended = [self._waits.pop(who) for who in over]
        for wait in ended:
            self._refuse(wait.verdict, Refusal.PIN_LOCKED if self.is_locked_out else wait.refusal)

    def _refuse(self, verdict: Verdict, refusal: Refusal) -> None:
        request = AccessRequest(self._door, Way.FACE, time.monotonic(), refusal, verdict.person)
        self._controller.submit(request, verdict)
