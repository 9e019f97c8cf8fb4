"""Keeps a roster that still lists an erased person from adding them again.

What is kept of them are short salted checksums of their name, with and without their member ID, which can
only be compared with a line of a roster. Each goes a year after a roster last matched it. A site that has
never imported a roster keeps none.
"""

import hmac
import secrets
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Self

from sqlalchemy import Connection

from accessctl.store import facts
from accessctl.store.names import name_key
from accessctl.store.roster import Record

KEPT_FOR = timedelta(days=366)

_SALT, _MARK = "roster_salt", "roster_erased:"
_LEAVER = " left"
_DIGITS = 10


@dataclass(frozen=True, slots=True)
class Erased:
    """The marks of erased people, read at one moment."""

    salt: str
    marks: dict[str, str]

    @classmethod
    def read(cls, connection: Connection) -> Self:
        return cls(facts.get(connection, _SALT) or "", facts.starting(connection, _MARK))

    def mark_against(self, newcomer: Record) -> str | None:
        """Somebody who was erased after they had left comes back once a roster says that they are current."""
        if not self.marks or (mark := _mark_of(self.salt, newcomer)) not in self.marks:
            return None
        return None if self.marks[mark].endswith(_LEAVER) and not newcomer.has_left else mark


def note_import(connection: Connection, listed: Collection[str]) -> None:
    """``listed`` holds the marks that the roster has just matched."""
    if not facts.get(connection, _SALT):
        facts.put(connection, _SALT, secrets.token_hex(16))
    marks = facts.starting(connection, _MARK) if listed else {}
    for mark in marks.keys() & listed:
        # Not each night, since a roster may list thousands who left long ago.
        if _age(marks[mark]) > timedelta(days=30):
            facts.put(connection, mark, _stamp(marks[mark].endswith(_LEAVER)))


def note_erasure(connection: Connection, people: Iterable[Record]) -> None:
    if salt := facts.get(connection, _SALT):
        for person in people:
            stamp = _stamp(person.has_left and not person.suspended)
            # A roster without IDs has been finding them by their name alone.
            for mark in {_mark_of(salt, person), _mark_of(salt, person._replace(member_id=None))}:
                facts.put(connection, mark, stamp)


def carry_over(restored: Connection, live_facts: Mapping[str, str]) -> None:
    """Somebody may have been both added and erased since the backup."""
    for name, value in live_facts.items():
        if name == _SALT or name.startswith(_MARK):
            facts.put(restored, name, value)


def expire(connection: Connection) -> None:
    for mark, stamp in facts.starting(connection, _MARK).items():
        if _age(stamp) > KEPT_FOR:
            facts.delete(connection, mark)


def _mark_of(salt: str, person: Record) -> str:
    identity = f"{name_key(person.member_id or '')}\n{name_key(person.name)}"
    return _MARK + hmac.digest(salt.encode(), identity.encode(), "sha256").hex()[:_DIGITS]


def _stamp(has_left: bool) -> str:
    return f"{datetime.now(UTC).date()}{_LEAVER * has_left}"


def _age(stamp: str) -> timedelta:
    return datetime.now(UTC).date() - date.fromisoformat(stamp.removesuffix(_LEAVER))
