"""Queries on people."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, exists, func, or_, select

from accessctl.policy.records import Permit, Standing
from accessctl.store import scrubbing
from accessctl.store.credential_schema import cards
from accessctl.store.names import name_key, search_key, without_accents
from accessctl.store.schema import faces, groups, memberships, names, new_id, people

_MAX_WORDS, _MAX_WORD_LENGTH = 10, 1000


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    faces: int
    suspended: bool
    """An admin has banned them. Only an admin lifts that."""
    valid_from: date | None
    valid_until: date | None
    has_pin: bool
    consent_at: datetime | None
    consent_taken_by: str | None
    created_at: datetime
    member_id: str | None
    email: str | None
    lapsed: bool
    """Their membership has ended, as a roster or an admin said. The next roster may renew it."""
    valid_from_time: time | None
    valid_until_time: time | None
    """When on the first day their access begins, and on the last day ends. None for the whole day."""
    has_card: bool

    @property
    def label(self) -> str:
        return label_of(self.name, self.member_id)

    def standing(self, permits: Sequence[Permit] = ()) -> Standing:
        """What the policy needs to know of them, at a door where they have these hours."""
        return Standing(
            permits,
            self.suspended,
            self.valid_from,
            self.valid_until,
            self.lapsed,
            self.valid_from_time,
            self.valid_until_time,
        )


@dataclass(frozen=True, slots=True)
class Expiry:
    """Somebody's last day and when it was typed, when they lapsed, and when their erasure was announced."""

    person_id: str
    name: str
    last_day: date | None
    set_at: datetime
    lapsed_at: datetime | None
    announced_at: datetime | None


_PEOPLE: Select[*tuple[Any, ...]] = select(
    people.c.id,
    names.c.name,
    select(func.count()).where(faces.c.person_id == people.c.id).scalar_subquery(),
    people.c.suspended,
    people.c.valid_from,
    people.c.valid_until,
    people.c.pin_hash.is_not(None),
    people.c.consent_at,
    people.c.consent_taken_by,
    people.c.created_at,
    names.c.member_id,
    names.c.email,
    people.c.lapsed_at.is_not(None),
    people.c.valid_from_time,
    people.c.valid_until_time,
    exists().where(cards.c.person_id == people.c.id, cards.c.revoked_at.is_(None)),
).join_from(names, people)
_PERSON = _PEOPLE.where(people.c.id == bindparam("id"))


def label_of(name: str, member_id: str | None) -> str:
    """The name with the member ID, which tells namesakes apart."""
    return f"{name} ({member_id})" if member_id else name


def get(connection: Connection, person_id: str) -> Person | None:
    row = connection.execute(_PERSON, {"id": person_id}).first()
    return Person(*row) if row else None


def answering_to(connection: Connection, text: str) -> list[Person]:
    """Everybody whose name, member ID or record id this is."""
    key = name_key(text)
    query = _PEOPLE.where(or_(names.c.key == key, names.c.member_key == key, names.c.person_id == key))
    return [Person(*row) for row in connection.execute(query.order_by(people.c.created_at))]


def with_member_id(connection: Connection, member_id: str) -> Person | None:
    row = connection.execute(_PEOPLE.where(names.c.member_key == name_key(member_id))).first()
    return Person(*row) if row else None


def search(
    connection: Connection,
    text: str = "",
    group_id: str | None = None,
    limit: int | None = None,
    skip: int = 0,
    member_id: str | None = None,
) -> list[Person]:
    """In the order of their names."""
    query = _PEOPLE.where(*_matching(text, group_id, member_id)).order_by(
        names.c.search_key, names.c.person_id
    )
    return [Person(*row) for row in connection.execute(query.limit(limit).offset(skip)).all()]


def count(
    connection: Connection, text: str = "", group_id: str | None = None, member_id: str | None = None
) -> int:
    query = select(func.count()).select_from(names).where(*_matching(text, group_id, member_id))
    return connection.execute(query).scalar_one()


