"""What both the pages and the API do to people: the site's use case, and its note in the trail."""

from collections.abc import Collection, Sequence
from datetime import date

from flask import Response

from accessctl.panel.guard import actor, note
from accessctl.panel.replies import download
from accessctl.panel.state import panel, service, site
from accessctl.site.enrollment import capture, enrollment
from accessctl.site.enrollment.enrollment import Receipt
from accessctl.site.people import erasure, people, pins
from accessctl.site.people.export import as_zip
from accessctl.site.sources import Source
from accessctl.store import rules
from accessctl.store.people import Person


def add_person(name: str, first_day: date | None, last_day: date | None) -> Person:
    people.check_validity(first_day, last_day)
    person = people.add(site, name)
    people.set_validity(site, person.id, first_day, last_day)
    note("added a person", person.id, _period(first_day, last_day) if first_day or last_day else "")
    return person


def set_details(person_id: str, name: str, first_day: date | None, last_day: date | None) -> None:
    people.check_validity(first_day, last_day)
    before = people.get(site, person_id)
    if name != before.name:
        people.rename(site, person_id, name)
        note("renamed", person_id)
    if (first_day, last_day) != (before.valid_from, before.valid_until):
        people.set_validity(site, person_id, first_day, last_day)
        note("set their dates", person_id, _period(first_day, last_day))


def set_groups(person_id: str, group_ids: Collection[str]) -> None:
    people.set_groups(site, person_id, group_ids)
    with site.db.read() as connection:
        names = [group.name for group in rules.all_groups(connection) if group.id in group_ids]
    note("set their groups", person_id, ", ".join(names) or "none")


def set_suspended(person_id: str, suspended: bool) -> None:
    people.set_suspended(site, person_id, suspended)
    note("suspended" if suspended else "resumed", person_id)


def record_consent(person_id: str, taken_by: str | None = None) -> None:
    people.record_consent(site, person_id, taken_by or actor())
    note("recorded consent", person_id)


def add_photos(person_id: str, sources: Sequence[Source], allow_look_alike: bool) -> list[Receipt]:
    gallery = service.gallery
    # A turn for each file, so that one large request does not keep the others waiting.
    files = [panel.in_turn(enrollment.examine, gallery, source) for source in sources]
    receipts = panel.in_turn(capture.add_files, gallery, person_id, files, allow_look_alike)
    note_photos(person_id, receipts, allow_look_alike)
    return receipts


def note_photos(person_id: str, receipts: Sequence[Receipt], allow_look_alike: bool) -> None:
    if added := sum(receipt.faces_added for receipt in receipts):
        note(
            "enrolled photos", person_id, f"{added}, look-alikes allowed" if allow_look_alike else str(added)
        )


def issue_pin(person_id: str) -> str:
    pin = pins.issue_pin(site, person_id)
    note("issued a PIN", person_id)
    return pin


def revoke_pin(person_id: str) -> None:
    pins.revoke_pin(site, person_id)
    note("revoked a PIN", person_id)


def export(person_id: str) -> Response:
    note("exported their data", people.get(site, person_id).id)
    return download(as_zip(service.site, person_id), f"person-{person_id[:8]}.zip", "application/zip")


def erase(person_id: str) -> None:
    erasure.erase(site, person_id)
    service.gallery.refresh()
    note("erased a person")


def _period(first_day: date | None, last_day: date | None) -> str:
    return f"from {first_day or 'any day'} until {last_day or 'any day'}"
