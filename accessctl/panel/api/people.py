"""People, enrollment and identification."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from flask import Blueprint, Response, request
from pydantic import Field

from accessctl.actor import Role
from accessctl.panel import actions
from accessctl.panel.api.openapi import described
from accessctl.panel.guard import actor, allow, note
from accessctl.panel.inputs import Input, Number, uploads
from accessctl.panel.replies import as_json
from accessctl.panel.state import Slow, panel, service, site
from accessctl.site import identification
from accessctl.site.enrollment.enrollment import Receipt
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.identification import Identification
from accessctl.site.people import people, pins, rules
from accessctl.site.people.people import Member
from accessctl.site.people.rules import Group

api = Blueprint("people_api", __name__)


@dataclass
class Members:
    people: list[Member]
    total: int


@dataclass
class Pin:
    pin: str


class Search(Input):
    q: str = ""
    """Words that the name must contain."""
    group: str | None = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    skip: Number = 0


class NewPerson(Input):
    name: str
    valid_from: date | None = None
    valid_until: date | None = None


class Changes(NewPerson):
    name: str = ""
    suspended: bool = False
    """Needs the admin role."""
    groups: list[str] = Field(default_factory=list)
    """The ids of all their groups. Needs the admin role."""


class Enrollment(Input):
    consent_taken_by: Annotated[str, Field(max_length=200)] | None = None
    """Records their consent. Needed unless it is already on record."""
    look_alike: bool = False
    """Accept a face that matches somebody else's, as a twin's does."""
    same_person: bool = False
    """Accept a face that is unlike the person's other photos. Needs the admin role."""


@api.get("/people")
@allow(Role.VIEWER)
@described(Members, query=Search)
def list_people() -> Response:
    """List people in the order of their names."""
    wanted = Search.of(request.args)
    return as_json(Members(*people.search(site, wanted.q, wanted.group, wanted.limit, wanted.skip)))


@api.post("/people")
@allow(Role.ENROLLER)
@described(Member, 201, body=NewPerson)
def add_person() -> Response:
    """Add a person to the default group."""
    new = NewPerson.of_json()
    return as_json(people.add(site, actor(), new.name, new.valid_from, new.valid_until), 201)


@api.get("/people/<person_id>")
@allow(Role.VIEWER)
@described(Member)
def get_person(person_id: str) -> Response:
    """Read one person."""
    return as_json(people.get(site, person_id))


@api.patch("/people/<person_id>")
@allow(Role.ENROLLER)
@described(Member, body=Changes)
def change_person(person_id: str) -> Response:
    """Change the fields that are given, and no others."""
    given = Changes.of_json().model_dump(exclude_unset=True)
    return as_json(people.change(site, actor(), person_id, **given))


@api.delete("/people/<person_id>")
@allow(Role.ADMIN)
@described(status=204)
def erase_person(person_id: str) -> Response:
    """Erase a person for good."""
    actions.erase(person_id)
    return Response(status=204)


@api.post("/people/<person_id>/photos")
@allow(Role.ENROLLER, Slow.PHOTO)
@described(list[Receipt], form=Enrollment)
def enroll(person_id: str) -> Response:
    """Enroll photos or clips. Each file gets a verdict."""
    form, files = Enrollment.of(request.form), uploads()
    return as_json(actions.add_photos(person_id, files, Assurances(**form.model_dump())))


@api.post("/people/<person_id>/pin")
@allow(Role.ENROLLER, Slow.PIN)
@described(Pin)
def issue_pin(person_id: str) -> Response:
    """Replace a person's PIN. It cannot be read again."""
    return as_json(Pin(pins.issue_pin(site, actor(), person_id)))


@api.delete("/people/<person_id>/pin")
@allow(Role.ENROLLER)
@described(status=204)
def revoke_pin(person_id: str) -> Response:
    """Revoke a person's PIN."""
    pins.revoke_pin(site, actor(), person_id)
    return Response(status=204)


@api.get("/people/<person_id>/export")
@allow(Role.ADMIN, Slow.EXPORT)
@described("application/zip")
def export_person(person_id: str) -> Response:
    """All that is held about a person."""
    return actions.export(person_id)


@api.get("/groups")
@allow(Role.VIEWER)
@described(list[Group])
def list_groups() -> Response:
    """List the groups."""
    return as_json(rules.groups(site))


@api.post("/identify")
@allow(Role.ENROLLER, Slow.PHOTO)
@described(list[Identification], form=Input)
def identify() -> Response:
    """Say who is in each photo, without liveness or schedules. It opens nothing."""
    found = [panel.in_turn(identification.identify, service.gallery, file) for file in uploads()]
    note("identified photos", detail=str(len(found)))
    return as_json(found)
