"""A host's one connection to the server. Every call has a time limit, whatever the network does."""

import json
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql

from accessctl.errors import UnavailableError
from accessctl.store.hosts.installing import release
from accessctl.store.postgres_address import ServerAddress
from accessctl.store.schema import PAGE_BYTES

CALL_TIMEOUT = 10.0
COPY_TIMEOUT = 60.0
"""For the calls that may bring everybody's records."""
EVERY_HOST = "link"
"""The channel that tells of a new revision. Each host has one more, for orders and watchers."""

_FILE_PART_BYTES = 2**20
_SESSION = {
    # A contact that a crash forgets is no loss, and events are safe in the outbox.
    "synchronous_commit": "off",
    # A connection that an outage left half open must not use up the role's few.
    "idle_session_timeout": "30s",
    "tcp_user_timeout": "30s",
}


class ServerError(UnavailableError):
    """The server cannot be reached, or would not answer. It never means that this host was removed."""


class Client:
    """For one thread. After a ``ServerError`` it is closed, and a new one is needed."""

    def __init__(self, url: str, host_id: str) -> None:
        self._address = ServerAddress(url)
        self._address.parameters["options"] = " ".join(f"-c {key}={value}" for key, value in _SESSION.items())
        try:
            self._connection = self._address.connect()
        except psycopg.Error as error:
            raise self._failure(error) from None
        self._socket = socket.socket(fileno=os.dup(self._connection.fileno()))
        # Before the first call, so that no change can fall between a reading and the listening.
        for channel in (EVERY_HOST, f"link_{host_id}"):
            with self._limited(CALL_TIMEOUT):
                self._connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))

    def close(self) -> None:
        self._connection.close()
        self._socket.close()

    def interrupt(self) -> None:
        """Make the call that is under way fail at once. Any thread may do this."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def wait(self, seconds: float) -> set[str]:
        """The channels that have news. Any role can notify, so that is only ever a reason to ask."""
        with self._failing_plainly():
            return {news.channel for news in self._connection.notifies(timeout=seconds, stop_after=1)}

    def hello(self) -> dict[str, Any]:
        return self._call("hello(%s)", release())

    def note_wiped(self) -> None:
        self._call("note_wiped()::text")

    def changes(self, place: str) -> dict[str, Any]:
        return self._call("changes(%s)", place, timeout=COPY_TIMEOUT)

    def erased(self, person_ids: Sequence[str]) -> list[str]:
        return self._call("erased(%s::text[])", list(person_ids))

    def templates(self, face_ids: Sequence[str], version: str) -> dict[str, bytes]:
        with self._limited(COPY_TIMEOUT):
            query = "SELECT * FROM link.templates(%s::text[], %s)"
            rows = self._connection.execute(query, (list(face_ids), version), binary=True).fetchall()
        return {face_id: stored[PAGE_BYTES:] for face_id, stored in rows}

    def file_part(self, checksum: str, start: int) -> bytes | None:
        """Empty past the end. None if the server has no such file."""
        return self._call("file_part(%s, %s::int, %s::int)", checksum, start, _FILE_PART_BYTES)

    def report(self, place: str, body: object) -> dict[str, Any]:
        return self._call("report(%s, %s)", place, json.dumps(body, default=str))

    def deliver(self, after: str | None, last: str, erasures: str, batch: str) -> bool:
        return self._call("deliver(%s, %s, %s, %s)", after, last, erasures, batch, timeout=COPY_TIMEOUT)

    def show(self, door: str, is_full: bool, jpeg: bytes, scene: object) -> bool:
        return self._call("show(%s, %s, %s, %s)", door, is_full, jpeg, json.dumps(scene))

    def _call(self, call: str, *arguments: object, timeout: float | None = None) -> Any:
        with self._limited(timeout or CALL_TIMEOUT):
            return self._connection.execute(f"SELECT link.{call}", arguments, binary=True).fetchall()[0][0]

    @contextmanager
    def _limited(self, seconds: float) -> Iterator[None]:
        """TCP notices a server that is gone, but not one that takes a question and never answers."""
        timer = threading.Timer(seconds, self.interrupt)
        timer.daemon = True
        timer.start()
        try:
            with self._failing_plainly():
                yield
        finally:
            timer.cancel()

    @contextmanager
    def _failing_plainly(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            self.close()
            raise self._failure(error) from None

    def _failure(self, error: psycopg.Error) -> ServerError:
        if isinstance(error, psycopg.OperationalError) and (failure := self._address.failure(error)):
            return ServerError(str(failure))
        return ServerError(f"The database {self._address} refused: {str(error).splitlines()[0]}.")
