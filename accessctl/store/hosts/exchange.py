"""The server's queries on the schema ``link``: what hosts have left there, and what it leaves for them.

A row that a host may have locked is passed over, never waited for.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, CursorResult, text

_STALE = {
    "watches": "NOT during @> clock_timestamp()",
    "pictures": "(door, is_full) NOT IN (SELECT door, is_full FROM link.watches)",
    # After the clock is set back, an order that nobody withdrew would come due again.
    "orders": "upper(during) < now() - interval '1 minute' OR lower(during) > clock_timestamp()",
    # A host that is further behind checks its whole copy.
    "history": "revision < (SELECT revision - 10000 FROM link.state)",
    "changed": "revision < (SELECT min(revision) FROM link.history)",
}
"""By table, the rows that are of no more use."""


@dataclass(frozen=True, slots=True)
class Contact:
    """What a host last said, with what the server knows of it."""

    host_id: str
    time: datetime
    silent_seconds: float
    release: str
    report: str | None
    is_wiped: bool
    revision: int | None
    """That of its copy. None if the server knows of no such revision."""
    behind_since: datetime | None
    """When the oldest change that it lacks was made."""


@dataclass(frozen=True, slots=True)
class Batch:
    host_id: str
    last: str
    text: str
    is_usable: bool
    """False if it does not follow on from what was received, or if its host had not heard of an erasure."""


@dataclass(frozen=True, slots=True)
class StoredPicture:
    jpeg: bytes
    scene: str
    number: int
    age: float


def contacts(connection: Connection) -> dict[str, Contact]:
    rows = _run(
        connection,
        """
        SELECT host_id, contacts.time, extract(epoch FROM clock_timestamp() - contacts.time)::float, release,
            report, is_wiped, own.revision,
            (
                SELECT time FROM link.history WHERE revision > coalesce(own.revision, 0)
                ORDER BY revision LIMIT 1
            )
        FROM link.contacts LEFT JOIN link.history own USING (token)
        """,
    )
    return {row.host_id: Contact(*row) for row in rows}


def revision_of(connection: Connection, subject: str | None) -> int:
    """That of the last change to this person or pass, or with None to anything."""
    if subject is None:
        return _run(connection, "SELECT revision FROM link.state").scalar_one()
    return _run(connection, "SELECT revision FROM link.changed WHERE id = :id", id=subject).scalar() or 0


def waiting_bytes(connection: Connection) -> int | None:
    """None if no batch is waiting."""
    return _run(connection, "SELECT sum(octet_length(batch)) FROM link.mailboxes").scalar()


def take_batches(connection: Connection, max_bytes: int) -> list[Batch]:
    """The oldest, until they come to this size. They are gone once the transaction commits."""
    rows = _run(
        connection,
        """
        WITH queue AS (
            SELECT host_id, sum(size) OVER (ORDER BY time, host_id) - size AS ahead
            FROM link.mailboxes, octet_length(batch) size
        )
        DELETE FROM link.mailboxes box USING queue, hosts, link.state
        WHERE queue.host_id = box.host_id AND ahead < :size AND hosts.id = box.host_id
        RETURNING box.host_id, last, batch,
            removed_at IS NULL AND after IS NOT DISTINCT FROM received AND box.erasures = state.erasures
        """,
        size=max_bytes,
    )
    return [Batch(*row) for row in rows]


def note_received(connection: Connection, batches: Sequence[Batch]) -> None:
    _run(
        connection,
        "UPDATE hosts SET received = last "
        "FROM unnest(CAST(:ids AS text[]), CAST(:lasts AS text[])) batches(host, last) WHERE id = host",
        ids=[batch.host_id for batch in batches],
        lasts=[batch.last for batch in batches],
    )


def add_order(
    connection: Connection, order_id: str, host_id: str, door: str, actor: str, seconds: float
) -> None:
    """The seconds count from the start of the transaction, so that a slow server shortens them."""
    _run(
        connection,
        "INSERT INTO link.orders VALUES "
        "(:id, :host, :door, :actor, tstzrange(now(), now() + :seconds * interval '1 second'))",
        id=order_id,
        host=host_id,
        door=door,
        actor=actor,
        seconds=max(seconds, 0.0),
    )
    _wake(connection, host_id)


def is_waiting(connection: Connection, order_id: str) -> bool:
    return _run(
        connection, "SELECT EXISTS (SELECT FROM link.orders WHERE id = :id)", id=order_id
    ).scalar_one()


def withdraw_order(connection: Connection, order_id: str) -> bool:
    """False if the host has taken it."""
    return bool(_delete_unlocked(connection, "orders", "id = :id", id=order_id))


def watch_seconds_left(connection: Connection, door: str, is_full: bool, prompt: str) -> float:
    query = (
        "SELECT extract(epoch FROM upper(during) - now())::float FROM link.watches "
        "WHERE door = :door AND is_full = :full AND prompt = :prompt AND during @> now()"
    )
    return _run(connection, query, door=door, full=is_full, prompt=prompt).scalar() or 0.0


def watch(
    connection: Connection, host_id: str, door: str, is_full: bool, prompt: str, seconds: float
) -> None:
    _run(
        connection,
        "INSERT INTO link.watches VALUES "
        "(:door, :full, :prompt, tstzrange(now(), now() + :seconds * interval '1 second')) "
        "ON CONFLICT (door, is_full) DO UPDATE SET prompt = excluded.prompt, during = excluded.during",
        door=door,
        full=is_full,
        prompt=prompt,
        seconds=seconds,
    )
    _wake(connection, host_id)


def picture(connection: Connection, door: str, is_full: bool) -> StoredPicture | None:
    query = (
        "SELECT jpeg, scene, number, extract(epoch FROM clock_timestamp() - time)::float FROM link.pictures "
        "WHERE door = :door AND is_full = :full"
    )
    row = _run(connection, query, door=door, full=is_full).first()
    return StoredPicture(*row) if row else None


def has_stale(connection: Connection) -> bool:
    tests = (f"EXISTS (SELECT FROM link.{table} WHERE {condition})" for table, condition in _STALE.items())
    return _run(connection, f"SELECT {' OR '.join(tests)}").scalar_one()


def delete_stale(connection: Connection) -> None:
    for table, condition in _STALE.items():
        _delete_unlocked(connection, table, condition)


def keep_files(connection: Connection, contents: Mapping[str, bytes]) -> None:
    """Hold these files, by their checksums, and no others."""
    _run(
        connection, "DELETE FROM link.files WHERE sha256 <> ALL (CAST(:kept AS text[]))", kept=list(contents)
    )
    for checksum in contents.keys() - set(file_checksums(connection)):
        _run(connection, "INSERT INTO link.files VALUES (:sum, :data)", sum=checksum, data=contents[checksum])


def file_checksums(connection: Connection) -> Collection[str]:
    return _run(connection, "SELECT sha256 FROM link.files").scalars().all()


def _wake(connection: Connection, host_id: str) -> None:
    _run(connection, "SELECT pg_notify(:channel, '')", channel=f"link_{host_id}")


def _delete_unlocked(connection: Connection, table: str, condition: str, **values: object) -> int:
    unlocked = f"SELECT ctid FROM link.{table} WHERE {condition} FOR UPDATE SKIP LOCKED"
    return _run(
        connection, f"DELETE FROM link.{table} WHERE ctid = ANY (ARRAY({unlocked}))", **values
    ).rowcount


def _run(connection: Connection, statement: str, **values: object) -> CursorResult[*tuple[Any, ...]]:
    return connection.execute(text(statement), values)
