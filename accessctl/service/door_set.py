"""The running doors. New settings replace only the doors that they change."""

import threading
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from accessctl.config.door import DoorSettings
from accessctl.config.integrations import MqttSettings
from accessctl.config.settings import Settings
from accessctl.errors import StoreError
from accessctl.hardware.camera import Camera
from accessctl.hardware.lock import LockState
from accessctl.hardware.video import as_mounted
from accessctl.service.door import Door
from accessctl.service.shared import Shared
from accessctl.site.doors import modes, relock
from accessctl.site.doors.alarms import LATCHING
from accessctl.site.upkeep import checklist
from accessctl.store.events import Event

if TYPE_CHECKING:
    from accessctl.service.mqtt_link import MqttLink


class DoorSet:
    """Making one touches no device and no database. ``cameras`` stand in for those in the configuration."""

    def __init__(self, shared: Shared, cameras: Mapping[str, Camera]) -> None:
        self._shared, self._site, self._stand_ins = shared, shared.site, dict(cameras)
        self._changing, self._is_stopped = threading.Lock(), False
        self._link_to(self._site.settings.mqtt)
        self.by_id = {door_id: self._make(door_id) for door_id in self._site.settings.doors}
        """Replaced whole and never changed, so that any thread may loop over it."""

    def start_locks(self) -> None:
        for door in self.by_id.values():
            door.lock.start()

    def stop_locks(self) -> None:
        _at_once(lambda door: door.lock.stop(), self.by_id.values())

    def prepare(self, doors: Collection[Door]) -> None:
        """Bring the database and these doors into agreement, before they decide anything."""
        modes.register_doors(self._site)
        for door in doors:
            door.controller.follow_mode()

    def start(self) -> None:
        for door in self.by_id.values():
            door.start()
        if self.link:  # Last, so that the broker says "online" only once every door listens.
            self.link.start()

    def stop(self) -> None:
        with self._changing:
            self._is_stopped = True
        _at_once(Door.stop, self.by_id.values())
        if self.link:
            self.link.stop()

    def tell(self, event: Event) -> None:
        if link := self.link:
            link.tell(event)

    def apply(self, settings: Settings) -> None:
        """Put the doors and the broker of these settings in force."""
        with self._changing:
            if not self._is_stopped:
                self._apply(settings)

    def _apply(self, settings: Settings) -> None:
        before = self._site.settings
        has_new_broker = settings.mqtt != before.mqtt
        kept = {
            door_id: door
            for door_id, door in self.by_id.items()
            if settings.doors.get(door_id) == door.settings
            and not (has_new_broker and door.settings.uses_mqtt)
        }
        stopped = [door for door in self.by_id.values() if door.id not in kept]
        self.by_id = {door_id: door for door_id, door in self.by_id.items() if door_id in settings.doors}
        _at_once(Door.stop, stopped)
        for door in stopped:
            self._forget(door, settings.doors.get(door.id))
        if has_new_broker:
            if self.link:
                self.link.stop()
            self._shared.alarms.set(None, "broker", None)
            self._link_to(settings.mqtt)
        self._site.adopt(before.model_copy(update={"doors": settings.doors, "mqtt": settings.mqtt}))
        confirmed = [door.id for door in stopped if door.lock.state is LockState.LOCKED]
        relock.remember_settings(self._site, confirmed)
        made = {door_id: self._make(door_id) for door_id in settings.doors if door_id not in kept}
        self._start_anew(made, {door_id: (kept | made)[door_id] for door_id in settings.doors})
        if has_new_broker and self.link:
            self.link.start()

    def _start_anew(self, made: Mapping[str, Door], every: dict[str, Door]) -> None:
        for door in made.values():
            door.lock.start()
        # The file has changed, so a database that fails now must not leave its doors stopped.
        with self._shared.alarms.guard(None, "door set-up"):
            self.prepare(made.values())
        for door in made.values():
            door.start()
        self.by_id = every

    def _link_to(self, settings: MqttSettings | None) -> None:
        self.link: MqttLink | None = None
        if settings:
            from accessctl.service import mqtt_link

            self.link = mqtt_link.MqttLink(settings, self._site, self._shared.alarms, lambda: self.by_id)
        self._shared = replace(self._shared, broker=self.link.broker if self.link else None)

    def _make(self, door_id: str) -> Door:
        door, camera = self._site.settings.doors[door_id], self._stand_ins.get(door_id)
        if camera and (door.camera_rotation or door.camera_aspect):
            camera = Camera(as_mounted(camera.source, door))
        return Door(door_id, self._shared, camera)

    def _forget(self, door: Door, successor: DoorSettings | None) -> None:
        """Its successor raises again any alarm whose cause is still there."""
        for alarm in self._shared.alarms.active():
            if alarm.door == door.id and alarm.name not in LATCHING:
                self._shared.alarms.set(door.id, alarm.name, None)
        if successor and successor.lock != door.settings.lock:
            with suppress(StoreError):
                checklist.forget_lock_test(self._site, door.id)
        stand_in = self._stand_ins.pop(door.id, None)
        if stand_in and successor and successor.camera == door.settings.camera:
            self._stand_ins[door.id] = Camera(stand_in.source)  # A camera can be started only once.


def _at_once(stop: Callable[[Door], None], doors: Collection[Door]) -> None:
    """So that no door waits for another's relay to lock."""
    with ThreadPoolExecutor(len(doors) or 1) as pool:
        list(pool.map(stop, doors))
