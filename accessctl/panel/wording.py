"""How the pages put times, people's standing and log entries into words."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time

from accessctl.hardware.lock import LockState
from accessctl.panel.site_doors import all_doors, door_name
from accessctl.panel.state import site
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.service.door_status import DoorStatus
from accessctl.site.doors.alarms import LATCHING as LATCHING
from accessctl.site.hosts.standing import State
from accessctl.site.log import Event, Kind, Outcome, Relay
from accessctl.site.people.access import Access, of_person
from accessctl.site.people.people import Person
from accessctl.visits.advice import advise

ROLES = {
    "viewer": "sees the dashboard, people, log and rules",
    "enroller": "also adds people, photos, dates and PINs",
    "admin": "does everything",
}
TOKEN_ROLES = ROLES | {"sync": "only imports rosters"}
RELAY = {
    Relay.ORDERED: "The lock was told to unlock, but no answer is on record",
    Relay.FIRED: "Unlocked",
    Relay.FAILED: "The relay did not confirm the unlock",
    Relay.CANCELLED: "Not unlocked: the door was told to lock before the order went out",
    Relay.SHADOW: "Not unlocked: in shadow mode nothing unlocks",
}
OUTCOMES = {
    Outcome.GRANTED: ("good", "Granted"),
    Outcome.REFUSED: ("bad", "Refused"),
    Outcome.SHADOW: ("plain", "Would grant"),
    Outcome.FAILED: ("warn", "Unlock failed"),
    Outcome.UNCONFIRMED: ("warn", "Unconfirmed"),
    Outcome.ALARM: ("warn", "Alarm"),
    Outcome.NOTICE: ("plain", "Notice"),
}
LOCK_STATES = {
    LockState.LOCKED: ("plain", "Locked"),
    LockState.UNLOCKED: ("good", "Unlocked"),
    LockState.UNKNOWN: ("warn", "Lock state unknown"),
}
"""Like `OUTCOMES`, this gives the tone, which chooses the colour, and the label."""
HOST_STATES = {
    State.CONNECTED: ("good", "It is in touch, and has every change."),
    State.CATCHING_UP: ("warn", "It is in touch, and is copying changes that it lacks."),
    State.NOT_JOINED: ("plain", "No machine has been in touch with its join code yet."),
    State.FAULTY: ("bad", "It is in touch, but something is wrong."),
    State.SILENT: (
        "bad",
        "It is out of touch. If it is still running, its doors decide by what they last knew, "
        "for a limited time. Check its power and its network.",
    ),
    State.REMOVED: ("warn", "Its access has ended, but it has not been in touch to wipe its copy."),
    State.WIPED: ("plain", "It was removed, and has wiped its copy."),
}
"""Each is a tone and what the state means."""
OBSTACLES = {
    Refusal.SUSPENDED: "No door admits them, because an admin has suspended them. No import lifts that.",
    Refusal.LAPSED: "No door admits them, because their membership has lapsed.",
    Refusal.EXPIRED: "No door admits them, because their last day has passed.",
    Refusal.WRONG_DOOR: "No door admits them, because none of their groups has hours at one.",
    Refusal.NOT_YET_VALID: "No door admits them before their first day.",
}

_MAX_DOORS_NAMED = 6
_STANDINGS = {
    Refusal.SUSPENDED: "Suspended",
    Refusal.LAPSED: "Lapsed",
    Refusal.EXPIRED: "Expired",
    Refusal.WRONG_DOOR: "No door",
}
_KINDS = {
    Kind.PIN: "Keypad",
    Kind.CARD: "Card reader",
    Kind.PASS: "Visitor pass",
    Kind.EXIT: "Exit button",
    Kind.REMOTE: "Remote unlock",
    Kind.HOLD_OPEN: "Held open",
    Kind.MODE: "Door mode",
    Kind.ALARM: "Alarm",
    Kind.INVITATION: "Invitation",
}
_GRANTS = {
    Kind.VISIT: "Several frames agreed on who this was, and the rules let them use this door at this time.",
    Kind.PIN: "The PIN was right, and the rules let its owner use this door at this time.",
    Kind.CARD: "The card was theirs, and the rules let them use this door at this time.",
    Kind.PASS: "The pass was for this door and this time.",
    Kind.EXIT: "Somebody pressed the exit button, which works even in a lockdown.",
    Kind.REMOTE: "An admin or an integration asked for the unlock, and the door was not in lockdown.",
    Kind.HOLD_OPEN: "The door is held open in its opening hours, and until a time that an admin sets.",
    Kind.MODE: "The door's mode was changed.",
    Kind.INVITATION: "They answered an invitation. Their selfies open nothing until an admin approves.",
    Kind.ALARM: "An alarm is logged when it begins, changes and clears. Active ones are on the dashboard.",
}
_REFUSALS: dict[str, str] = {
    Refusal.LOCKDOWN: "The door was in lockdown, when only the exit button unlocks it.",
    Refusal.ERASED: "The person was erased while they stood at the door.",
    Refusal.SUSPENDED: "They were recognized, but an admin had suspended them.",
    Refusal.LAPSED: "They were recognized, but their membership had lapsed.",
    Refusal.NOT_YET_VALID: "They were recognized, but their first day had not come.",
    Refusal.EXPIRED: "They were recognized, but their last day had passed.",
    Refusal.WRONG_DOOR: "They were recognized, but none of their groups has hours at this door. "
    "At a new door, nobody has until an admin says who may use it.",
    Refusal.OUTSIDE_HOURS: "They were recognized, but none of their groups may use this door at this time.",
    Refusal.HOLIDAY: "They were recognized, but their hours do not apply on holidays.",
    Refusal.CUT_OFF: "The door's host had no current copy of the records, so only the exit button worked.",
    Refusal.BAD_CLOCK: "Their access depends on the time, and the machine's clock could not be trusted.",
    Refusal.STALE: "The request was held up for so long that whoever made it may have left.",
    Refusal.NO_PIN: "They were recognized, but no PIN followed in time.",
    Refusal.NOT_AN_ADMIN: "Whoever asked for the unlock was not an admin.",
    Refusal.NO_RIGHT_PIN: "They were recognized, but only wrong PINs followed.",
    Refusal.PIN_LOCKED: "They were recognized, but the keypad was off after too many wrong PINs.",
    Refusal.WRONG_PIN: "The PIN was nobody's, or did not belong to the face or the card.",
    Refusal.NO_FACE: "Their card was tapped, but the camera did not recognize them in time.",
    Refusal.NO_CARD: "Their face was recognized, but no card of theirs was tapped in time.",
    Refusal.UNKNOWN_CARD: "The card was nobody's. To give it to somebody, open their page and tap it again.",
    Refusal.UNREADABLE_CARD: "The reader sent something that is not a card number. If its numbers have "
    "letters, set hexadecimal = true for it in config.toml.",
    Refusal.REVOKED_CARD: "The card had been theirs and was revoked, so somebody else may have tapped it.",
    Refusal.CARDS_PAUSED: "So many unknown cards had been tried that the readers were pausing.",
    Refusal.NO_CARDS_HERE: "The card was theirs, but the door's entry setting does not include cards.",
    Refusal.UNKNOWN_PASS: "The QR code looked like a pass, but was not one of this site's.",
    Refusal.REVOKED_PASS: "The pass had been revoked.",
    Refusal.PASS_NOT_BEGUN: "The pass was shown before its start.",
    Refusal.PASS_EXPIRED: "The pass was shown after its end.",
    Refusal.PASS_WRONG_DOOR: "The pass was made for other doors.",
    Refusal.PASS_OUTSIDE_HOURS: "The pass has weekly hours, and was shown outside them.",
}


def today() -> date:
    return datetime.now(site.zone).date()


def command(arguments: str) -> str:
    """As it must be typed to reach this site, from any folder."""
    return f"accessctl --site {shlex.quote(str(site.folder))} {arguments}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def day(value: date) -> str:
    if isinstance(value, datetime):
        value = value.astimezone(site.zone)
    return f"{value.day} {value:%b %Y}"


def moment(value: datetime) -> str:
    local = value.astimezone(site.zone)
    return f"{local:%H:%M:%S}" if local.date() == today() else minute(local)


def minute(value: datetime) -> str:
    return f"{day(value)}, {value.astimezone(site.zone):%H:%M}"


def typed_time(value: datetime) -> str:
    """For a field of the type datetime-local."""
    return f"{value.astimezone(site.zone):%Y-%m-%dT%H:%M}"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def initials(name: str) -> str:
    first, *rest = name.split()
    return (first[0] + (rest[-1][0] if rest else "")).upper()


def limit(on: date, at: time | None) -> str:
    return day(on) if at is None else f"{day(on)}, {at:%H:%M}"


def standing(person: Person, access: Access | None = None) -> tuple[str, str]:
    """A tone and a label for a person's status. The tone is good only if they can open some door."""
    access = access or of_person(site, person)
    if access.obstacle is Refusal.NOT_YET_VALID and person.valid_from:
        return "warn", f"From {limit(person.valid_from, person.valid_from_time)}"
    if access.obstacle:
        return "bad", _STANDINGS[access.obstacle]
    if not access.can_open_a_door:
        return "warn", sentence(access.status)
    return (
        "good",
        f"Until {limit(person.valid_until, person.valid_until_time)}" if person.valid_until else "Active",
    )