def expired_before(connection: Connection, day: date) -> list[Expiry]:
    """And the lapsed. The record of a ban stays, so the suspended count only while they have faces."""
    set_at = func.coalesce(people.c.valid_until_set_at, people.c.created_at)
    query = select(
        people.c.id,
        names.c.name,
        people.c.valid_until,
        set_at,
        people.c.lapsed_at,
        people.c.erasure_announced_at,
    )
    has_ended = (people.c.valid_until < day) | people.c.lapsed_at.is_not(None)
    is_erasable = ~people.c.suspended | exists().where(faces.c.person_id == people.c.id)
    rows = connection.execute(query.join_from(names, people).where(has_ended, is_erasable))
    return [Expiry(*row) for row in rows]


def add(connection: Connection, name: str, member_id: str | None = None, email: str | None = None) -> str:
    """Add a person to the default group, and return their id."""
    person_id = new_id()
    connection.execute(people.insert(), {"id": person_id, "created_at": datetime.now(UTC)})
    connection.execute(names.insert(), {"person_id": person_id, **identity_columns(name, member_id, email)})
    default = connection.scalar(select(groups.c.id).where(groups.c.is_default))
    connection.execute(memberships.insert(), {"person_id": person_id, "group_id": default})
    return person_id


def update(connection: Connection, person_id: str, **values: Any) -> None:
    connection.execute(people.update().where(people.c.id == person_id).values(values))


def set_last_day(connection: Connection, person_id: str, day: date | None, ends: time | None = None) -> None:
    """The time until their erasure starts again."""
    update(
        connection,
        person_id,
        valid_until=day,
        valid_until_time=ends,
        valid_until_set_at=datetime.now(UTC),
        erasure_announced_at=None,
    )


def set_lapsed(connection: Connection, person_id: str, lapsed: bool) -> None:
    update(connection, person_id, lapsed_at=datetime.now(UTC) if lapsed else None, erasure_announced_at=None)


def set_identity(
    connection: Connection, person_id: str, name: str, member_id: str | None, email: str | None
) -> None:
    values = identity_columns(name, member_id, email)
    connection.execute(names.update().where(names.c.person_id == person_id).values(values))


def identity_columns(name: str, member_id: str | None, email: str | None) -> dict[str, str | None]:
    return {
        "name": name,
        "key": (key := name_key(name)),
        "search_key": without_accents(key),
        "member_id": member_id,
        "member_key": member_id and name_key(member_id),
        "email": email,
    }


def pin_holder(connection: Connection, pin_number: int) -> tuple[str, str] | None:
    """The id and the PIN hash of the person whose PIN starts with this number."""
    query = select(people.c.id, people.c.pin_hash).where(people.c.pin_number == pin_number)
    row = connection.execute(query).first()
    return (row.id, row.pin_hash) if row else None


def highest_pin_number(connection: Connection) -> int | None:
    return connection.scalar(select(func.max(people.c.pin_number)))


def delete(connection: Connection, person_id: str) -> bool:
    """Their faces, templates and pictures go with them; their log entries stay, without an owner."""
    return bool(connection.execute(people.delete().where(people.c.id == person_id)).rowcount)


def rewrite_names(connection: Connection) -> None:
    scrubbing.rewrite(connection, names)


def _matching(text: str, group_id: str | None, member_id: str | None) -> list[ColumnElement[bool]]:
    """Conditions on ``names``: each word is in the name, the member ID or the email address."""
    # SQLite refuses very long patterns. A word that is cut here is still longer than any name's key.
    words = [word[:_MAX_WORD_LENGTH] for word in name_key(text).split()[:_MAX_WORDS]]
    conditions: list[ColumnElement[bool]] = [
        names.c.search_key.contains(search_key(word), autoescape=True)
        | names.c.member_key.contains(word.strip("()") or word, autoescape=True)
        | names.c.email.icontains(word, autoescape=True)
        for word in words
    ]
    if member_id:
        conditions.append(names.c.member_key == name_key(member_id))
    if group_id:
        members = select(memberships.c.person_id).where(memberships.c.group_id == group_id)
        conditions.append(names.c.person_id.in_(members))
    return conditions
