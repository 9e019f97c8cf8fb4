"""How all the site's doors stand, and what is wrong anywhere: this machine's news joined with its hosts'."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from accessctl.hardware.lock import LockState
from accessctl.service.door_status import DoorStatus
from accessctl.site.doors import modes
from accessctl.site.doors.alarms import LATCHING, Alarm
from accessctl.site.doors.modes import DoorState
from accessctl.site.doors.profiles import DoorProfile
from accessctl.site.hosts import standing
from accessctl.site.hosts.reported import reported
from accessctl.site.hosts.status import HostStatus
from accessctl.site.site import Site

_MAX_ALARM_AGE = timedelta(days=3650)


@dataclass(frozen=True, slots=True)
class Overview:
    doors: list[DoorStatus]
    alarms: list[Alarm]


def of_site(
    own: Overview, site: Site, hosts: Sequence[HostStatus], profiles: Mapping[str, DoorProfile]
) -> Overview:
    """A host is believed only about its own doors, and only for as long as it is in touch."""
    hosts = [found for found in hosts if not found.host.removed_at]
    states = modes.states_of(site, profiles)
    # A door learns of a new mode a moment after it is set, but decides by it at once.
    doors = [replace(door, mode=states[door.id].mode) for door in own.doors if door.id in states]
    alarms = {(alarm.door, alarm.name): alarm for alarm in own.alarms}
    for found in hosts:
        said = {door.id: door for door in reported(found, "doors", DoorStatus)}
        doors += [_status(found, profiles[door], states[door], said.get(door)) for door in found.host.doors]
        for alarm in _alarms(found):
            alarms.setdefault((alarm.door, alarm.name), alarm)
    return Overview(doors, sorted(alarms.values(), key=lambda alarm: alarm.since))


def _status(found: HostStatus, profile: DoorProfile, state: DoorState, said: DoorStatus | None) -> DoorStatus:
    is_overdue = standing.is_overdue(found)
    return replace(
        said if said and standing.is_heard(found) else _unknown(profile, state),
        name=profile.name,
        mode=state.mode,
        open_until=state.open_until if state.is_held else None,
        host=found.host.name,
        known=said is not None and standing.is_heard(found),
        last_contact=found.last_contact,
        up_to_date=not is_overdue,
        mode_pending=is_overdue and (said is None or said.mode is not state.mode),
    )


def _unknown(profile: DoorProfile, state: DoorState) -> DoorStatus:
    return DoorStatus(
        id=profile.id,
        name=profile.name,
        mode=state.mode,
        entry=profile.entry,
        lock=profile.lock,
        lock_state=LockState.UNKNOWN,
        unlocked=None,
        held_open=None,
        open=None,
        camera_ok=None,
        recognizer_ok=None,
        frames_a_second=None,
        scanning=None,
        awaiting_pin=None,
        liveness=None,
        open_until=None,
        readers_ok=None,
    )


def _alarms(found: HostStatus) -> Iterator[Alarm]:
    """What has happened stays true while a host is silent. What was wrong may have mended since."""
    host = found.host
    for alarm in reported(found, "alarms", Alarm) if found.last_contact else ():
        if not (standing.is_heard(found) or alarm.name in LATCHING):
            continue
        assert found.last_contact
        since = _plausible(alarm.since, found.last_contact)
        if alarm.door is None:
            yield Alarm(None, f"{alarm.name} on {host.name}", f"host {host.name}: {alarm.message}", since)
        elif alarm.door in host.doors:
            yield replace(alarm, since=since)


def _plausible(since: datetime, last_contact: datetime) -> datetime:
    """A host's clock may be wrong."""
    return since if since.tzinfo and last_contact - _MAX_ALARM_AGE < since < last_contact else last_contact
