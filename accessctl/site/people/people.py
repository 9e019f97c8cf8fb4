"""Looking after people's records."""

from collections.abc import Collection
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Connection

from accessctl.errors import NotFoundError, UserError
from accessctl.site.site import Site
from accessctl.store import faces, people, rules
from accessctl.store.names import clean_name
from accessctl.store.people import Person


def everybody(site: Site) -> list[Person]:
    with site.db.read() as connection:
        return people.search(connection)


def named(site: Site, name: str) -> Person:
    with site.db.read() as connection:
        if person := people.named(connection, name):
            return person
        similar = ", ".join(person.name for person in people.search(connection, name.strip()[:3], limit=3))
    raise NotFoundError(f"Nobody is called {name!r}." + (f" Did you mean: {similar}?" if similar else ""))


def get(site: Site, person_id: str) -> Person:
    with site.db.read() as connection:
        return existing(connection, person_id)


def name_of(site: Site, person_id: str | None) -> str | None:
    with site.db.read() as connection:
        person = people.get(connection, person_id) if person_id else None
    return person.name if person else None


def add(site: Site, name: str) -> Person:
    """Somebody with no face yet, or who will enter by PIN alone."""
    with site.db.write() as connection:
        return existing(connection, people.add(connection, _free_name(connection, name)))


def rename(site: Site, person_id: str, name: str) -> None:
    with site.db.write() as connection:
        existing(connection, person_id)
        people.rename(connection, person_id, _free_name(connection, name, holder=person_id))


def set_suspended(site: Site, person_id: str, suspended: bool) -> None:
    _update(site, person_id, suspended=suspended)


def check_validity(first_day: date | None, last_day: date | None) -> None:
    if first_day and last_day and last_day < first_day:
        raise UserError(f"The last day, {last_day}, is before the first, {first_day}.")


def set_validity(site: Site, person_id: str, first_day: date | None, last_day: date | None) -> None:
    check_validity(first_day, last_day)
    _update(site, person_id, valid_from=first_day, valid_until=last_day)


def record_consent(site: Site, person_id: str, taken_by: str) -> None:
    _update(site, person_id, consent_at=datetime.now(UTC), consent_taken_by=taken_by)


def set_groups(site: Site, person_id: str, group_ids: Collection[str]) -> None:
    with site.db.write() as connection:
        existing(connection, person_id)
        if not set(group_ids) <= {group.id for group in rules.all_groups(connection)}:
            raise NotFoundError("There is no such group.")
        rules.set_groups(connection, person_id, group_ids)


def remove_face(site: Site, person_id: str, face_id: str) -> None:
    with site.db.write() as connection:
        if not faces.delete(connection, person_id, face_id):
            raise NotFoundError("There is no such photo.")
        faces.note_change(connection, person_id)


def existing(connection: Connection, person_id: str) -> Person:
    if person := people.get(connection, person_id):
        return person
    raise NotFoundError("There is no such person.")


def _update(site: Site, person_id: str, **values: Any) -> None:
    with site.db.write() as connection:
        existing(connection, person_id)
        people.update(connection, person_id, **values)


def _free_name(connection: Connection, text: str, holder: str | None = None) -> str:
    name = clean_name(text)
    if (other := people.named(connection, name)) and other.id != holder:
        raise UserError(f"Somebody is already called {other.name}.")
    return name
