"""What a decision goes by: the stored records that bear on a request, and the time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from enum import StrEnum

from accessctl.config.hours import Hours


class Mode(StrEnum):
    """How a door treats all requests."""

    NORMAL = "normal"
    LOCKDOWN = "lockdown"
    """Only the exit button unlocks."""
    SHADOW = "shadow"
    """Everything is decided and logged, and nothing unlocks."""


@dataclass(frozen=True, slots=True)
class Permit:
    """Hours in which one of a person's groups may use the door."""

    hours: Hours
    on_holidays: bool


@dataclass(frozen=True, slots=True)
class Standing:
    """Everything on record that decides whether one person may use one door."""

    permits: Sequence[Permit]
    suspended: bool = False
    valid_from: date | None = None
    valid_until: date | None = None
    """The last day on which they may enter."""
    lapsed: bool = False
    valid_from_time: time | None = None
    valid_until_time: time | None = None
    """The times at which access begins on the first day and ends on the last. None means the whole day."""

    def has_begun(self, now: datetime) -> bool:
        start = (self.valid_from or date.min, self.valid_from_time or time.min)
        return (now.date(), now.time()) >= start

    def has_ended(self, now: datetime) -> bool:
        if self.valid_until == now.date() and self.valid_until_time is not None:
            return now.time() >= self.valid_until_time
        return now.date() > (self.valid_until or date.max)


@dataclass(frozen=True, slots=True)
class PassTerms:
    """All that a visitor's pass allows."""

    doors: Collection[str]
    starts_at: datetime
    ends_at: datetime
    """The first moment at which the pass no longer works."""
    hours: Hours | None = None


@dataclass(frozen=True, slots=True)
class Records:
    """The stored facts that one decision needs. They are all read in the transaction of that decision."""

    mode: Mode
    standing: Standing | None = None
    """None if the request names nobody who is on record."""
    holidays: Collection[date] = ()
    """Only yesterday and today matter, since hours that began yesterday may still be running."""
    hold_open: Sequence[Hours] = ()
    open_until: datetime | None = None
    """The end of the event for which an admin is holding the door open."""
    pass_terms: PassTerms | None = None
    is_revoked: bool = False
    """Whether the card or pass that the request names has been revoked."""
    is_out_of_date: bool = False
    """True if these records are a door host's copy that is incomplete, or has gone unchecked too long."""


@dataclass(frozen=True, slots=True)
class Moment:
    """The time of a decision, on the wall clock and on the monotonic clock."""

    local: datetime
    """On the site's wall clock."""
    monotonic: float
    is_clock_trusted: bool

    @property
    def utc(self) -> datetime:
        return self.local.astimezone(UTC)
