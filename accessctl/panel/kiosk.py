"""The screen by a door: pairing it, its picture, and its keypad."""

from datetime import timedelta

from flask import Blueprint, Response, current_app, g, jsonify, render_template, request, session, url_for

from accessctl.actor import Role
from accessctl.panel import kiosk_messages, live, timing
from accessctl.panel.guard import ANYBODY, allow, kiosk_cookie
from accessctl.panel.replies import go
from accessctl.panel.state import Slow, panel, service, site
from accessctl.service.door import Door
from accessctl.service.door_pictures import jpeg_of
from accessctl.site.staff import admins, tokens

_COOKIE_LIFE = timedelta(days=400)
"""The longest that browsers allow. The page renews it every hour."""

pages = Blueprint("kiosk", __name__, url_prefix="/kiosk")


@pages.get("/pair")
@allow(ANYBODY)
def pairing() -> str:
    return render_template("pair.html")


@pages.post("/pair")
@allow(ANYBODY)
def pair() -> Response:
    panel.count(
        "10 per minute", "pairing", request.remote_addr or "", message="Too many tries. Wait a minute."
    )
    secret = tokens.pair(site, request.form.get("code", ""))
    # Whoever paired the screen is about to walk away from it.
    admins.sign_out(site, session.pop("secret", ""))
    return _remember(go(url_for("kiosk.screen")), secret)


@pages.get("")
@allow(Role.KIOSK)
def screen() -> Response:
    page = render_template("kiosk.html", place=site.settings.door_name(g.user.door))
    return _remember(Response(page), request.cookies[kiosk_cookie()])


@pages.get("/view")
@allow(Role.KIOSK)
def view() -> Response:
    panel.count("30 per second", "kiosk", g.user.id, message="Too many pictures were asked for.")
    door = _door()
    jpeg = jpeg_of(seen.frame.image) if (seen := door.lookout.view) else b""
    return live.picture_with(jpeg, kiosk_messages.current(door) | _controls(door))


@pages.post("/scan")
@allow(Role.KIOSK)
def scan() -> Response:
    _door().lookout.request_scan()
    return jsonify({})


@pages.post("/pin")
@allow(Role.KIOSK, Slow.PIN)
def pin() -> Response:
    door = _door()
    event = door.keypad.enter(request.form.get("pin", ""), timing.sent_at())
    return jsonify(kiosk_messages.after_pin(door, event))


def _door() -> Door:
    return service.door(g.user.door)


def _remember(response: Response, secret: str) -> Response:
    secure = current_app.config["SESSION_COOKIE_SECURE"]
    response.set_cookie(kiosk_cookie(), secret, _COOKIE_LIFE, secure=secure, httponly=True, samesite="Lax")
    return response


def _controls(door: Door) -> dict[str, object]:
    """What the page shows besides the message. It comes with each picture, so new settings need no reload."""
    return {
        "place": site.settings.door_name(door.id),
        "keypad": door.keypad.is_offered,
        "mirror": door.settings.has_camera,
        "button": door.settings.press_to_scan,
        "scanning": door.lookout.is_scanning,
    }
