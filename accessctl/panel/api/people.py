"""People, enrollment and identification."""

from typing import Annotated, Any

from flask import Response, request
from flask_openapi3 import FileStorage
from pydantic import BaseModel, Field, RootModel, model_validator

from accessctl.actor import Role
from accessctl.panel import actions
from accessctl.panel.api.models import Body, Day, api_blueprint, media
from accessctl.panel.guard import actor, allow, note
from accessctl.panel.inputs import Input, Number, uploads
from accessctl.panel.replies import as_json
from accessctl.panel.state import Slow, panel, service, site
from accessctl.site.enrollment.enrollment import Receipt
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models import identification
from accessctl.site.models.identification import Identification
from accessctl.site.people import people, pins, rules
from accessctl.site.people.people import Member
from accessctl.site.people.rules import Group

api = api_blueprint("people_api")


class Who(BaseModel):
    person_id: str


class Search(Input):
    q: str = ""
    """Words that the name must contain."""
    group: str | None = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    skip: Number = 0


class NewPerson(Body):
    name: str
    valid_from: Day | None = None
    valid_until: Day | None = None


class Changes(NewPerson):
    name: str = ""
    suspended: bool = False
    """Needs the admin role."""
    groups: list[str] = Field(default_factory=list)
    """The ids of all their groups. Needs the admin role."""


class Files(Input):
    file: list[FileStorage]

    @model_validator(mode="before")
    @classmethod
    def _as_sent(cls, _: dict[str, Any]) -> dict[str, Any]:
        """The library reads fields as JSON where it can, and would turn the name "1234" into a number."""
        return {name: value for name, value in request.form.items() if value} | {"file": uploads()}


class Enrollment(Files):
    consent_taken_by: Annotated[str, Field(max_length=200)] | None = None
    """Records their consent. Needed unless it is already on record."""
    look_alike: bool = False
    """Accept a face that matches somebody else's, as a twin's does."""
    same_person: bool = False
    """Accept a face that is unlike the person's other photos. Needs the admin role."""


class OneMember(RootModel[Member]):
    """A person."""


class Members(BaseModel):
    people: list[Member]
    total: int


class Receipts(RootModel[list[Receipt]]):
    """A verdict for each file, in the order sent."""


class Identifications(RootModel[list[Identification]]):
    """An answer for each file, in the order sent."""


class Groups(RootModel[list[Group]]):
    """All groups, in the order of their names."""


class Pin(BaseModel):
    pin: str


@api.get("/people", responses={200: Members})
@allow(Role.VIEWER)
def list_people(query: Search) -> Response:
    """List people in the order of their names."""
    found, total = people.search(site, query.q, query.group, query.limit, query.skip)
    return as_json(Members(people=found, total=total))


@api.post("/people", responses={201: OneMember})
@allow(Role.ENROLLER)
def add_person(body: NewPerson) -> Response:
    """Add a person to the default group."""
    return as_json(people.add(site, actor(), body.name, body.valid_from, body.valid_until), 201)


@api.get("/people/<person_id>", responses={200: OneMember})
@allow(Role.VIEWER)
def get_person(path: Who) -> Response:
    """Read one person."""
    return as_json(people.get(site, path.person_id))


@api.patch("/people/<person_id>", responses={200: OneMember})
@allow(Role.ENROLLER)
def change_person(path: Who, body: Changes) -> Response:
    """Change the fields that are given, and no others."""
    return as_json(people.change(site, actor(), path.person_id, **body.model_dump(exclude_unset=True)))


@api.delete("/people/<person_id>", responses={204: None})
@allow(Role.ADMIN)
def erase_person(path: Who) -> Response:
    """Erase a person for good."""
    actions.erase(path.person_id)
    return Response(status=204)


@api.post("/people/<person_id>/photos", responses={200: Receipts})
@allow(Role.ENROLLER, Slow.PHOTO)
def enroll(path: Who, form: Enrollment) -> Response:
    """Enroll photos or clips. Each file gets a verdict."""
    assurances = Assurances(form.consent_taken_by, form.look_alike, form.same_person)
    return as_json(actions.add_photos(path.person_id, uploads(), assurances))


@api.post("/people/<person_id>/pin", responses={200: Pin})
@allow(Role.ENROLLER, Slow.PIN)
def issue_pin(path: Who) -> Response:
    """Replace a person's PIN. It cannot be read again."""
    return as_json(Pin(pin=pins.issue_pin(site, actor(), path.person_id)))


@api.delete("/people/<person_id>/pin", responses={204: None})
@allow(Role.ENROLLER)
def revoke_pin(path: Who) -> Response:
    """Revoke a person's PIN."""
    pins.revoke_pin(site, actor(), path.person_id)
    return Response(status=204)


@api.get("/people/<person_id>/export", responses={200: media("application/zip")})
@allow(Role.ADMIN, Slow.EXPORT)
def export_person(path: Who) -> Response:
    """All that is held about a person."""
    return actions.export(path.person_id)


@api.get("/groups", responses={200: Groups})
@allow(Role.VIEWER)
def list_groups() -> Response:
    """List the groups."""
    return as_json(rules.groups(site))


@api.post("/identify", responses={200: Identifications})
@allow(Role.ENROLLER, Slow.PHOTO)
def identify(form: Files) -> Response:
    """Say who is in each photo, without liveness or schedules. It opens nothing."""
    found = [panel.in_turn(identification.identify, service.gallery, file) for file in uploads()]
    note("identified photos", detail=str(len(found)))
    return as_json(found)
