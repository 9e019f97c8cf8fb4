"""Checks an installation from end to end. It never unlocks a door."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import datetime

from accessctl.config.door import DoorSettings
from accessctl.config.entry import Factor
from accessctl.config.locks import Wiring
from accessctl.errors import StoreError, UserError
from accessctl.service import device_trials, door_checks, host_checks, liveness
from accessctl.service.findings import Finding, Status, finding
from accessctl.site.cards import readers
from accessctl.site.doors import checkups, clock, relock
from accessctl.site.models.models import load_model
from accessctl.site.people import people, rules
from accessctl.site.site import Site
from accessctl.site.upkeep import health
from accessctl.vision.liveness.texture import TextureNetworks


def examine(site: Site) -> Iterator[Finding]:
    try:
        doors = site.settings.doors
    except UserError as error:
        yield Finding("config", Status.FAILED, str(error), "correct that line, and run doctor again")
        return
    yield Finding("config", Status.OK, str(site.config_file))
    yield _permissions(site)
    yield finding("disk", health.disk_fault(site), "enough free space", "free some, or keep fewer backups")
    yield _model(site)
    has_networks = TextureNetworks.load(site.network_folder) is not None
    for door_id, door in doors.items():
        if door.ways.takes(Factor.FACE):
            found = _liveness(door_id, door, has_networks)
            yield (
                replace(found, fix=found.fix.replace("run:", "at the server, run:"))
                if site.is_host
                else found
            )
    try:
        site.db.verify()
        yield Finding("database", Status.OK, f"sound; people enrolled: {len(people.everybody(site))}")
        yield from _server(site)
        yield _clock(site)
        if site.is_host:
            yield from host_checks.at_host(site)
        else:
            yield from (_new_door(door) for door, answer in rules.sharing(site).items() if answer is None)
            yield from host_checks.at_server(site)
    except UserError as error:
        fix = f"backups are in {site.settings.backups.folder}"
        if site.database_url:
            fix = f"check the server and its address, as in docs/postgresql.md; {fix}"
        yield Finding("database", Status.FAILED, str(error), fix)
    with ExitStack() as alone:
        try:
            alone.enter_context(site.exclusive(""))
        except UserError:
            yield from _running_service(site)
            return
        with suppress(UserError):
            yield from host_checks.of_stopped_server(site)
        yield from _devices(site)


def _server(site: Site) -> Iterator[Finding]:
    if site.database_url:
        from accessctl.service import database_checks

        with closing(site.storage.server(site.database_url)) as server:
            yield from database_checks.of_server(server)


def _permissions(site: Site) -> Finding:
    settings = site.settings
    paths = [*site.gallery_folder.glob("accessctl.db*"), *settings.backups.folder.glob("accessctl-*")]
    exposed = [path for path in paths if path.stat().st_mode & 0o077]
    if site.config_file.stat().st_mode & 0o002:
        exposed.append(site.config_file)
    fault = f"other users can get at {exposed[0]}" if exposed else None
    return finding(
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
    return finding("clock", fault and f"{now}: {fault}", now, fix)


def _new_door(door_id: str) -> Finding:
    fix = f"say who may use it on the dashboard, or run: accessctl door rules {door_id} shared"
    return Finding(f"{door_id} rules", Status.WARNING, "this door is new, and admits nobody", fix)


def _devices(site: Site) -> Iterator[Finding]:
    doors = site.settings.doors
    locks = {door_id: Wiring(lock=door.lock, mqtt=site.settings.mqtt) for door_id, door in doors.items()}
    with ThreadPoolExecutor(len(doors) or 1) as pool:
        samples = {
            door_id: pool.submit(device_trials.sample_camera, door, site.folder)
            for door_id, door in doors.items()
            if door.has_camera
        }
        for door_id, fault in relock.relock(locks).items():
            door = doors[door_id]
            camera = door_checks.of_camera(door, samples[door_id].result()) if door.has_camera else []
            yield from door_checks.named(
                door_id, [door_checks.of_lock(door, fault), *camera, *_readers(site, door_id)]
            )


def _readers(site: Site, door_id: str) -> Iterator[Finding]:
    for label, fault in readers.try_readers(site, door_id).items():
        yield finding("reader", fault and f"{label}: {fault}", f"{label} works", "see docs/cards.md")


def _running_service(site: Site) -> list[Finding]:
    """It holds the cameras and the locks, so it is asked to check them."""
    with suppress(StoreError):
        if (rows := checkups.ask(site)) is not None:
            return [Finding(**row | {"status": Status(row["status"])}) for row in rows]
    detail = "running, but it did not answer, so its cameras and locks were not checked"
    return [Finding("service", Status.FAILED, detail, "read its log, and restart it")]
