"""A door host without camera, recognizer or relay, so that a hundred fit on one machine.

Its copy, its link to the server, its decisions and its log are the real ones.
"""

import math
import os
import random
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from accessctl.errors import UnavailableError
from accessctl.hardware.lock import LockState
from accessctl.policy.records import Mode
from accessctl.policy.request import AccessRequest, Way
from accessctl.service.door_status import DoorStatus
from accessctl.site.doors import decisions, profiles
from accessctl.site.hosts import joining
from accessctl.site.hosts.link import Link
from accessctl.site.site import Site
from accessctl.store import facts
from accessctl.store.events import Relay


@dataclass(frozen=True, slots=True)
class Notes:
    """What a host has seen and done so far."""

    changed_at: float
    """When its copy last changed, by the monotonic clock, which all processes share."""
    refusal: str | None
    """Why its door now refuses the member who is watched, if it does."""
    event_ids: list[str]


def request_of(door: str, person_id: str) -> AccessRequest:
    """What a camera gives for a member whom it has recognized."""
    return AccessRequest(door, Way.FACE, math.inf, "recognized", person_id, is_verified=True)


def run(folder: Path, code: str, members: list[str], watched: str, pipe: Connection) -> None:
    """Says when it is ready. Then it takes rates of visits, and answers each with its notes."""
    host = _LightHost(Site(folder), code, members, watched)
    while not host.link.is_ready:
        host.step()
    _give_way_to_the_server()
    visits = threading.Thread(target=host.take_visits, args=[pipe], daemon=True)
    visits.start()
    while visits.is_alive():
        host.step()


def _give_way_to_the_server() -> None:
    """In real life a host has a machine of its own, and takes no processor time from the server."""
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


class _LightHost:
    def __init__(self, site: Site, code: str, members: list[str], watched: str) -> None:
        self._site, self._members, self._watched = site, members, watched
        (self._door,) = joining.join(site, code).doors
        health = _health(site, self._door)
        self.link = Link(site, lambda: health)
        self._place: str | None = None
        self._changed_at = 0.0

    def step(self) -> None:
        with suppress(UnavailableError):
            self.link.step()
        now = time.monotonic()
        with self._site.db.read() as connection:
            place = facts.get(connection, joining.PLACE)
        if place != self._place:
            self._place, self._changed_at = place, now

    def take_visits(self, pipe: Connection) -> None:
        chance, logged, rate = random.Random(self._door), list[str](), 0.0
        with suppress(EOFError):
            while True:
                event = decisions.rehearse(self._site, request_of(self._door, self._watched))
                pipe.send(Notes(self._changed_at, None if event.allowed else event.reason, logged))
                # At random moments, and on schedule: a visit that is late does not put off the next.
                due = time.monotonic()
                while rate:
                    due += chance.expovariate(rate)
                    if pipe.poll(max(due - time.monotonic(), 0)):
                        break
                    logged.append(self._visit(chance.choice(self._members)))
                rate = pipe.recv()

    def _visit(self, person_id: str) -> str:
        event = decisions.decide(self._site, request_of(self._door, person_id))
        if event.allowed:
            decisions.note_answer(self._site, event.with_relay(Relay.FIRED))
        return event.id


def _health(site: Site, door: str) -> dict[str, Any]:
    """As much as a real host reports, since the panel reads it for every page."""
    (profile,) = profiles.of_own_doors(site.settings).values()
    status = DoorStatus(
        *(door, profile.name, Mode.NORMAL, profile.entry, profile.lock, LockState.LOCKED, False, False, None),
        *(True, True, 15.0, True, False, "passive", None, None),
    )
    return {"profiles": [asdict(profile)], "doors": [asdict(status)], "alarms": []}
