"""Sorts log entries into the kinds that alerts and webhooks are chosen by."""

from collections.abc import Collection

from accessctl.config.alert_kinds import AlertKind
from accessctl.site.doors.alarms import ATTACKS, FORCED
from accessctl.store.events import Event, Kind, Outcome

_ALARMS = {
    FORCED: AlertKind.FORCED,
    "held": AlertKind.HELD,
    **dict.fromkeys(ATTACKS, AlertKind.ATTACK),
}


def kind_of(event: Event) -> AlertKind:
    """The kind of alert that a log entry gives. An alarm's end has the same kind as its start."""
    if event.kind is Kind.ALARM:
        return _ALARMS.get(event.decided_by, AlertKind.FAULT)
    if event.kind is Kind.INVITATION:
        return AlertKind.INVITATION
    # When a door locks at the end of its opening hours, that has the same kind as its unlocking at their
    # start. When an admin ends a hold, that counts as a change of mode.
    if event.allowed or (event.kind is Kind.HOLD_OPEN and not (event.decision or event.actor)):
        return AlertKind.ALLOWED
    if event.outcome is Outcome.REFUSED:
        return AlertKind.REFUSED if event.recognized else AlertKind.UNKNOWN
    return AlertKind.MODE


def is_wanted(event: Event, kinds: Collection[str], doors: Collection[str]) -> bool:
    """Whether a channel or webhook with these choices gets this entry.

    Empty ``doors`` means every door. An entry about the whole site, such as a full disk, is sent whichever
    doors were chosen.
    """
    return kind_of(event) in kinds and (not doors or event.door is None or event.door in doors)
