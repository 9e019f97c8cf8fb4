"""Admins, API tokens, kiosks, and the trail of what was done."""

from flask import Blueprint, Response, render_template, request, url_for

from accessctl.panel.guard import allow, note
from accessctl.panel.inputs import Input, Number
from accessctl.panel.replies import go
from accessctl.panel.state import Slow, site
from accessctl.site.staff import admins, tokens
from accessctl.store import audit
from accessctl.store.admins import Role

_PAGE = 50

pages = Blueprint("staff", __name__, url_prefix="/admins")


class Form(Input):
    name: str = ""
    role: Role = Role.VIEWER
    password: str = ""
    door: str = ""


class TrailQuery(Input):
    before: Number | None = None


@pages.get("")
@allow(Role.ADMIN)
def show() -> str:
    return render_template("staff.html", admins=admins.everybody(site), tokens=tokens.all_tokens(site))


@pages.post("")
@allow(Role.ADMIN, Slow.PASSWORD)
def add() -> Response:
    form = Form.of(request.form)
    admin = admins.add(site, form.name, form.role, form.password)
    note("added an admin", detail=f"{admin.name}, as {admin.role}")
    return _back("Added. They can change their password once they have signed in.")


@pages.post("/<admin_id>/role")
@allow(Role.ADMIN)
def set_role(admin_id: str) -> Response:
    admin = admins.set_role(site, admin_id, Form.of(request.form).role)
    note("changed a role", detail=f"{admin.name}, to {admin.role}")
    return _back("Role changed.")


@pages.post("/<admin_id>/password")
@allow(Role.ADMIN, Slow.PASSWORD)
def reset_password(admin_id: str) -> Response:
    note("reset a password", detail=admins.set_password(site, admin_id, Form.of(request.form).password).name)
    return _back("Password changed. They are signed out everywhere.")


@pages.post("/<admin_id>/remove")
@allow(Role.ADMIN)
def remove(admin_id: str) -> Response:
    note("removed an admin", detail=admins.remove(site, admin_id).name)
    return _back("Removed.")


@pages.post("/tokens")
@allow(Role.ADMIN)
def add_token() -> str:
    form = Form.of(request.form)
    secret = tokens.issue(site, form.name, form.role)
    note("made an API token", detail=f"{form.name}, as {form.role}")
    return render_template("secret.html", kind="token", secret=secret)


@pages.post("/kiosks")
@allow(Role.ADMIN)
def add_kiosk() -> str:
    form = Form.of(request.form)
    code = tokens.offer_pairing(site, form.name, form.door)
    note("made a pairing code", detail=form.name)
    return render_template("secret.html", kind="pairing", secret=code, minutes=tokens.PAIRING_MINUTES)


@pages.post("/tokens/<token_id>/revoke")
@allow(Role.ADMIN)
def revoke(token_id: str) -> Response:
    note("revoked a token", detail=tokens.revoke(site, token_id).name)
    return _back("It no longer works.")


@pages.get("/trail")
@allow(Role.ADMIN)
def show_trail() -> str:
    before = TrailQuery.of(request.args).before
    with site.db.read() as connection:
        notes = audit.page(connection, _PAGE + 1, before)
    return render_template("trail.html", notes=notes[:_PAGE], has_older=len(notes) > _PAGE, before=before)


def _back(message: str) -> Response:
    return go(url_for(".show"), message)
