"""Starts and stops everything that runs: doors, housekeeping, integrations and jobs."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from typing import Any, Protocol, Self

from pydantic_core import to_jsonable_python

from accessctl.errors import NotFoundError, StoreError, UserError
from accessctl.hardware.camera import Camera
from accessctl.progress import Progress, unwatched
from accessctl.service import door_checks, overview, systemd
from accessctl.service.alarms import Alarms
from accessctl.service.alerts import Alerts
from accessctl.service.door import Door
from accessctl.service.door_set import DoorSet
from accessctl.service.door_setup import DoorSetup
from accessctl.service.fetcher import Fetcher
from accessctl.service.former_relays import FormerRelays
from accessctl.service.gallery_loader import GalleryLoader
from accessctl.service.jobs import Jobs
from accessctl.service.overview import Overview
from accessctl.service.shared import Shared
from accessctl.service.site_doors import HostedDoor, OwnDoor, SiteDoor
from accessctl.service.stalls import BEAT_SECONDS, StallWatch
from accessctl.service.trainer import Trainer
from accessctl.service.worker import Worker
from accessctl.site import log
from accessctl.site.doors import clock, profiles, relock
from accessctl.site.hosts import joining, status
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import rules
from accessctl.site.site import Site
from accessctl.site.upkeep import health
from accessctl.store.events import Event, Kind

_HEALTH_SECONDS = 300
# A frame needs the interpreter back dozens of times. At the default 5 ms a turn, one busy panel
# thread would delay it by a tenth of a second.
_SWITCH_SECONDS = 0.0003

logger = logging.getLogger(__name__)


class Part(Protocol):
    """Anything that the service starts and stops."""

    def start(self) -> None: ...
    def stop(self) -> None: ...


class Service:
    """Runs for the length of a ``with`` block.

    ``cameras`` stand in for those in the configuration. After ``load_timeout`` seconds the doors start
    without the recognizer, and take faces once it has loaded.
    """

    def __init__(
        self,
        site: Site,
        progress: Progress = unwatched,
        cameras: Mapping[str, Camera] | None = None,
        load_timeout: float | None = None,
    ) -> None:
        self.site = site
        self.listeners: list[Callable[[Event], object]] = []
        """Told of each event once its outcome is known, on whichever thread has it. They must not wait."""
        self.alarms = Alarms(site, self._publish)
        self.loader = GalleryLoader(site, progress)
        self.trainer = Trainer(self.loader, self.alarms)
        self.fetcher = Fetcher(site)
        self.stalls = StallWatch()
        self.started_at = time.monotonic()
        self._cameras, self._load_timeout = cameras or {}, load_timeout
        self._followed_to = 0
        self._running = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as running:
            running.enter_context(self.site.exclusive("One service runs all of a site's doors."))
            sys.setswitchinterval(_SWITCH_SECONDS)
            self.door_set = self._make_doors()
            self.setup = DoorSetup(self.site, self.door_set)
            running.callback(self._log_last_alarms)
            # The locks come first, because a crash may have left a relay on, and they need no database.
            self.door_set.start_locks()
            running.callback(self.door_set.stop_locks)
            self._prepare_site()
            _start(running, [Worker(self.alarms, None, "recognizer", self.loader.step, pause=0.2)])
            self.loader.has_tried.wait(self._load_timeout)
            _start(running, self._assemble())
            self._running = running.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        systemd.notify("STOPPING=1")
        self._running.close()

    @property
    def gallery(self) -> LiveGallery:
        """Raises ``UnavailableError`` while the recognizer is not loaded."""
        return self.loader.gallery

    @property
    def doors(self) -> Mapping[str, Door]:
        """New settings replace a door, so none should be kept for long."""
        return self.door_set.by_id

    def door(self, door_id: str) -> Door:
        if not (door := self.doors.get(door_id)):
            raise NotFoundError("There is no such door.")
        return door

    def site_door(self, door_id: str) -> SiteDoor:
        """Any door of the site, whichever machine runs it."""
        if door := self.doors.get(door_id):
            return OwnDoor(door)
        self.site.check_door(door_id)
        return HostedDoor(self.site, door_id)

    def own_overview(self) -> Overview:
        return Overview([door.status() for door in self.doors.values()], self.alarms.active())

    def own_health(self) -> dict[str, Any]:
        """What a door host tells the server about itself, ready for JSON."""
        described = list(profiles.of_own_doors(self.site.settings).values())
        return to_jsonable_python(asdict(self.own_overview()) | {"profiles": described})

    def health(self) -> dict[str, Any]:
        """Of the whole site or, while the database has failed and has its alarm, of this machine."""
        seen = self.own_overview()
        with suppress(StoreError):
            if hosts := status.of_hosts(self.site):
                seen = overview.of_site(seen, self.site, hosts, profiles.of_site(self.site, hosts))
        return {
            "ok": not seen.alarms,
            "doors": list(map(asdict, seen.doors)),
            "alarms": [asdict(alarm) | {"since": alarm.since.isoformat()} for alarm in seen.alarms],
        }

    def run_until(self, stop: threading.Event) -> None:
        """Feed systemd's watchdog for as long as every door's loops and lock keep turning."""
        systemd.notify("READY=1")
        while not stop.wait(1):
            if all(door.is_turning for door in self.doors.values()):
                systemd.notify("WATCHDOG=1")

    def _make_doors(self) -> DoorSet:
        try:
            self.site.settings  # noqa: B018
        except UserError:
            with suppress(UserError, OSError):
                relock.relock_site(self.site.folder)
            raise
        return DoorSet(
            Shared(self.site, self.loader, self.alarms, self.stalls, self._publish, None), self._cameras
        )

    def _prepare_site(self) -> None:
        joining.check_not_stray(self.site)
        clock.check_timekeeping(self.site)
        self._followed_to = log.newest_number(self.site)
        relock.remember_settings(self.site)
        self.door_set.prepare(self.doors.values())
        for door_id, shares_rules in rules.sharing(self.site).items():
            if shares_rules is None:
                logger.warning(
                    "%s: this door is new, and admits nobody. The dashboard asks who may use it.", door_id
                )

    def _assemble(self) -> list[Part]:
        self.jobs = Jobs(self.site, self.alarms, self.trainer)
        # These add their listeners before the first alarm is told.
        integrations = self._webhook_parts()
        alerts = Alerts(self.site, self.alarms)
        self.listeners += [alerts.tell, self.door_set.tell]
        return [
            alerts,
            Worker(self.alarms, None, "stall watch", self.stalls.beat, pause=BEAT_SECONDS),
            Worker(self.alarms, None, "alarm log", self.alarms.step),
            Worker(self.alarms, None, "log follower", self._pass_on_changes, pause=0.25),
            Worker(self.alarms, None, "training", self.trainer.step, pause=0.25, gives_way=True),
            Worker(self.alarms, None, "fetching", self.fetcher.step, pause=0.25, gives_way=True),
            Worker(self.alarms, None, "health check", self._check_health, pause=1),
            Worker(self.alarms, None, "timekeeping", self._keep_time, pause=5),
            Worker(self.alarms, None, "checkup", self._answer_doctor, pause=0.5, gives_way=True),
            FormerRelays(self.site, self.alarms),
            *self._upkeep(),
            *integrations,
            self.door_set,
        ]

    def _upkeep(self) -> list[Part]:
        """A host leaves retention, backups and retraining to its server."""
        if self.site.is_host:
            from accessctl.service.host_work import HostWork

            return [HostWork(self.site, self.alarms, self.loader, lambda: self.doors, self.own_health)]
        if self.site.database_url:
            from accessctl.service.server_work import ServerWork

            return [self.jobs, ServerWork(self.site, self.alarms, self.loader, self._publish)]
        return [self.jobs]

    def _webhook_parts(self) -> list[Part]:
        if not self.site.settings.webhooks:
            return []
        from accessctl.service.webhooks import Webhook

        hooks = [Webhook(settings) for settings in self.site.settings.webhooks]

        def report_health() -> None:
            for hook in hooks:
                hook.report_health(self.health())

        self.listeners += [hook.tell for hook in hooks]
        return [
            Worker(self.alarms, None, "health report", report_health, _HEALTH_SECONDS),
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

    def _pass_on_changes(self) -> None:
        """Listeners learn from the log of what no door does: modes, acknowledgements and selfies."""
        for event in log.written_after(self.site, self._followed_to):
            self._followed_to = event.number
            if event.kind is Kind.INVITATION or (event.actor and event.kind in (Kind.MODE, Kind.ALARM)):
                self._publish(event)

    def _check_health(self) -> None:
        self.alarms.set(None, "disk", health.disk_fault(self.site))
        health.probe_database(self.site)
        self.alarms.set(None, "clock", clock.fault(self.site))
        self.alarms.note_database_works()

    def _answer_doctor(self) -> None:
        door_checks.answer_doctor(self.site, list(self.doors.values()), self.alarms)

    def _keep_time(self) -> None:
        if self.site.clock.is_guessing:
            clock.check_timekeeping(self.site)
        self.jobs.recall_from_the_future()

    def _log_last_alarms(self) -> None:
        with self.alarms.guard(None, "alarm log"):
            self.alarms.write_to_log()


def _start(running: ExitStack, parts: Iterable[Part]) -> None:
    for part in parts:
        part.start()
        running.callback(part.stop)
