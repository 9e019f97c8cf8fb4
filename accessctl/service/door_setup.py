"""Changes the doors of a running service: checks the change, tries it, saves it, and puts it in force."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os.path import realpath

from accessctl.actor import Actor, Role
from accessctl.config.door import DoorSettings
from accessctl.config.locks import Wiring
from accessctl.config.settings import Settings, load_settings
from accessctl.errors import UnavailableError, UserError
from accessctl.service import device_trials
from accessctl.service.door_set import DoorSet
from accessctl.site import audit
from accessctl.site.doors import former_relays, relock
from accessctl.site.doors.setup.draft import Draft
from accessctl.site.site import Site


class DoorSetup:
    """Each change gives a warning for the admin, or an empty text."""

    def __init__(self, site: Site, doors: DoorSet) -> None:
        self._site, self._doors = site, doors
        self._changing = threading.Lock()

    def change(
        self,
        actor: Actor,
        edit: Callable[[Draft], object],
        revision: str | None = None,
        is_tried: bool = True,
    ) -> str:
        """Whatever this raises, the file and the running doors are as they were.

        If ``is_tried``, a new camera must give a picture, a new lock must lock, and a new broker must answer.
        """
        with self._alone():
            draft = Draft(self._site, actor, revision)
            edit(draft)
            if draft.is_empty:
                return ""
            settings = draft.settings()
            _check_webcams(self._site.settings, settings)
            if is_tried and (failure := next(self._failures(settings), None)):
                audit.note(self._site, actor, "tried settings that did not work", detail=draft.summary)
                raise UserError(f"Nothing was changed. {failure}")
            return self._put_in_force(draft.save())

    def reload(self, actor: Actor) -> str:
        """Put in force the doors and the broker of a file that was edited by hand."""
        actor.require(Role.ADMIN, "Setting up doors")
        with self._alone():
            settings, running = load_settings(self._site.config_file), self._site.settings
            doors = sorted(settings.doors.keys() | running.doors.keys())
            differing = [door for door in doors if settings.doors.get(door) != running.doors.get(door)]
            detail = ", ".join(differing + ["mqtt"] * (settings.mqtt != running.mqtt))
            audit.note(self._site, actor, "put an edit of config.toml in force", detail=detail)
            return self._put_in_force(settings)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if not self._changing.acquire(blocking=False):
            raise UnavailableError("Another change to the doors is being made. Try again in a moment.")
        try:
            yield
        finally:
            self._changing.release()

    def _failures(self, settings: Settings) -> Iterator[str]:
        running = self._site.settings
        is_new_broker = settings.mqtt != running.mqtt
        if is_new_broker and settings.mqtt and (failure := device_trials.broker_failure(settings.mqtt)):
            yield f"The broker does not work: {failure}"
        for door_id, door in settings.doors.items():
            before = running.doors.get(door_id)
            is_new_camera = door.has_camera and not (before and _camera_of(before) == _camera_of(door))
            if is_new_camera and (failure := device_trials.camera_failure(door, self._site.folder)):
                yield f"The camera gives no picture: {failure}"
            if _can_try_lock(before, door):
                wiring = Wiring.of(door.lock, settings.mqtt)
                if failure := relock.relock({door_id: wiring})[door_id]:
                    yield f"The relay did not take an order to lock: {failure}."

    def _put_in_force(self, settings: Settings) -> str:
        known = former_relays.stored(self._site.folder)
        self._doors.apply(settings)
        left = [former.door for former in former_relays.stored(self._site.folder) if former not in known]
        if not left:
            return ""
        return (
            f"The former relay of {' and '.join(left)} did not confirm that it is off. "
            "It is being tried again, and the dashboard has an alarm until it confirms."
        )


def _webcam_of(door: DoorSettings) -> str | None:
    address = door.camera.get_secret_value()
    path = f"/dev/video{int(address)}" if address.isdecimal() else address
    return realpath(path) if door.has_camera and path.startswith("/dev/") else None


def _camera_of(door: DoorSettings) -> object:
    """The same for any two settings that reach one camera in one way."""
    return door.has_camera and (_webcam_of(door) or (door.camera, door.camera_certificate_sha256))


def _check_webcams(running: Settings, settings: Settings) -> None:
    for door_id, door in settings.doors.items():
        before, webcam = running.doors.get(door_id), _webcam_of(door)
        if webcam and not (before and _webcam_of(before) == webcam):
            for other_id, other in settings.doors.items():
                if other_id != door_id and _webcam_of(other) == webcam:
                    raise UserError(f"{settings.door_name(other_id)} is using that webcam.")


def _can_try_lock(before: DoorSettings | None, door: DoorSettings) -> bool:
    """A line or a port that the running door holds cannot be opened again."""
    if door.lock.kind == "simulated" or (before and before.lock == door.lock):
        return False
    is_same_relay = before and Wiring(lock=before.lock).address == Wiring(lock=door.lock).address
    return not (is_same_relay and door.lock.kind in ("gpio", "serial"))
