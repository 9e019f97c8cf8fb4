"""People's records: finding, adding and changing them."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from typing import TypedDict, Unpack

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.errors import NotFoundError, UserError
from accessctl.site import audit
from accessctl.site.site import Site
from accessctl.store import people, rules
from accessctl.store.names import clean_name
from accessctl.store.people import Person as Person

FIRST_YEAR, LAST_YEAR = 1950, 2100


@dataclass(frozen=True, slots=True)
class Member(Person):
    """A person with their groups."""

    groups: list[str]
    """The groups' ids."""


class Changes(TypedDict, total=False):
    """The fields to change. One that is left out keeps its stored value, and a date of None is cleared."""

    name: str
    valid_from: date | None
    valid_until: date | None
    suspended: bool
    groups: Collection[str]
    """The ids of all their groups."""
    join: Collection[str]
    leave: Collection[str]
    """Groups to add and to take away, without touching the others."""


def everybody(site: Site) -> list[Person]:
    with site.db.read() as connection:
        return people.search(connection)


def count(site: Site) -> int:
    with site.db.read() as connection:
        return people.count(connection)


def search(site: Site, text: str, group_id: str | None, limit: int, skip: int) -> tuple[list[Member], int]:
    """A page of those whose names hold these words, and how many there are in all."""
    with site.db.read() as connection:
        found = people.search(connection, text, group_id, limit, skip)
        return _members(connection, found), people.count(connection, text, group_id)


def named(site: Site, name: str) -> Person:
    name = clean_name(name)
    with site.db.read() as connection:
        if person := people.named(connection, name):
            return person
        similar = ", ".join(person.name for person in people.search(connection, name[:3], limit=3))
    raise NotFoundError(f"Nobody is called {name!r}." + (f" Did you mean: {similar}?" if similar else ""))


def get(site: Site, person_id: str) -> Member:
    with site.db.read() as connection:
        return _member(connection, person_id)


def name_of(site: Site, person_id: str | None) -> str | None:
    with site.db.read() as connection:
        person = people.get(connection, person_id) if person_id else None
    return person.name if person else None


def add(
    site: Site,
    actor: Actor,
    name: str,
    valid_from: date | None = None,
    valid_until: date | None = None,
    consent_taken_by: str | None = None,
) -> Member:
    """Add somebody who has no face yet, or who will enter by PIN alone."""
    actor.require(Role.ENROLLER)
    with site.db.write() as connection:
        person = existing(connection, insert(connection, actor, name))
        _set_dates(connection, actor, person, {"valid_from": valid_from, "valid_until": valid_until})
        if consent_taken_by:
            put_consent(connection, actor, person.id, consent_taken_by)
        return _member(connection, person.id)


def change(site: Site, actor: Actor, person_id: str, **changes: Unpack[Changes]) -> Member:
    """Make all of these changes or none. Each one that alters something is audited."""
    actor.require(Role.ENROLLER)
    if changes.keys() & {"suspended", "groups", "join", "leave"}:
        actor.require(Role.ADMIN, "Changing a suspension or groups")
    with site.db.write() as connection:
        before = _member(connection, person_id)
        if (name := changes.get("name", before.name)) != before.name:
            people.rename(connection, person_id, _free_name(connection, name, holder=person_id))
            audit.record(connection, actor, "renamed", person_id)
        _set_dates(connection, actor, before, changes)
        _set_groups(connection, actor, before, changes)
        if (suspended := changes.get("suspended", before.suspended)) != before.suspended:
            people.update(connection, person_id, suspended=suspended)
            audit.record(connection, actor, "suspended" if suspended else "resumed", person_id)
        return _member(connection, person_id)


def record_consent(site: Site, actor: Actor, person_id: str, taken_by: str) -> None:
    actor.require(Role.ENROLLER)
    with site.db.write() as connection:
        put_consent(connection, actor, existing(connection, person_id).id, taken_by)


def check_day(day: date | None) -> None:
    """Refuse a year that can only be a typo. Other systems write the last day of 9999 for "never"."""
    if day and day != date.max and not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise UserError(f"The year of {day} looks mistyped: it must be from {FIRST_YEAR} to {LAST_YEAR}.")


def check_order(first_day: date | None, last_day: date | None) -> None:
    if first_day and last_day and last_day < first_day:
        raise UserError(f"The last day, {last_day}, is before the first, {first_day}.")


def existing(connection: Connection, person_id: str) -> Person:
    if person := people.get(connection, person_id):
        return person
    raise NotFoundError("There is no such person. They may have been erased.")


def insert(connection: Connection, actor: Actor, name: str) -> str:
    """Add a person within another use case's transaction, and return their id."""
    person_id = people.add(connection, _free_name(connection, name))
    audit.record(connection, actor, "added a person", person_id)
    return person_id


def put_consent(connection: Connection, actor: Actor, person_id: str, taken_by: str) -> None:
    """Record consent within another use case's transaction."""
    people.update(connection, person_id, consent_at=datetime.now(UTC), consent_taken_by=clean_name(taken_by))
    audit.record(connection, actor, "recorded consent", person_id)


def _set_dates(connection: Connection, actor: Actor, before: Person, changes: Changes) -> None:
    first, last = changes.get("valid_from", before.valid_from), changes.get("valid_until", before.valid_until)
    if (first, last) == (before.valid_from, before.valid_until):
        return
    check_order(first, last)
    if first != before.valid_from:
        check_day(first)
        people.update(connection, before.id, valid_from=first)
    if last != before.valid_until:
        check_day(last)
        people.set_last_day(connection, before.id, last)
    period = f"from {first or 'any day'} until {last or 'any day'}"
    audit.record(connection, actor, "set their dates", before.id, period)


def _set_groups(connection: Connection, actor: Actor, before: Member, changes: Changes) -> None:
    wanted = {*changes.get("groups", before.groups), *changes.get("join", ())} - {*changes.get("leave", ())}
    if wanted == set(before.groups):
        return
    names = [group.name for group in rules.all_groups(connection) if group.id in wanted]
    if len(names) < len(wanted):
        raise NotFoundError("There is no such group. Nothing was changed.")
    rules.set_groups(connection, before.id, wanted)
    audit.record(connection, actor, "set their groups", before.id, ", ".join(names) or "none")


def _member(connection: Connection, person_id: str) -> Member:
    return _members(connection, [existing(connection, person_id)])[0]


def _members(connection: Connection, found: list[Person]) -> list[Member]:
    groups = rules.groups_of(connection, [person.id for person in found])
    return [Member(**asdict(person), groups=groups[person.id]) for person in found]


def _free_name(connection: Connection, text: str, holder: str | None = None) -> str:
    name = clean_name(text)
    if (other := people.named(connection, name)) and other.id != holder:
        raise UserError(f"Somebody is already called {other.name}.")
    return name
