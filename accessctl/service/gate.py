"""The only way to a door's lock: the attempt is decided and logged, and then the lock moves."""

import math
import queue
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from accessctl.access.contact import ContactWatch
from accessctl.access.rules import Mode
from accessctl.errors import StoreError
from accessctl.hardware.lock import Lock
from accessctl.hardware.relays import make_relay
from accessctl.service.alarms import DATABASE, Alarms
from accessctl.site import entry
from accessctl.site.site import Site
from accessctl.store.events import Event, Kind, Outcome, Relay

_TICK_SECONDS = 0.2
# Holding open is a run of short unlocks, so that a relay with a timer relocks if the service dies.
_HOLD_SECONDS, _RENEW_SECONDS = 30, 10


class Gate:
    def __init__(self, site: Site, door: str, alarms: Alarms, publish: Callable[[Event], None]) -> None:
        self._site, self._door, self._alarms, self._publish = site, door, alarms, publish
        self._settings = site.settings.doors[door]
        self._chores: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._last_grant: Event | None = None
        self._renewed_at: float | None = None
        self.lock = Lock(
            make_relay(door, self._settings.lock, site.settings.mqtt), partial(alarms.set, door, "lock")
        )
        self.contact = ContactWatch(self._settings.held_open_seconds)
        self.mode = entry.mode_of(site, door)
        self.shown: tuple[float, Event] | None = None
        """The latest attempt and its monotonic time, for the kiosk."""

    @property
    def is_held_open(self) -> bool:
        return self._renewed_at is not None

    def attempt(
        self, claim: Event, act_by: float = math.inf, portrait: Callable[[], bytes] | None = None
    ) -> Event:
        """Safe to call from any thread. If it raises, the lock has not moved."""
        try:
            event = entry.decide(self._site, claim, act_by, portrait)
        except StoreError as error:
            self._alarms.set(None, DATABASE, str(error))
            raise
        self.shown = time.monotonic(), event
        if event.relay is Relay.ORDERED:
            self.lock.unlock(
                self._settings.unlock_seconds, lambda fired: self.later(self._settle, event, fired)
            )
        else:
            self._publish(event)
        return event

    def later(self, chore: Callable[..., object], *arguments: object) -> None:
        """Hand work to the gate's own thread."""
        self._chores.put(partial(chore, *arguments))

    def tick(self) -> None:
        """One turn of the gate's own thread."""
        with suppress(queue.Empty):
            self._chores.get(timeout=_TICK_SECONDS)()
        self._watch_contact()
        hold = False
        try:
            self._follow_mode()
            # While nothing can be written, nobody could order a lockdown.
            hold = not self._alarms.is_raised(None, DATABASE) and entry.should_hold_open(
                self._site, self._door
            )
        finally:
            self._hold_open(hold)

    def finish_chores(self) -> None:
        while not self._chores.empty():
            self._chores.get()()

    def contact_changed(self, is_open: bool, at: float) -> None:
        if self.lock.is_unlocked:
            self.contact.note_unlocked(at)
        used = self.contact.note_contact(is_open, at)
        self._watch_contact()
        grant, self._last_grant = self._last_grant, None if used else self._last_grant
        if used and grant:
            entry.amend(self._site, grant, opened=True)

    def _settle(self, event: Event, fired: bool) -> None:
        event = replace(event, relay=Relay.FIRED if fired else Relay.FAILED)
        if fired:
            self._last_grant = event
            self.contact.note_unlocked(time.monotonic())
        if self.shown and self.shown[1].id == event.id:
            self.shown = self.shown[0], event
        self._publish(event)
        entry.amend(self._site, event, relay=event.relay)

    def _watch_contact(self) -> None:
        now = time.monotonic()
        if self.lock.is_unlocked:
            self.contact.note_unlocked(now)
        # In shadow mode something else opens the door, so no opening is suspect.
        forced = self.contact.forced and self._settings.alarm_when_forced and self.mode is not Mode.SHADOW
        self._alarms.set(self._door, "forced", "the door was opened while locked" if forced else None)
        self._alarms.set(
            self._door, "held", "the door has been left open" if self.contact.is_held(now) else None
        )

    def _follow_mode(self) -> None:
        before, self.mode = self.mode, entry.mode_of(self._site, self._door)
        if self.mode is not before and self.mode is not Mode.NORMAL:
            self.lock.relock()

    def _hold_open(self, hold: bool) -> None:
        now = time.monotonic()
        if self._renewed_at is None:
            claim = Event(self._door, Kind.HOLD_OPEN, Outcome.GRANTED, "opening hours began")
            if hold and self.attempt(claim).relay is Relay.ORDERED:
                self._renewed_at = -math.inf
        elif not hold:
            self._renewed_at = None
            self.lock.relock()
            ended = Event(self._door, Kind.HOLD_OPEN, Outcome.NOTICE, "no longer held open")
            self._publish(entry.record(self._site, ended))
        elif now - self._renewed_at >= _RENEW_SECONDS:
            self._renewed_at = now
            self.lock.unlock(_HOLD_SECONDS)
