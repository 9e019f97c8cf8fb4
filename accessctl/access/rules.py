"""Whether a known person may use a door at a given moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from accessctl.config.hours import Hours


class Mode(StrEnum):
    NORMAL = "normal"
    LOCKDOWN = "lockdown"
    """Only the exit button unlocks."""
    SHADOW = "shadow"
    """Everything is decided and logged, and nothing unlocks."""


class Refusal(StrEnum):
    LOCKDOWN = "lockdown"
    ERASED = "no longer enrolled"
    SUSPENDED = "suspended"
    NOT_YET_VALID = "not yet valid"
    EXPIRED = "expired"
    WRONG_DOOR = "no access to this door"
    OUTSIDE_HOURS = "outside allowed hours"
    HOLIDAY = "holiday"
    BAD_CLOCK = "the clock is wrong"
    STALE = "the picture was too old to act on"
    NO_PIN = "no PIN entered"
    WRONG_PIN = "wrong PIN"
    PIN_LOCKED = "too many wrong PINs"
    FACE_FIRST = "show your face first"


@dataclass(frozen=True, slots=True)
class Permit:
    """Hours in which one of a person's groups may use the door."""

    hours: Hours
    on_holidays: bool


@dataclass(frozen=True, slots=True)
class Standing:
    """All that bears on one person at one door, read at the moment of the decision."""

    permits: Sequence[Permit]
    suspended: bool = False
    valid_from: date | None = None
    valid_until: date | None = None
    """The last day on which they may enter."""


@dataclass(frozen=True, slots=True)
class Moment:
    local: datetime
    """On the site's wall clock."""
    holiday: bool = False
    clock_trusted: bool = True


def find_refusal(standing: Standing | None, mode: Mode, now: Moment) -> Refusal | None:
    """Why this person may not enter, or None if they may."""
    if mode is Mode.LOCKDOWN:
        return Refusal.LOCKDOWN
    if standing is None:
        return Refusal.ERASED
    if standing.suspended:
        return Refusal.SUSPENDED
    if not standing.permits:
        return Refusal.WRONG_DOOR
    if not now.clock_trusted:
        return Refusal.BAD_CLOCK if _is_timed(standing) else None
    if standing.valid_from and now.local.date() < standing.valid_from:
        return Refusal.NOT_YET_VALID
    if standing.valid_until and now.local.date() > standing.valid_until:
        return Refusal.EXPIRED
    current = [permit for permit in standing.permits if permit.hours.include(now.local)]
    if not current:
        return Refusal.OUTSIDE_HOURS
    return Refusal.HOLIDAY if now.holiday and not any(permit.on_holidays for permit in current) else None


def is_held_open(schedule: Sequence[Hours], mode: Mode, now: Moment) -> bool:
    usual = mode is Mode.NORMAL and now.clock_trusted and not now.holiday
    return usual and any(hours.include(now.local) for hours in schedule)


def _is_timed(standing: Standing) -> bool:
    unlimited = any(permit.hours.always and permit.on_holidays for permit in standing.permits)
    return not unlimited or bool(standing.valid_from or standing.valid_until)
