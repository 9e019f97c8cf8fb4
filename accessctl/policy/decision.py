"""Turns an access request into a decision, which is a refusal unless a rule allows the request."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from accessctl.actor import Role
from accessctl.policy.records import Mode, Moment, PassTerms, Permit, Records, Standing
from accessctl.policy.request import AccessRequest, Way


class Refusal(StrEnum):
    """The reasons for a refusal that do not come from the camera, as the log words them."""

    LOCKDOWN = "lockdown"
    CUT_OFF = "cut off from the server"
    ERASED = "no longer enrolled"
    SUSPENDED = "suspended"
    LAPSED = "membership lapsed"
    NOT_YET_VALID = "not yet valid"
    EXPIRED = "expired"
    WRONG_DOOR = "no access to this door"
    OUTSIDE_HOURS = "outside allowed hours"
    HOLIDAY = "holiday"
    BAD_CLOCK = "the clock is wrong"
    STALE = "the request was too old to act on"
    NOT_AN_ADMIN = "only an admin may unlock"
    NO_PIN = "no PIN entered"
    NO_RIGHT_PIN = "no right PIN entered"
    WRONG_PIN = "wrong PIN"
    PIN_LOCKED = "too many wrong PINs"
    FACE_FIRST = "show your face first"
    CARD_FIRST = "tap your card first"
    NO_PINS_HERE = "this door takes only visitors' PINs"
    NO_FACE = "their face did not follow"
    NO_CARD = "their card did not follow"
    UNKNOWN_CARD = "unknown card"
    UNREADABLE_CARD = "unreadable card"
    REVOKED_CARD = "revoked card"
    CARDS_PAUSED = "too many unknown cards"
    NO_CARDS_HERE = "this door takes no cards"
    UNKNOWN_PASS = "unknown pass"
    REVOKED_PASS = "revoked pass"
    PASS_NOT_BEGUN = "the pass has not begun"
    PASS_EXPIRED = "the pass has expired"
    PASS_WRONG_DOOR = "the pass is not for this door"
    PASS_OUTSIDE_HOURS = "outside the hours of the pass"


@dataclass(frozen=True, slots=True)
class Decision:
    """The policy's answer to one request."""

    reason: str
    rule: str | None = None
    """The rule that allows the request, in words. Without one, the decision is a refusal."""
    is_shadow: bool = False
    """True if the door is in shadow mode, where a request may be allowed but never unlocks."""

    @property
    def allowed(self) -> bool:
        return self.rule is not None

    @property
    def unlocks(self) -> bool:
        return self.allowed and not self.is_shadow


def decide(request: AccessRequest, records: Records, now: Moment) -> Decision:
    """Allow the request only if it is verified, a rule allows it, and its deadline has not passed."""
    if request.way not in (Way.EXIT, Way.REMOTE, Way.HOLD_OPEN) and not request.is_verified:
        return Decision(request.reason)
    found = _find_rule(request, records, now)
    if isinstance(found, Refusal):
        return Decision(found)
    if now.monotonic > request.deadline:
        return Decision(Refusal.STALE)
    return Decision(request.reason, found, records.mode is Mode.SHADOW)


def _find_rule(request: AccessRequest, records: Records, now: Moment) -> Refusal | str:
    """The rule that allows the request, in words, or else the reason for refusing it."""
    if request.way is Way.EXIT:
        return "anybody may leave"
    if records.mode is Mode.LOCKDOWN:
        return Refusal.LOCKDOWN
    if records.is_out_of_date:
        return Refusal.CUT_OFF
    if request.way is Way.REMOTE:
        is_admin = request.actor is not None and request.actor.role.includes(Role.ADMIN)
        return "an admin may unlock" if is_admin else Refusal.NOT_AN_ADMIN
    if request.way is Way.HOLD_OPEN:
        return _find_opening(records, now)
    if records.is_revoked:
        return Refusal.REVOKED_PASS if request.pass_id else Refusal.REVOKED_CARD
    if request.pass_id:
        return _check_pass(records.pass_terms, request.door, now)
    if records.standing is None:
        return Refusal.ERASED
    return _find_fault(records.standing, now) or _find_hours(records.standing.permits, records, now)


def _find_opening(records: Records, now: Moment) -> Refusal | str:
    """Whether the door should stand open now, for an event or by its opening hours."""
    if not now.is_clock_trusted:
        return Refusal.BAD_CLOCK
    if records.open_until and now.utc < records.open_until:
        return "an admin is holding the door open"
    return _find_hours([Permit(hours, on_holidays=False) for hours in records.hold_open], records, now)


def _check_pass(terms: PassTerms | None, door: str, now: Moment) -> Refusal | str:
    if terms is None:
        return Refusal.UNKNOWN_PASS
    if door not in terms.doors:
        return Refusal.PASS_WRONG_DOOR
    if not now.is_clock_trusted:
        return Refusal.BAD_CLOCK
    if now.utc < terms.starts_at:
        return Refusal.PASS_NOT_BEGUN
    if now.utc >= terms.ends_at:
        return Refusal.PASS_EXPIRED
    if terms.hours and not terms.hours.began_on(now.local):
        return Refusal.PASS_OUTSIDE_HOURS
    return "a visitor's pass"


def _find_fault(standing: Standing, now: Moment) -> Refusal | None:
    """What keeps this person out whatever the hour, if anything does."""
    if standing.suspended:
        return Refusal.SUSPENDED
    if standing.lapsed:
        return Refusal.LAPSED
    if not standing.permits:
        return Refusal.WRONG_DOOR
    if not now.is_clock_trusted and _is_timed(standing):
        return Refusal.BAD_CLOCK
    if not standing.has_begun(now.local):
        return Refusal.NOT_YET_VALID
    if standing.has_ended(now.local):
        return Refusal.EXPIRED
    return None


def _find_hours(permits: Sequence[Permit], records: Records, now: Moment) -> Refusal | str:
    """The first of the permitted hours that apply now.

    Hours that run past midnight follow the day on which they began. So a holiday does not cut short a shift
    that began the evening before.
    """
    refusal = Refusal.OUTSIDE_HOURS
    for permit in permits:
        if first_day := permit.hours.began_on(now.local):
            if permit.on_holidays or first_day not in records.holidays:
                return f"the hours {permit.hours}"
            refusal = Refusal.HOLIDAY
    return refusal


def _is_timed(standing: Standing) -> bool:
    """Whether this person's access depends on the date or the time, and so needs a clock that is right."""
    unlimited = any(permit.hours.always and permit.on_holidays for permit in standing.permits)
    return not unlimited or bool(standing.valid_from or standing.valid_until)
