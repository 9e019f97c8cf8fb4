"""The first admin, signing in and out, and one's own password."""

import hmac
import re

from flask import Blueprint, Response, g, render_template, request, session, url_for

from accessctl.actor import Role
from accessctl.errors import UserError
from accessctl.panel.guard import ANYBODY, actor, allow
from accessctl.panel.replies import go
from accessctl.panel.state import Slow, panel, site
from accessctl.site.staff import admins
from accessctl.site.staff.tokens import digest_of

_FROM_ONE_ADDRESS = "60 per 15 minutes"
_AT_ONE_NAME_FROM_ONE_ADDRESS = "5 per 5 minutes"
_AT_ONE_NAME = "100 per hour"
"""One address alone cannot reach this limit, so a single guesser cannot lock an admin out."""
_TOO_MANY = "Too many tries. Wait a few minutes."

pages = Blueprint("sign_in", __name__)


@pages.get("/setup")
@allow(ANYBODY)
def setup_form() -> Response | str:
    return go(url_for(".form")) if admins.is_set_up(site) else render_template("setup.html")


@pages.post("/setup")
@allow(ANYBODY, Slow.PASSWORD)
def set_up() -> Response:
    panel.count(_FROM_ONE_ADDRESS, _address(), message=_TOO_MANY)
    given = digest_of(request.form.get("token", ""))
    if not panel.setup_token or not hmac.compare_digest(given, digest_of(panel.setup_token)):
        raise UserError("That is not the set-up token. Each start prints a new one on the console.")
    admin = admins.set_up(site, request.form.get("name", ""), _new_password())
    panel.setup_token = None
    _begin_session(admin.name, request.form["password"])
    return go(url_for("dashboard.checklist"))


@pages.get("/login")
@allow(ANYBODY)
def form() -> Response | str:
    return render_template("sign_in.html") if admins.is_set_up(site) else go(url_for(".setup_form"))


@pages.post("/login")
@allow(ANYBODY, Slow.PASSWORD)
def sign_in() -> Response:
    name = request.form.get("name", "")
    _begin_session(name, request.form.get("password", ""))
    wanted = request.args.get("next", "")
    return go(wanted if re.fullmatch(r"/\w[!-~]*", wanted, re.ASCII) else url_for("dashboard.show"))


@pages.post("/logout")
@allow(Role.VIEWER)
def sign_out() -> Response:
    admins.sign_out(site, session["secret"])
    session.clear()
    return go(url_for(".form"))


@pages.get("/account")
@allow(Role.VIEWER)
def account() -> str:
    return render_template("account.html")


@pages.post("/account")
@allow(Role.VIEWER, Slow.PASSWORD)
def change_password() -> Response:
    password = _new_password()
    _prove(g.user.name, request.form.get("current", ""), "That is not your password.")
    admins.set_password(site, actor(), g.user.id, password)
    _begin_session(g.user.name, password)
    return go(url_for(".account"), "Password changed. You are signed out everywhere else.")


def _begin_session(name: str, password: str) -> None:
    secret = _prove(name, password, "Wrong name or password.")
    session.clear()
    session["secret"] = secret


def _prove(name: str, password: str, otherwise: str) -> str:
    """Check a password, and return the secret of a new session.

    Each try is counted before it is checked, so that sending many at once does not get round the limits.
    """
    key = admins.account_key(site, name)
    panel.count(_AT_ONE_NAME_FROM_ONE_ADDRESS, key, _address(), message=_TOO_MANY)
    panel.count(_FROM_ONE_ADDRESS, _address(), message=_TOO_MANY)
    panel.count(_AT_ONE_NAME, key, message=_TOO_MANY)
    if not (secret := admins.sign_in(site, name, password, _address())):
        raise UserError(otherwise)
    panel.forgive(_AT_ONE_NAME_FROM_ONE_ADDRESS, key, _address())
    panel.forgive(_AT_ONE_NAME, key)
    return secret


def _new_password() -> str:
    password = request.form.get("password", "")
    if password != request.form.get("again"):
        raise UserError("The two passwords differ.")
    return password


def _address() -> str:
    return request.remote_addr or ""
