"""Finding people and looking after their records."""

from datetime import date, time

from flask import Blueprint, Response, jsonify, render_template, request, url_for

from accessctl.actor import Role
from accessctl.panel import actions
from accessctl.panel.guard import actor, allow
from accessctl.panel.inputs import Input, Number
from accessctl.panel.replies import go, picture
from accessctl.panel.state import Slow, site
from accessctl.site import log
from accessctl.site.enrollment import photos
from accessctl.site.log import Filter
from accessctl.site.people import access, people, pins, rules
from accessctl.site.upkeep import retention

_PAGE = 50

pages = Blueprint("people", __name__, url_prefix="/people")


class Search(Input):
    q: str = ""
    group: str | None = None
    skip: Number = 0


class Details(Input):
    name: str = ""
    member_id: str | None = None
    email: str | None = None
    valid_from: date | None = None
    valid_from_time: time | None = None
    valid_until: date | None = None
    valid_until_time: time | None = None


@pages.get("")
@allow(Role.VIEWER)
def search() -> str:
    wanted = Search.of(request.args)
    found, total = people.search(site, wanted.q, wanted.group, _PAGE, wanted.skip)
    groups = {group.id: group for group in rules.groups(site)}
    return render_template(
        "people.html",
        wanted=wanted,
        people=access.of_people(site, found),
        total=total,
        groups=groups,
        page_size=_PAGE,
    )


@pages.get("/new")
@allow(Role.ENROLLER)
def new() -> str:
    return render_template("new_person.html", groups=rules.groups(site))


@pages.post("/new")
@allow(Role.ENROLLER)
def add() -> Response:
    details = Details.of(request.form).model_dump()
    if "chose_groups" in request.form:
        details["groups"] = request.form.getlist("group")
    taken_by = actor().name if "consent" in request.form else None
    person = people.add(site, actor(), consent_taken_by=taken_by, **details)
    if not taken_by:
        return _back(person.id, "Added. Give them a card or a PIN, or record their consent to add photos.")
    return go(url_for("enrollment.show", person_id=person.id))


@pages.get("/<person_id>")
@allow(Role.VIEWER)
def show(person_id: str) -> str:
    person = people.get(site, person_id)
    return render_template(
        "person.html",
        person=person,
        access=access.of_person(site, person),
        faces=photos.of_person(site, person_id),
        groups=rules.groups(site),
        events=log.latest(site, Filter(person_id), 5),
        erasure=next((one for one in retention.announced_erasures(site) if one.person_id == person_id), None),
    )


@pages.post("/<person_id>/details")
@allow(Role.ENROLLER)
def save_details(person_id: str) -> Response:
    """Save only the fields that were edited.

    The form sends each field's old value too, so that a form left open does not undo other people's changes.
    """
    form, details = request.form, Details.of(request.form)
    edited = {field for field in form if form[field] != form.get(f"was_{field}")}
    # If a day was edited, the time beside it is saved with it. If the day was cleared, it is not.
    edited |= {f"{day}_time" for day in ("valid_from", "valid_until") if day in edited and form[day]}
    people.change(site, actor(), person_id, **details.model_dump(include=edited))
    return _back(person_id, "Saved.")


@pages.post("/<person_id>/groups")
@allow(Role.ADMIN)
def save_groups(person_id: str) -> Response:
    ticked, shown = set(request.form.getlist("group")), set(request.form.getlist("was_group"))
    people.change(site, actor(), person_id, join=ticked - shown, leave=shown - ticked)
    return _back(person_id, "Groups saved.")


@pages.post("/<person_id>/suspend")
@allow(Role.ADMIN)
def suspend(person_id: str) -> Response:
    people.change(site, actor(), person_id, suspended=True)
    return _back(person_id, "Suspended. Every door refuses them from now on.")


@pages.post("/<person_id>/resume")
@allow(Role.ADMIN)
def resume(person_id: str) -> Response:
    people.change(site, actor(), person_id, suspended=False)
    return _back(person_id, "The suspension is over.")


@pages.post("/<person_id>/lapse")
@allow(Role.ADMIN)
def lapse(person_id: str) -> Response:
    people.change(site, actor(), person_id, lapsed=True)
    return _back(person_id, "Their membership has lapsed. A roster that lists it as current renews it.")


@pages.post("/<person_id>/renew")
@allow(Role.ADMIN)
def renew(person_id: str) -> Response:
    people.change(site, actor(), person_id, lapsed=False)
    return _back(person_id, "Their membership is current again.")


@pages.post("/<person_id>/pin")
@allow(Role.ENROLLER, Slow.PIN)
def issue_pin(person_id: str) -> str:
    pin = pins.issue_pin(site, actor(), person_id, only_first="first" in request.args)
    return render_template("secret.html", kind="pin", secret=pin)


@pages.post("/<person_id>/pin/revoke")
@allow(Role.ENROLLER)
def revoke_pin(person_id: str) -> Response:
    pins.revoke_pin(site, actor(), person_id)
    return _back(person_id, "The PIN no longer works.")


@pages.get("/<person_id>/photos/<face_id>.jpg")
@allow(Role.VIEWER)
def photo(person_id: str, face_id: str) -> Response:
    return picture(photos.portrait(site, face_id))


@pages.post("/<person_id>/photos/<face_id>/remove")
@allow(Role.ENROLLER)
def remove_photo(person_id: str, face_id: str) -> Response:
    photos.remove(site, actor(), person_id, face_id)
    return jsonify(say="Photo removed.")


@pages.post("/<person_id>/photos/<face_id>/confirm")
@allow(Role.ADMIN)
def confirm_photo(person_id: str, face_id: str) -> Response:
    photos.confirm(site, actor(), person_id, face_id)
    return jsonify(say="Photo confirmed. It will not be doubted again.")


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
