"""Checks an installation from end to end. It never unlocks a door."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import numpy as np

from accessctl.config.door import DoorSettings
from accessctl.config.locks import Wiring
from accessctl.errors import UserError
from accessctl.hardware.camera import Camera
from accessctl.hardware.video import video_source
from accessctl.service import liveness
from accessctl.site.doors import clock, relock
from accessctl.site.models.models import load_model
from accessctl.site.people import people, rules
from accessctl.site.site import Site
from accessctl.site.upkeep import health
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Frame
from accessctl.vision.health import is_blank
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.vision.quality import find_flaw

_WATCH_SECONDS = 2.0
_MIN_FRAME_RATE = 10
_DIM = 40


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Finding:
    """The result of one check, with the fix if it did not pass."""

    check: str
    status: Status
    detail: str
    fix: str = ""


def examine(site: Site) -> Iterator[Finding]:
    try:
        doors = site.settings.doors
    except UserError as error:
        yield Finding("config", Status.FAILED, str(error), "correct that line, and run doctor again")
        return
    yield Finding("config", Status.OK, str(site.config_file))
    yield _permissions(site)
    yield _finding("disk", health.disk_fault(site), "enough free space", "free some, or keep fewer backups")
    yield _model(site)
    has_networks = TextureNetworks.load(site.network_folder) is not None
    yield from (_liveness(door_id, door, has_networks) for door_id, door in doors.items())
    try:
        site.db.verify()
        yield Finding("database", Status.OK, f"sound; people enrolled: {len(people.everybody(site))}")
        yield _clock(site)
        yield from (_new_door(door_id) for door_id, answer in rules.sharing(site).items() if answer is None)
    except UserError as error:
        yield Finding("database", Status.FAILED, str(error), f"backups are in {site.settings.backups.folder}")
    with ExitStack() as alone:
        try:
            alone.enter_context(site.exclusive(""))
        except UserError:
            yield _running_service()
            return
        locks = {door_id: Wiring(lock=door.lock, mqtt=site.settings.mqtt) for door_id, door in doors.items()}
        for door_id, fault in relock.relock(locks).items():
            yield _lock(door_id, doors[door_id], fault)
            yield from _camera(site, door_id, doors[door_id])


def _finding(
    check: str, fault: str | None, otherwise: str, fix: str, status: Status = Status.FAILED
) -> Finding:
    return Finding(check, status, fault, fix) if fault else Finding(check, Status.OK, otherwise)


def _permissions(site: Site) -> Finding:
    settings = site.settings
    paths = [*site.gallery_folder.glob("accessctl.db*"), *settings.backups.folder.glob("accessctl-*")]
    exposed = [path for path in paths if path.stat().st_mode & 0o077]
    if site.config_file.stat().st_mode & 0o002:
        exposed.append(site.config_file)
    fault = f"other users can get at {exposed[0]}" if exposed else None
    return _finding(
        "permissions", fault, "private to their owner", f"chmod go-rwx {' '.join(map(str, exposed))}"
    )


def _model(site: Site) -> Finding:
    try:
        load_model(site)
    except UserError as error:
        return Finding("models", Status.FAILED, str(error), "add it again, or run: accessctl model remove")
    return Finding("models", Status.OK, "loaded")


def _liveness(door_id: str, door: DoorSettings, has_networks: bool) -> Finding:
    check, setting = f"{door_id} liveness", door.visit.liveness
    if setting == "off":
        return Finding(check, Status.WARNING, "off: a photo opens the door", 'set liveness = "passive"')
    if setting == "blink":
        return Finding(check, Status.OK, "the blink test, which a video can pass")
    if has_networks:
        return Finding(check, Status.OK, f"{setting}, with its networks")
    if door.opens_on_a_face_alone:
        return Finding(check, Status.FAILED, liveness.NO_FACES, liveness.FETCH_OR_BLINK)
    return Finding(check, Status.WARNING, liveness.BLINK_ONLY, liveness.FETCH)


def _clock(site: Site) -> Finding:
    now = f"{datetime.now(site.zone):%Y-%m-%d %H:%M} in {site.zone}"
    clock.check_timekeeping(site)
    fault = clock.fault(site)
    fix = "use a time server or a clock module; if the time is right, run: accessctl door trust-clock"
    return _finding("clock", fault and f"{now}: {fault}", now, fix)


def _new_door(door_id: str) -> Finding:
    fix = f"say who may use it on the dashboard, or run: accessctl door rules {door_id} shared"
    return Finding(f"{door_id} rules", Status.WARNING, "this door is new, and admits nobody", fix)


def _running_service() -> Finding:
    detail = "running, so its cameras and locks were left alone; the panel shows their health"
    return Finding("service", Status.WARNING, detail, "to test them from here, stop the service first")


def _lock(door_id: str, door: DoorSettings, fault: str | None) -> Finding:
    check = f"{door_id} lock"
    if door.lock.kind == "simulated":
        return Finding(check, Status.WARNING, "simulated", f"describe the relay in [doors.{door_id}.lock]")
    if door.lock.kind == "http" and not door.lock.lock_url:
        return Finding(
            check, Status.WARNING, "cannot be tried without unlocking", "use the panel's lock test"
        )
    fix = f"check its power, its wiring or network, and [doors.{door_id}.lock]"
    return _finding(check, fault, "took the order to lock", fix)


def _camera(site: Site, door_id: str, door: DoorSettings) -> Iterator[Finding]:
    check, address = f"{door_id} camera", door.camera.get_secret_value()
    try:
        rate, frames = _watch(Camera(video_source(address, door.camera_size, site.folder)))
    except UserError as error:
        yield Finding(
            check, Status.FAILED, str(error), f"check its cable or network, and doors.{door_id}.camera"
        )
        return
    height, width = frames[0].image.shape[:2]
    seen = f"{width}x{height} at {rate:.0f} frames a second"
    if len(frames) > 1 and all(np.array_equal(frame.image, frames[0].image) for frame in frames):
        yield Finding(
            check, Status.WARNING, f"{seen}, all the same", "if something moved in view, restart it"
        )
    elif rate < _MIN_FRAME_RATE:
        yield Finding(
            check, Status.WARNING, f"{seen}: blinks can be missed", "add light, or use a smaller size"
        )
    elif address.isdecimal():
        fix = "name it by its path in /dev/v4l/by-id/"
        yield Finding(check, Status.WARNING, f"{seen}; its number can change at a reboot", fix)
    else:
        yield Finding(check, Status.OK, seen)
    yield _light(f"{door_id} light", door, max(frames, key=lambda frame: frame.image.mean()))


def _watch(camera: Camera) -> tuple[float, list[Frame]]:
    """The frame rate, and a few of the frames."""
    camera.start()
    try:
        while not (first := camera.next_frame(0.2)):
            if camera.fault:
                raise UserError(camera.fault)
        frames, count, until = [first], 0, time.monotonic() + _WATCH_SECONDS
        while time.monotonic() < until and (frame := camera.next_frame(1)):
            count += 1
            if count % 7 == 0:
                frames.append(frame)
        return count / _WATCH_SECONDS, frames
    finally:
        camera.stop()


def _light(check: str, door: DoorSettings, frame: Frame) -> Finding:
    if is_blank(frame.image):
        return Finding(check, Status.FAILED, "the picture is blank", "uncover the lens, or light the doorway")
    if faces := find_faces(frame.image):
        flaw = find_flaw(faces[0], door.visit.smallest_face)
        good = f"a face {faces[0].size:.0f} pixels wide is well lit and sharp"
        return _finding(check, flaw, good, "move the camera or the light, and try again", Status.WARNING)
    dim = "the doorway is dim" if np.percentile(frame.image, 90) < _DIM else None
    advice = "enough light; stand at the door and run doctor again to check a face"
    return _finding(check, dim, advice, "light the place where people stand", Status.WARNING)
