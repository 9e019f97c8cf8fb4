"""What a door's kiosk says. It never shows a name, and all refusals look alike."""

import time

from accessctl.config.entry import Factor
from accessctl.hardware.lock import LockState
from accessctl.panel.wording import sentence
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.service.door import Door
from accessctl.site.log import CREDENTIALS, Event, Kind, Outcome, Relay
from accessctl.visits.sighting import Prompt

Message = dict[str, str]

_RESULT_SECONDS = 3
_ASK_FOR = {Factor.CARD: "tap your card", Factor.PIN: "enter your PIN"}
_KEYPAD_OFF = {
    "tone": "bad",
    "title": "Too many wrong PINs",
    "hint": "The keypad is off for up to 15 minutes.",
}


def current(door: Door) -> Message:
    now, latest, awaited = time.monotonic(), door.controller.latest, door.factors.awaited
    if coaching := door.coaching:
        return _say("prompt", sentence(coaching), "Your photos are being taken for enrollment.")
    if door.controller.mode is Mode.LOCKDOWN:
        return _say("bad", "This door is closed", "Nobody can enter just now.")
    if door.controller.is_held_open:
        return _say("good", "Open", "Come in.")
    if awaited & _ASK_FOR.keys():
        return _say("prompt", sentence(_requests(*awaited)))
    if awaited:
        return _for_a_face(door) | {"tone": "prompt"}
    if _is_shut_by_lockout(door):
        return _KEYPAD_OFF
    if (
        latest
        and now - latest.changed_at < _RESULT_SECONDS
        and latest.event.kind in (*CREDENTIALS, Kind.REMOTE)
    ):
        return _result(latest.event)
    takes_faces = door.settings.ways.takes(Factor.FACE)
    message = _for_a_face(door) if takes_faces else _say("idle", sentence(_other_ways(door)))
    if message["tone"] != "good":
        message["hint"] = f"{message['hint']} {_for_visitors(door)}".strip()
    return message


def after_pin(door: Door, event: Event) -> Message:
    if event.reason == Refusal.PIN_LOCKED or (_is_shut_by_lockout(door) and not event.allowed):
        return _KEYPAD_OFF
    if event.reason == Refusal.CARD_FIRST:
        return _say("prompt", "Tap your card first", "Then enter your PIN.")
    if event.reason == Refusal.FACE_FIRST:
        return _before_pin(door)
    if not event.allowed and door.keypad.awaits_pin:
        return _say("bad", "Not admitted", "Enter your PIN again.")
    return _result(event)


def _is_shut_by_lockout(door: Door) -> bool:
    return door.keypad.is_locked_out and not door.settings.ways.suffices(Factor.FACE, Factor.CARD)


def _requests(*factors: Factor) -> str:
    return " or ".join(words for factor, words in _ASK_FOR.items() if factor in factors)


def _other_ways(door: Door) -> str:
    """What somebody who does not use their face should do first, such as "tap your card"."""
    ways = [way for way in door.settings.ways.ways if Factor.FACE not in way]
    usable = [way for way in ways if not (door.keypad.is_locked_out and Factor.PIN in way)]
    return _requests(*(Factor.CARD if Factor.CARD in way else Factor.PIN for way in usable))


def _for_visitors(door: Door) -> str:
    if door.scanner.expects_visitor:
        return "Visitors: show your QR code to the camera."
    return "Visitors: enter your PIN." if door.keypad.expects_visitor else ""


def _for_a_face(door: Door) -> Message:
    seen = door.lookout.view
    other = _other_ways(door)
    instead, also = (f"{sentence(other)}.", f"Or {other}.") if other else ("Ask for help.", "")
    if not seen or door.lookout.fault:
        return _say("idle", "The camera is not working", instead)
    if not door.has_recognizer:
        return _say("idle", sentence(Prompt.UNAVAILABLE), instead)
    if not door.lookout.is_scanning:
        return _say("idle", "Press to begin", also)
    if not seen.scene.visitors:
        return _say("idle", "Look at the camera", also)
    if door.lock.state is LockState.UNLOCKED:
        return _say("good", "Welcome", "Come in.")
    nearest = max(seen.scene.visitors, key=lambda visitor: visitor.face.size)
    if nearest.prompt == Prompt.UNAVAILABLE:
        return _say("idle", sentence(Prompt.UNAVAILABLE), instead)
    if nearest.verdict and nearest.verdict.passed and seen.scene.concluded:
        return _say("prompt", "One moment")
    # A member whom the rules refused has no prompt, and must be told what a stranger is told.
    return _say("prompt", sentence((nearest.prompt or Prompt.TRY_AGAIN).rpartition(": ")[2]))


def _before_pin(door: Door) -> Message:
    """What to say to somebody who typed a PIN before their face was accepted.

    If their visit has already been decided, looking at the camera will not help, so they keep its prompt.
    """
    seen = door.lookout.view
    if seen and any(visitor.verdict for visitor in seen.scene.visitors):
        return _for_a_face(door)
    return _say("prompt", "Look at the camera first", "Then enter your PIN.")


def _result(event: Event) -> Message:
    match event.outcome:
        case Outcome.GRANTED:
            return _say("good", "Welcome", "Come in.")
        case Outcome.SHADOW:
            return _say("good", "Welcome", "This door is on trial and does not unlock yet.")
        case Outcome.UNCONFIRMED:
            return _say("prompt", "One moment")
        case Outcome.FAILED if event.relay is Relay.FAILED:
            return _say("bad", "The lock did not answer", "Ask for help.")
    return _say("bad", "Not admitted", "Try again, or ask for help.")


def _say(tone: str, title: str, hint: str = "") -> Message:
    return {"tone": tone, "title": title, "hint": hint}
