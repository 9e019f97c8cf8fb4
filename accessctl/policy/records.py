"""What a decision goes by: the stored records that bear on a request, and the time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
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
    """All that bears on one person at one door."""

    permits: Sequence[Permit]
    suspended: bool = False
    valid_from: date | None = None
    valid_until: date | None = None
    """The last day on which they may enter."""


@dataclass(frozen=True, slots=True)
class Records:
    """Read together, at the moment of the decision."""

    mode: Mode
    standing: Standing | None = None
    """None if the request names nobody who is on record."""
    holidays: Collection[date] = ()
    """Only yesterday and today matter."""
    hold_open: Sequence[Hours] = ()


@dataclass(frozen=True, slots=True)
class Moment:
    """The time of a decision, on both clocks."""

    local: datetime
    """On the site's wall clock."""
    monotonic: float
    is_clock_trusted: bool
