"""Starts and stops everything that runs: doors, housekeeping, integrations and jobs."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Protocol, Self

from accessctl.errors import NotFoundError
from accessctl.hardware.camera import Camera
from accessctl.progress import Progress, unwatched
from accessctl.service import systemd
from accessctl.service.alarms import Alarms
from accessctl.service.door import Door
from accessctl.service.fetcher import Fetcher
from accessctl.service.jobs import Jobs
from accessctl.service.trainer import Trainer
from accessctl.service.worker import Worker
from accessctl.site import entry, log
from accessctl.site.gallery import LiveGallery
from accessctl.site.site import Site
from accessctl.site.upkeep import health
from accessctl.store import facts
from accessctl.store.events import Event, Kind

if TYPE_CHECKING:
    from accessctl.hardware.broker import Broker

_HEALTH_SECONDS = 300
_BROKER_GRACE_SECONDS = 5
# A frame needs the interpreter back dozens of times. At the default 5 ms a turn, one busy panel
# thread would delay it by a tenth of a second.
_SWITCH_SECONDS = 0.0003

logger = logging.getLogger(__name__)


class Part(Protocol):
    def start(self) -> None: ...
    def stop(self) -> None: ...


class Service:
    """Runs for the length of a ``with`` block. ``cameras`` stand in for those in the configuration."""

    def __init__(
        self, site: Site, progress: Progress = unwatched, cameras: Mapping[str, Camera] | None = None
    ) -> None:
        self.site = site
        self.listeners: list[Callable[[Event], object]] = []
        """Told of each event once its outcome is known, on whichever thread has it. They must not wait."""
        self.alarms = Alarms(site, self._publish)
        self.fetcher = Fetcher(site)
        self.started_at = time.monotonic()
        self._progress, self._cameras = progress, cameras or {}
        self._running = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as running:
            running.enter_context(self.site.exclusive("One service runs all of a site's doors."))
            sys.setswitchinterval(_SWITCH_SECONDS)
            running.callback(self._log_last_alarms)
            for part in self._assemble():
                part.start()
                running.callback(part.stop)
            self._running = running.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        systemd.notify("STOPPING=1")
        self._running.close()

    def door(self, door_id: str) -> Door:
        if door_id not in self.doors:
            raise NotFoundError("There is no such door.")
        return self.doors[door_id]

    def health(self) -> dict[str, Any]:
        alarms = self.alarms.active()
        return {
            "ok": not alarms,
            "doors": [asdict(door.status()) for door in self.doors.values()],
            "alarms": [asdict(alarm) | {"since": alarm.since.isoformat()} for alarm in alarms],
        }

    def run_until(self, stop: threading.Event) -> None:
        """Feed systemd's watchdog for as long as every door's loops keep turning."""
        systemd.notify("READY=1")
        while not stop.wait(1):
            if all(door.is_turning for door in self.doors.values()):
                systemd.notify("WATCHDOG=1")

    def _assemble(self) -> list[Part]:
        settings = self.site.settings
        # Loading a large gallery takes a while, and a crash may have left a relay on.
        health.relock_all(self.site)
        health.remember_settings(self.site)
        health.check_timekeeping(self.site)
        self.gallery = LiveGallery(self.site, self._progress)
        self.trainer = Trainer(self.gallery, self.alarms)
        self.jobs = Jobs(self.site, self.alarms, self.trainer)
        broker = None
        if settings.mqtt:
            from accessctl.hardware.broker import Broker

            broker = Broker(settings.mqtt)
        self.doors = {
            door_id: Door(
                door_id, self.gallery, self.alarms, self._publish, broker, self._cameras.get(door_id)
            )
            for door_id in settings.doors
        }
        return [
            Worker(self.alarms, None, "gallery", self.gallery.refresh, pause=0.1),
            Worker(self.alarms, None, "training", self.trainer.step, pause=0.25, gives_way=True),
            Worker(self.alarms, None, "fetching", self.fetcher.step, pause=0.25, gives_way=True),
            Worker(self.alarms, None, "health check", self._check_health, pause=1),
            Worker(self.alarms, None, "timekeeping", self._keep_time, pause=5),
            self.jobs,
            *(self._mqtt_parts(broker) if broker else []),
            *self._webhook_parts(),
            *self.doors.values(),
        ]

    def _mqtt_parts(self, broker: "Broker") -> list[Part]:
        from accessctl.service.home_assistant import HomeAssistant

        with self.site.db.read() as connection:
            site_id = facts.get(connection, "site_id") or ""
        assistant = HomeAssistant(broker, site_id, list(self.doors.values()))
        self.listeners.append(assistant.tell)
        patient_until = time.monotonic() + _BROKER_GRACE_SECONDS

        def update() -> None:
            self.alarms.set(None, "broker", broker.fault if time.monotonic() > patient_until else None)
            assistant.update(self.alarms.active())

        return [broker, Worker(self.alarms, None, "MQTT", update, pause=0.25)]

    def _webhook_parts(self) -> list[Part]:
        if not self.site.settings.webhooks:
            return []
        from accessctl.service.webhooks import Webhook

        hooks = [Webhook(settings) for settings in self.site.settings.webhooks]

        def send(kind: str, data: Mapping[str, Any]) -> None:
            for hook in hooks:
                hook.send(kind, data)

        self.listeners.append(
            lambda event: send("alarm" if event.kind is Kind.ALARM else "event", log.as_row(event))
        )
        return [
            Worker(
                self.alarms, None, "health report", lambda: send("health", self.health()), _HEALTH_SECONDS
            ),
            *(
                Worker(self.alarms, None, f"webhook {number}", hook.step)
                for number, hook in enumerate(hooks, 1)
            ),
        ]

    def _publish(self, event: Event) -> None:
        for listener in self.listeners:
            try:
                listener(event)
            except Exception:
                logger.exception("An event could not be passed on")

    def _check_health(self) -> None:
        self.alarms.set(None, "disk", health.disk_fault(self.site))
        health.probe_database(self.site)
        self.alarms.set(None, "clock", entry.clock_fault(self.site))
        self.alarms.write_to_log()

    def _keep_time(self) -> None:
        if self.site.clock.is_guessing:
            health.check_timekeeping(self.site)
        self.jobs.recall_from_the_future()

    def _log_last_alarms(self) -> None:
        with self.alarms.guard(None, "health check"):
            self.alarms.write_to_log()