def why_not_known(door: DoorStatus) -> str:
    if not door.last_contact:
        return f"Its host, {door.host}, has not joined yet."
    return f"Its host, {door.host}, has sent no news of it, so its state is not known."


def door_counts(doors: Sequence[DoorStatus]) -> list[tuple[str, str]]:
    """A tone and a label for each thing that is unusual at any of them."""
    counts = (
        ("bad", "in lockdown", sum(door.mode is Mode.LOCKDOWN and not door.mode_pending for door in doors)),
        ("bad", "pending", sum(door.mode_pending for door in doors)),
        ("warn", "in shadow mode", sum(door.mode is Mode.SHADOW and not door.mode_pending for door in doors)),
        ("warn", "not known", sum(door.lock_state is LockState.UNKNOWN for door in doors)),
        ("good", "unlocked", sum(door.lock_state is LockState.UNLOCKED for door in doors)),
    )
    return [(tone, f"{count} {label}") for tone, label, count in counts if count]


def alike_doors(access: Access) -> list[list[str]]:
    """The doors in groups, one for each line of a person's page.

    If there are many doors, those at which this person has the same access share a line.
    """
    alike, is_few = defaultdict[object, list[str]](list), len(all_doors()) <= _MAX_DOORS_NAMED
    for door in all_doors():
        alike[door if is_few else (*access.doors.get(door, ()), access.lacking.get(door))].append(door)
    return list(alike.values())


def door_names(door_ids: Sequence[str]) -> str:
    if len(door_ids) <= _MAX_DOORS_NAMED:
        return ", ".join(map(door_name, door_ids))
    if len(door_ids) == len(all_doors()):
        return f"All {len(door_ids)} doors"
    return f"{door_names(door_ids[:3])} and {len(door_ids) - 3} more"


def subject(event: Event) -> str:
    if event.recognized:
        return event.person or "Erased person"
    return event.visitor or _KINDS.get(event.kind, "Visitor")


def outcome(event: Event) -> tuple[str, str]:
    """A tone and a label."""
    return OUTCOMES[event.outcome]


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


FILTERS = {
    function.__name__: function
    for function in (sentence, day, moment, minute, typed_time, counted, initials, door_name)
}
