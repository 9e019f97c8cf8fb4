"""What the service does on a door host, besides running its doors."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from accessctl.errors import StoreError, UserError
from accessctl.policy.clock import TOLERANCE
from accessctl.service import door_pictures
from accessctl.service.alarms import Alarms
from accessctl.service.door import Door
from accessctl.service.gallery_loader import GalleryLoader
from accessctl.service.worker import Worker
from accessctl.site.hosts import joining, lease, status
from accessctl.site.hosts.link import Link
from accessctl.site.hosts.session import Health
from accessctl.site.site import Site
from accessctl.site.upkeep import archive, retention

SERVER, CUT_OFF, MODEL = "server", "cut off", "model"
"""The names of a host's alarms."""

_HOUR = 3600


class HostWork:
    """Keeps a host's copy current, and raises an alarm when it is not."""

    def __init__(
        self,
        site: Site,
        alarms: Alarms,
        loader: GalleryLoader,
        doors: Callable[[], Mapping[str, Door]],
        health: Health,
    ) -> None:
        self._site, self._alarms, self._loader, self._doors = site, alarms, loader, doors
        self.link = Link(site, health, self._picture)
        self._fault: str | None = None
        self._worked_at = time.monotonic()
        self._recognition = site.settings.recognition
        # Apart, so that a server that hangs cannot delay the alarm about it.
        self._workers = [
            Worker(alarms, None, "link to the server", self._keep_in_touch),
            Worker(alarms, None, "watch on the copy", self._watch, pause=1),
            Worker(alarms, None, "clean-up", self._clean_up, pause=_HOUR),
        ]

    def start(self) -> None:
        for worker in self._workers:
            worker.start()

    def stop(self) -> None:
        self.link.interrupt()
        for worker in self._workers:
            worker.stop()
        self.link.close()

    def _keep_in_touch(self) -> None:
        try:
            self.link.step()
        except StoreError:
            raise
        except UserError as error:
            self._fault = str(error)
        else:
            self._fault, self._worked_at = None, time.monotonic()

    def _watch(self) -> None:
        is_late = time.monotonic() - self._worked_at > status.GRACE_SECONDS
        self._alarms.set(None, SERVER, (self._fault or "The server does not answer.") if is_late else None)
        for door in self._doors():
            fault = lease.fault(self._site, door)
            is_quiet = not fault or (fault == lease.NOT_READY and not is_late)
            self._alarms.set(
                door, CUT_OFF, None if is_quiet else f"only the exit button works, because {fault}"
            )
        is_off = abs(error := self.link.clock_error) > TOLERANCE.total_seconds()
        message = (
            f"the clock is {abs(error) / 60:.0f} minutes {'ahead of' if error > 0 else 'behind'} the server's"
        )
        self._alarms.set(None, "server's clock", message if is_off else None)
        self._watch_model()

    def _watch_model(self) -> None:
        """Templates are stored by version, so another model finds none, and recognizes nobody."""
        if not (gallery := self._loader.loaded) or not self.link.is_ready or gallery.model_changed():
            return
        if self._recognition != (wanted := self._site.settings.recognition):
            self._recognition, gallery.edition.stamp = wanted, None
        own, servers = (
            gallery.edition.model.template_version,
            self._site.terms and self._site.terms.template_version,
        )
        message = f"no face is recognized, because this host's model is {own} and the server's is {servers}"
        self._alarms.set(None, MODEL, None if own == servers else message)

    def _picture(self, door_id: str, is_full: bool, prompt: str) -> tuple[bytes, dict[str, Any]] | None:
        """A picture that cannot be made must not cost the connection."""
        with self._alarms.guard(door_id, "live view"):
            if door := self._doors().get(door_id):
                return door_pictures.picture_of(door, is_full, prompt)
        return None

    def _clean_up(self) -> None:
        retention.expire_pictures(self._site)
        archive.remove_scratch(self._site)
        joining.delete_backups(self._site, older_than=_HOUR)
