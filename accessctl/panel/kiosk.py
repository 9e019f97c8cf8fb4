"""The screen by a door. It never shows a name, and all refusals look alike."""

import time
from datetime import timedelta

from flask import Blueprint, Response, current_app, g, jsonify, render_template, request, session, url_for

from accessctl.access.rules import Mode, Refusal
from accessctl.actor import Role
from accessctl.panel import live
from accessctl.panel.guard import ANYBODY, allow, kiosk_cookie
from accessctl.panel.replies import go
from accessctl.panel.state import Slow, panel, service, site
from accessctl.panel.wording import sentence
from accessctl.service.door import Door
from accessctl.site.log import Event, Kind, Relay
from accessctl.site.staff import admins, tokens
from accessctl.visits.sighting import Prompt

_RESULT_SECONDS = 3
_COACHING_SECONDS = 2
_COOKIE_LIFE = timedelta(days=400)
"""The longest that browsers allow. Each day's reload of the page renews it."""

Message = dict[str, str]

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
    page = render_template("kiosk.html", door=_door().status(), press_to_scan=_door().settings.press_to_scan)
    return _remember(Response(page), request.cookies[kiosk_cookie()])


@pages.get("/view")
@allow(Role.KIOSK)
def view() -> Response:
    panel.count("30 per second", "kiosk", g.user.id, message="Too many pictures were asked for.")
    door = _door()
    return live.picture_with(door.lookout.view, _message(door) | {"scanning": door.lookout.is_scanning})


@pages.post("/scan")
@allow(Role.KIOSK)
def scan() -> Response:
    _door().lookout.request_scan()
    return jsonify({})


@pages.post("/pin")
@allow(Role.KIOSK, Slow.PIN)
def pin() -> Response:
    event = _door().keypad.enter(request.form.get("pin", ""))
    if event.reason == Refusal.PIN_LOCKED:
        return jsonify(_say("bad", "Too many wrong PINs", "The keypad is off for up to 15 minutes."))
    if event.reason == Refusal.FACE_FIRST:
        return jsonify(_say("prompt", "Look at the camera first", "Then enter your PIN."))
    return jsonify(_result(event))


def _door() -> Door:
    return service.door(g.user.door)


def _remember(response: Response, secret: str) -> Response:
    secure = current_app.config["SESSION_COOKIE_SECURE"]
    response.set_cookie(kiosk_cookie(), secret, _COOKIE_LIFE, secure=secure, httponly=True, samesite="Lax")
    return response


def _message(door: Door) -> Message:
    now, shown, seen = time.monotonic(), door.gate.shown, door.lookout.view
    takes_pin = door.settings.entry == "face_or_pin"
    if (coaching := panel.coaching.get(door.id)) and now - coaching[0] < _COACHING_SECONDS:
        return _say("prompt", sentence(coaching[1]), "Your photos are being taken for enrollment.")
    if door.gate.mode is Mode.LOCKDOWN:
        return _say("bad", "This door is closed", "Nobody can enter just now.")
    if door.gate.is_held_open:
        return _say("good", "Open", "Come in.")
    if door.keypad.awaits_pin:
        return _say("prompt", "Enter your PIN")
    if shown and now - shown[0] < _RESULT_SECONDS and shown[1].kind in (Kind.VISIT, Kind.PIN, Kind.REMOTE):
        return _result(shown[1])
    if not seen or door.lookout.fault:
        return _say("idle", "The camera is not working", "Use your PIN." if takes_pin else "Ask for help.")
    if not door.lookout.is_scanning:
        return _say("idle", "Press to begin", "Or enter your PIN." if takes_pin else "")
    if not seen.scene.visitors:
        return _say("idle", "Look at the camera", "Or enter your PIN." if takes_pin else "")
    if door.gate.lock.is_unlocked:
        return _say("good", "Welcome", "Come in.")
    nearest = max(seen.scene.visitors, key=lambda visitor: visitor.face.size)
    if nearest.prompt == Prompt.UNAVAILABLE:
        return _say("idle", sentence(Prompt.UNAVAILABLE), "Use your PIN." if takes_pin else "Ask for help.")
    if nearest.verdict and nearest.verdict.passed and seen.scene.concluded:
        return _say("prompt", "One moment")
    # A member whom the rules refused has no prompt, and must be told what a stranger is told.
    return _say("prompt", sentence((nearest.prompt or Prompt.TRY_AGAIN).rpartition(": ")[2]))


def _result(event: Event) -> Message:
    if not event.granted:
        return _say("bad", "Not admitted", "Try again, or ask for help.")
    if event.relay is Relay.FAILED:
        return _say("bad", "The lock did not answer", "Ask for help.")
    if event.relay is Relay.SHADOW:
        return _say("good", "Welcome", "This door is on trial and does not unlock yet.")
    return _say("good", "Welcome", "Come in.")


def _say(tone: str, title: str, hint: str = "") -> Message:
    return {"tone": tone, "title": title, "hint": hint}
