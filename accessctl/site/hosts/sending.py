"""Sends a host's events to the server, and follows what the server has done with them."""

import json
import math
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection

from accessctl.site.hosts.entries import MAX_ENTRIES
from accessctl.site.hosts.joining import RECEIVED
from accessctl.site.site import Site
from accessctl.store import alarms, audit, facts
from accessctl.store.hosts import copy, outbox
from accessctl.store.hosts.client import Client

KEPT_FOR = timedelta(days=7)
"""A host keeps what it has sent, so that a server that is restored from a backup gets it again."""

_BATCH_BYTES = 1_000_000
_DELETED_AT_ONCE = 500


class Sender:
    """For one connection. It sends nothing until the server has said how far it has got."""

    def __init__(self, site: Site, client: Client) -> None:
        self._site, self._client = site, client
        self.received: str | None = None
        """The token of the last row of the outbox that is in the server's log."""
        with site.db.read() as connection:
            self._sent = facts.get(connection, RECEIVED)
        self.is_held_up = True
        """The server has not yet taken in the last batch."""
        self._drained_at: int | None = None
        """The count of commits when all had been sent. Each report clears it, for other processes' events."""

    def count_unsent(self) -> int:
        with self._site.db.read() as connection:
            return outbox.count_after(connection, self._sent)

    def follow(self, answer: dict[str, Any]) -> None:
        """Take in the server's answer to a report."""
        self.received, self._sent = answer["received"], answer["waiting"] or answer["received"]
        self.is_held_up, self._drained_at = answer["waiting"] is not None, None
        self._follow_acknowledgements({tuple(alarm) for alarm in answer["alarms"]})

    def send(self, erasures: str) -> None:
        if self.is_held_up or (commits := self._site.db.commits) == self._drained_at:
            return
        with self._site.db.read() as connection:
            rows = outbox.entries_after(connection, self._sent, MAX_ENTRIES)
        entries, size, last = {}, 0, None
        for row in rows:
            last, entries[row.id] = row.token, _as_json(row._asdict())
            if (size := size + len(entries[row.id])) > _BATCH_BYTES:
                break
        if last and not self._client.deliver(self._sent, last, erasures, "\n".join(entries.values())):
            self.is_held_up = True
            return
        self._sent = last or self._sent
        if len(rows) < MAX_ENTRIES and size <= _BATCH_BYTES:
            self._drained_at = commits

    def delete_old(self) -> bool:
        """Some of what the server has had for long enough. True if there may be more."""
        before = datetime.now(UTC) - min(KEPT_FOR, timedelta(days=self._site.settings.retention.log_days))
        with self._site.db.write() as connection:
            deleted = outbox.delete_received(connection, self.received, before, _DELETED_AT_ONCE)
            audit.delete_before(connection, before)
            copy.delete_unused_ids(connection)
        return deleted == _DELETED_AT_ONCE

    def _follow_acknowledgements(self, waiting: Collection[tuple[str, ...]]) -> None:
        def acknowledged(connection: Connection) -> list[alarms.Alarm]:
            gone = [one for one in alarms.unacknowledged(connection) if (one.door, one.name) not in waiting]
            # An alarm that the server has not heard of is missing there too.
            return gone if gone and not outbox.has_alarms_after(connection, self.received) else []

        with self._site.db.read() as connection:
            if not acknowledged(connection):
                return
        with self._site.db.write() as connection:
            for alarm in acknowledged(connection):
                alarms.delete(connection, alarm.door, alarm.name)


def _as_json(row: dict[str, Any]) -> str:
    """One line. It is not checked here, so that no entry can block those behind it."""
    del row["token"]
    is_infinite = {
        name for name, value in row.items() if isinstance(value, float) and not math.isfinite(value)
    }
    given = {name: value for name, value in row.items() if value is not None and name not in is_infinite}
    return json.dumps(to_jsonable_python(given, bytes_mode="base64"), separators=(",", ":"))
