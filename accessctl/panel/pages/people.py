"""Finding people and looking after their records."""

from datetime import date

from flask import Blueprint, Response, jsonify, render_template, request, url_for

from accessctl.panel import actions
from accessctl.panel.guard import allow, note
from accessctl.panel.inputs import Input, Number
from accessctl.panel.replies import go, picture
from accessctl.panel.state import Slow, site
from accessctl.site import log
from accessctl.site.people import people as records
from accessctl.store import faces, people, rules
from accessctl.store.admins import Role
from accessctl.store.events import Filter

_PAGE = 50

pages = Blueprint("people", __name__, url_prefix="/people")


class Search(Input):
    q: str = ""
    group: str | None = None
    skip: Number = 0


class Details(Input):
    name: str = ""
    valid_from: date | None = None
    valid_until: date | None = None


@pages.get("")
@allow(Role.VIEWER)
def search() -> str:
    wanted = Search.of(request.args)
    with site.db.read() as connection:
        found = people.search(connection, wanted.q, wanted.group, _PAGE, wanted.skip)
        return render_template(
            "people.html",
            wanted=wanted,
            people=found,
            total=people.count(connection, wanted.q, wanted.group),
            groups={group.id: group for group in rules.all_groups(connection)},
            groups_of=rules.groups_of(connection, [person.id for person in found]),
            page_size=_PAGE,
        )


@pages.get("/new")
@allow(Role.ENROLLER)
def new() -> str:
    return render_template("new_person.html")


@pages.post("/new")
@allow(Role.ENROLLER)
def add() -> Response:
    details = Details.of(request.form)
    person = actions.add_person(details.name, details.valid_from, details.valid_until)
    if "consent" not in request.form:
        return _back(person.id, "Added. Give them a PIN, or record their consent to add photos.")
    actions.record_consent(person.id)
    return go(url_for("enrollment.show", person_id=person.id))


@pages.get("/<person_id>")
@allow(Role.VIEWER)
def show(person_id: str) -> str:
    with site.db.read() as connection:
        return render_template(
            "person.html",
            person=records.existing(connection, person_id),
            faces=faces.of_person(connection, person_id),
            groups=rules.all_groups(connection),
            own_groups=rules.groups_of(connection, [person_id])[person_id],
            events=log.latest(site, Filter(person_id), 5),
        )


@pages.post("/<person_id>/details")
@allow(Role.ENROLLER)
def save_details(person_id: str) -> Response:
    details = Details.of(request.form)
    actions.set_details(person_id, details.name, details.valid_from, details.valid_until)
    return _back(person_id, "Saved.")


@pages.post("/<person_id>/groups")
@allow(Role.ADMIN)
def save_groups(person_id: str) -> Response:
    actions.set_groups(person_id, request.form.getlist("group"))
    return _back(person_id, "Groups saved.")


@pages.post("/<person_id>/suspend")
@allow(Role.ADMIN)
def suspend(person_id: str) -> Response:
    actions.set_suspended(person_id, True)
    return _back(person_id, "Suspended. Every door refuses them from now on.")


@pages.post("/<person_id>/resume")
@allow(Role.ADMIN)
def resume(person_id: str) -> Response:
    actions.set_suspended(person_id, False)
    return _back(person_id, "The suspension is over.")


@pages.post("/<person_id>/pin")
@allow(Role.ENROLLER, Slow.PIN)
def issue_pin(person_id: str) -> str:
    return render_template("secret.html", kind="pin", secret=actions.issue_pin(person_id))


@pages.post("/<person_id>/pin/revoke")
@allow(Role.ENROLLER)
def revoke_pin(person_id: str) -> Response:
    actions.revoke_pin(person_id)
    return _back(person_id, "The PIN no longer works.")


@pages.get("/<person_id>/photos/<face_id>.jpg")
@allow(Role.VIEWER)
def photo(person_id: str, face_id: str) -> Response:
    with site.db.read() as connection:
        return picture(faces.portrait(connection, face_id))


@pages.post("/<person_id>/photos/<face_id>/remove")
@allow(Role.ENROLLER)
def remove_photo(person_id: str, face_id: str) -> Response:
    records.remove_face(site, person_id, face_id)
    note("removed a photo", person_id)
    return jsonify(say="Photo removed.")


@pages.get("/<person_id>/export")
@allow(Role.ADMIN, Slow.EXPORT)
def export(person_id: str) -> Response:
    return actions.export(person_id)


@pages.post("/<person_id>/erase")
@allow(Role.ADMIN)
def erase(person_id: str) -> Response:
    actions.erase(person_id)
    return go(url_for(".search"), "Erased. Their log entries remain, without a name.")


def _back(person_id: str, message: str) -> Response:
    return go(url_for(".show", person_id=person_id), message)
