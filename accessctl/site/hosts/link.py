"""A host's whole exchange with its server, one short turn at a time. No door ever waits for it."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import replace

from accessctl.errors import UnavailableError, UserError
from accessctl.hardware import timekeeping
from accessctl.policy.records import Mode
from accessctl.site.hosts import joining, lease
from accessctl.site.hosts.session import TURN_SECONDS, Health, Picture, Session
from accessctl.site.site import Site
from accessctl.store import doors, facts
from accessctl.store.hosts.client import Client

RETRY_SECONDS = 1.0

_LEASE_SECONDS = 60
"""Between two notes of the copy's age, which spares a memory card."""


class Link:
    """Connects, and connects again after any failure. Only ``interrupt`` is for other threads."""

    def __init__(self, site: Site, health: Health = dict, picture: Picture = lambda *_: None) -> None:
        self._site, self._health, self._picture = site, health, picture
        self._session: Session | None = None
        self._failure: Exception | None = None
        self._retry_at = self._noted_at = -math.inf
        self._current_at: float | None = None

    @property
    def is_ready(self) -> bool:
        """Whether it is connected, and has the records, the model and every template."""
        return bool(self._session and self._session.is_whole and self._current_at is not None)

    @property
    def clock_error(self) -> float:
        """By how many seconds this machine's clock is ahead of the server's."""
        return self._session.clock_error if self._session else 0.0

    def step(self) -> None:
        """Wait briefly for news, and do what is due. Raises while the copy cannot be kept current."""
        try:
            if self._failure and time.monotonic() < self._retry_at:
                time.sleep(min(TURN_SECONDS, max(self._retry_at - time.monotonic(), 0)))
                raise self._failure.with_traceback(None)
            self._turn()
        finally:
            self._keep_lease()

    def interrupt(self) -> None:
        if session := self._session:
            session.client.interrupt()

    def close(self) -> None:
        if session := self._session:
            self._session = None
            session.client.close()

    def _turn(self) -> None:
        try:
            session = self._session = self._session or self._connect()
            session.turn()
        except Exception as error:
            self.close()
            # Not all at once, when the server comes back.
            self._failure, self._retry_at = error, time.monotonic() + RETRY_SECONDS * random.uniform(0.5, 1.5)
            raise
        # Doors that have been working go on while new templates come. A new host waits for them all.
        if session.copier.has_model and (session.is_whole or session.had_lease):
            if self._failure or self._current_at is None:
                self._noted_at = -math.inf
            self._current_at, session.had_lease, self._failure = session.current_at, True, None

    def _connect(self) -> Session:
        if not (joined := joining.membership(self._site)):
            raise UserError("This site has not joined a server.")
        if not joined.password:
            raise UnavailableError(joining.REMOVED)
        joining.begin_copy(self._site, joined)
        client = joining.connect(self._site, joined)
        try:
            self._greet(client, joined)
            return Session(self._site, client, self._health, self._picture)
        except BaseException:
            client.close()
            raise

    def _greet(self, client: Client, joined: joining.Membership) -> None:
        greeting = client.hello()
        # Nothing else wipes: this is the verified server's own word, given after it checked the password.
        if greeting["standing"] == "removed":
            self._current_at = None
            joining.wipe(self._site)
            client.note_wiped()
            joining.save(self._site, joined.model_copy(update={"password": ""}))
        if fault := joining.fault_in(greeting):
            _lock_down(self._site, greeting.get("locked_down", ()))
            raise UnavailableError(fault)

    def _keep_lease(self) -> None:
        if timekeeping.uptime() - self._noted_at > min(_LEASE_SECONDS, lease.limit_of(self._site) / 4):
            with self._site.db.write() as connection:
                lease.note(connection, self._current_at)
                if self._session and (received := self._session.sender.received):
                    facts.put(connection, joining.RECEIVED, received)
            self._noted_at = timekeeping.uptime()


def _lock_down(site: Site, door_ids: Sequence[str]) -> None:
    """All that reaches a host of another release. The next copying lifts it, if it has ended by then."""
    with site.db.write() as connection:
        for state in doors.stored(connection).values():
            if state.id in door_ids and state.mode is not Mode.LOCKDOWN:
                changes = state.mode_changes + 1
                doors.put(
                    connection, replace(state, mode=Mode.LOCKDOWN, mode_changes=changes, open_until=None)
                )
