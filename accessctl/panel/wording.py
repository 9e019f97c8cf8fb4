"""How the pages put times, people's standing and log entries into words."""

from datetime import date, datetime

from accessctl.access.rules import Refusal
from accessctl.panel.state import site
from accessctl.site.log import Event, Kind, Relay
from accessctl.site.people.people import Person
from accessctl.visits.advice import advise

ENTRY = {"face": "Face", "face_and_pin": "Face and PIN", "face_or_pin": "Face or PIN"}
ROLES = {
    "viewer": "sees the dashboard, people, log and rules",
    "enroller": "also adds people, photos, dates and PINs",
    "admin": "does everything",
}
RELAY = {
    Relay.ORDERED: "Ordered to unlock; no answer is recorded",
    Relay.FIRED: "Unlocked",
    Relay.FAILED: "The relay failed, so the door stayed locked",
    Relay.SHADOW: "Left locked: the door was in shadow mode",
}

_KINDS = {
    Kind.PIN: "Keypad",
    Kind.EXIT: "Exit button",
    Kind.REMOTE: "Remote unlock",
    Kind.HOLD_OPEN: "Opening hours",
    Kind.MODE: "Door mode",
    Kind.ALARM: "Alarm",
}
_GRANTS = {
    Kind.VISIT: "Several frames agreed on who this was, and the rules let them use this door at this time.",
    Kind.PIN: "The PIN was right, and the rules let its owner use this door at this time.",
    Kind.EXIT: "Somebody pressed the exit button, which works even in a lockdown.",
    Kind.REMOTE: "Somebody unlocked the door from afar. If it was from the panel, the audit log says who.",
    Kind.HOLD_OPEN: "The door is held open in the hours that config.toml gives it.",
    Kind.MODE: "An admin changed the door's mode. The audit log says who.",
    Kind.ALARM: "An alarm is logged when it begins and when it clears. Active ones are on the dashboard.",
}
_REFUSALS: dict[str, str] = {
    Refusal.LOCKDOWN: "The door was in lockdown, when only the exit button unlocks it.",
    Refusal.ERASED: "The person was erased while they stood at the door.",
    Refusal.SUSPENDED: "They were recognized, but an admin had suspended them.",
    Refusal.NOT_YET_VALID: "They were recognized, but their first day had not come.",
    Refusal.EXPIRED: "They were recognized, but their last day had passed.",
    Refusal.WRONG_DOOR: "They were recognized, but none of their groups has hours at this door.",
    Refusal.OUTSIDE_HOURS: "They were recognized, but none of their groups may use this door at this time.",
    Refusal.HOLIDAY: "They were recognized, but their hours do not apply on holidays.",
    Refusal.BAD_CLOCK: "Their access depends on the time, and the machine's clock could not be trusted.",
    Refusal.STALE: "The decision came too late to be sure that they were still at the door.",
    Refusal.NO_PIN: "The face was recognized, but no PIN followed in time.",
    Refusal.WRONG_PIN: "The PIN was nobody's, or did not belong to the face.",
}


def today() -> date:
    return datetime.now(site.zone).date()


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def day(value: date) -> str:
    if isinstance(value, datetime):
        value = value.astimezone(site.zone)
    return f"{value.day} {value:%b %Y}"


def moment(value: datetime) -> str:
    local = value.astimezone(site.zone)
    return f"{local:%H:%M:%S}" if local.date() == today() else f"{day(local)}, {local:%H:%M}"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def initials(name: str) -> str:
    first, *rest = name.split()
    return (first[0] + (rest[-1][0] if rest else "")).upper()


def standing(person: Person) -> tuple[str, str]:
    """A tone and a label."""
    if person.suspended:
        return "bad", "Suspended"
    if person.valid_until and person.valid_until < today():
        return "bad", "Expired"
    if person.valid_from and person.valid_from > today():
        return "warn", f"From {day(person.valid_from)}"
    if not person.faces and not person.has_pin:
        return "warn", "No photos or PIN"
    return "good", f"Until {day(person.valid_until)}" if person.valid_until else "Active"


def subject(event: Event) -> str:
    if event.recognized:
        return event.person or "Erased person"
    return _KINDS.get(event.kind, "Visitor")


def outcome(event: Event) -> tuple[str, str]:
    """A tone and a label."""
    if event.relay == Relay.FAILED:
        return "warn", "Lock failed"
    if event.relay == Relay.SHADOW:
        return "plain", "Would grant"
    return {"granted": "good", "refused": "bad", "alarm": "warn"}.get(event.outcome, "plain"), sentence(
        event.outcome
    )


def explanation(event: Event) -> str:
    if event.outcome != "refused":
        return _GRANTS[event.kind]
    advice = advise(event.reason, event.score, event.threshold, event.cover, event.face_size, event.liveness)
    return advice or _REFUSALS.get(event.reason, "")


def score(event: Event) -> str:
    if event.score is None:
        return ""
    return (
        f"{event.score:.2f}, where {event.threshold:.2f} is needed"
        if event.threshold
        else f"{event.score:.2f}"
    )


FILTERS = {function.__name__: function for function in (sentence, day, moment, counted, initials)}
