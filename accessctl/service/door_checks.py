"""Checks a door's camera, lock and inputs, in the same words for ``doctor`` and the panel."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace

from accessctl.config.door import DoorSettings
from accessctl.errors import UserError
from accessctl.hardware.lock import LockState
from accessctl.service import placement
from accessctl.service.alarms import Alarm, Alarms
from accessctl.service.door import Door
from accessctl.service.findings import Finding, Status, finding
from accessctl.service.placement import Sample
from accessctl.site.doors import checkups
from accessctl.site.doors.setup.draft import is_in_force
from accessctl.site.log import Event
from accessctl.site.site import Site
from accessctl.vision.frame import Frame

_INPUTS = ("contact", "exit button", "scan button")
_FIRST_FRAME_TIMEOUT = 12
_CHECK_THE_RELAY = "check its power, its wiring or network, and its settings"


def sample_running(door: Door) -> Sample | Finding:
    """Looks over the door's shoulder, so that its camera is not opened twice."""
    latest: Frame | None = None

    def next_frame(timeout: float = 1) -> Frame | None:
        nonlocal latest
        give_up = time.monotonic() + timeout
        while time.monotonic() < give_up and not door.camera.trouble:
            if (view := door.lookout.view) and view.frame is not latest:
                return (latest := view.frame)
            time.sleep(0.005)
        return None

    if first := next_frame(_FIRST_FRAME_TIMEOUT):
        return placement.watch(next_frame, first, door.camera.key_frame_wait)
    if trouble := door.camera.trouble:
        return Finding("camera", Status.FAILED, trouble.cause, trouble.next_step)
    return Finding(
        "camera", Status.FAILED, "the door is looking at no pictures", "see the dashboard's alarms"
    )


def of_camera(door: DoorSettings, sample: Sample | Finding) -> list[Finding]:
    return [sample] if isinstance(sample, Finding) else list(placement.advise(door, sample))


def of_lock(door: DoorSettings, fault: str | None) -> Finding:
    """``fault`` is why the latest order to lock failed."""
    if door.lock.kind == "simulated":
        return Finding("lock", Status.WARNING, "simulated, so nothing moves", "choose the relay in the panel")
    if not door.can_be_held_open:
        return Finding(
            "lock", Status.WARNING, "cannot be tried without unlocking", "use the panel's lock test"
        )
    return finding("lock", fault, "took the order to lock", _CHECK_THE_RELAY)


def of_running_lock(door: Door, alarms: Alarms) -> Finding:
    fault = _message(alarms.active(), door.id, "lock")
    if not fault and door.lock.state is LockState.UNKNOWN and door.settings.can_be_held_open:
        return Finding("lock", Status.WARNING, "has not answered yet", "check again in a few seconds")
    return of_lock(door.settings, fault)


def of_unlock(door: Door, event: Event, alarms: Alarms) -> Finding:
    """What came of an admin's order to unlock."""
    if event.granted and door.settings.lock.kind == "simulated":
        return of_lock(door.settings, None)
    if event.granted:
        seconds = f"{door.settings.unlock_seconds:g}"
        return Finding(
            "test",
            Status.OK,
            f"the relay took the order. The door should open now, and lock after {seconds} seconds",
        )
    if event.allowed and event.relay:
        cause = _message(alarms.active(), door.id, "unlock") or "the relay did not confirm the order"
        return Finding("test", Status.FAILED, cause, _CHECK_THE_RELAY)
    why = event.reason if not event.allowed else "this door is in shadow mode"
    return Finding(
        "test", Status.WARNING, f"no order was sent: {why}", "check the door's mode on the dashboard"
    )


def of_inputs(door: Door, alarms: Alarms) -> Iterator[Finding]:
    active = alarms.active()
    for name, settings in door.settings.devices:
        if name not in _INPUTS:
            continue
        fault = _message(active, door.id, name) or (
            settings.kind == "mqtt" and _message(active, None, "broker")
        )
        action = "open and close the door" if name == "contact" else "press it"
        if fault:
            yield Finding(name, Status.FAILED, fault.removeprefix(f"{name}: "), "check its settings")
        elif not (heard := door.heard.get(name)):
            yield Finding(name, Status.WARNING, "nothing has been heard from it yet", action)
        elif name != "contact" and heard.is_active and not getattr(settings, "momentary", False):
            fix = "if nobody is pressing it, its two states are the wrong way round"
            yield Finding(name, Status.WARNING, "it is held down", fix)
        else:
            now = "pressed"
            if name == "contact":
                now = f"the door is {'open' if heard.is_active else 'closed'}, and was opened"
            times = {1: "once", 2: "twice"}.get(heard.activations, f"{heard.activations} times")
            yield Finding(name, Status.OK, f"{now} {times} since these settings took effect")


def named(door_id: str, findings: Sequence[Finding]) -> list[Finding]:
    return [replace(found, check=f"{door_id} {found.check}") for found in findings]


def answer_doctor(site: Site, doors: Sequence[Door], alarms: Alarms) -> None:
    """One turn of the service's thread that answers ``doctor``."""
    if checkups.is_asked(site):
        checkups.answer(site, [asdict(found) for found in _of_service(site, doors, alarms)])


def _of_service(site: Site, doors: Sequence[Door], alarms: Alarms) -> Iterator[Finding]:
    stale: str | None = "running, but with other doors than config.toml has now"
    with suppress(UserError):
        stale = None if is_in_force(site) else stale
    fix = "put the edit in force under Doors in the panel, or restart the service"
    yield finding("service", stale, "running; it checked its own doors", fix, Status.WARNING)
    watched = [door for door in doors if door.settings.has_camera]
    with ThreadPoolExecutor(len(doors) or 1) as pool:
        samples = dict(zip(watched, pool.map(sample_running, watched), strict=True))
    for door in doors:
        camera = of_camera(door.settings, samples[door]) if door in samples else []
        yield from named(door.id, [of_running_lock(door, alarms), *camera, *of_inputs(door, alarms)])
    for alarm in alarms.active():
        if alarm.name not in ("camera", "lock", "liveness", *_INPUTS):
            check = " ".join(filter(None, (alarm.door, alarm.name, "alarm")))
            yield Finding(check, Status.WARNING, alarm.message)


def _message(alarms: Sequence[Alarm], door: str | None, name: str) -> str | None:
    return next((alarm.message for alarm in alarms if (alarm.door, alarm.name) == (door, name)), None)
