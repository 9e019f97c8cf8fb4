"""What the service does for door hosts: it takes in their events, gives them the terms, and watches them."""

import math
import time
from collections.abc import Callable

from accessctl.config.terms import Terms
from accessctl.errors import StoreError
from accessctl.service.alarms import Alarms
from accessctl.service.gallery_loader import GalleryLoader
from accessctl.service.worker import Worker
from accessctl.site.doors import times
from accessctl.site.hosts import intake, registry, status, terms
from accessctl.site.hosts.status import HostStatus
from accessctl.site.site import Site
from accessctl.store.events import Event

_INTAKE_SECONDS = 0.1


class ServerWork:
    """Idle until the site has a host, whichever process adds it."""

    def __init__(
        self, site: Site, alarms: Alarms, loader: GalleryLoader, publish: Callable[[Event], None]
    ) -> None:
        self._site, self._alarms, self._loader, self._publish = site, alarms, loader, publish
        self._serving_since: float | None = None
        self._unreachable_at = -math.inf
        """When the database last failed. No host could be heard then, so each gets its grace afresh."""
        self._silent: set[str] = set()
        self._published: Terms | None = None
        self._alarmed: set[str] = set()
        self._stuck_since: dict[tuple[str, int], float] = {}
        """By the id of each host that is behind, and the revision that it has."""
        self._workers = [
            Worker(alarms, None, "serving hosts", self._look_after, pause=1),
            Worker(alarms, None, "hosts' events", self._take_in, pause=_INTAKE_SECONDS),
        ]

    def start(self) -> None:
        for worker in self._workers:
            worker.start()

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    def _take_in(self) -> None:
        give_up = time.monotonic() + 1
        while self._serving_since is not None and time.monotonic() < give_up:
            for event in intake.take_in(self._site):
                self._publish(event)
            # Under a steady stream there is nearly always one more, and fewer, larger transactions cost less.
            if not intake.is_backed_up(self._site):
                return

    def _look_after(self) -> None:
        try:
            self._serve()
        except StoreError:
            self._unreachable_at = time.monotonic()
            raise

    def _serve(self) -> None:
        if not registry.all_hosts(self._site):
            return
        if self._serving_since is None or not registry.is_prepared(self._site):
            registry.prepare(self._site)
            self._serving_since = time.monotonic()
        registry.tidy(self._site)
        statuses = status.of_hosts(self._site)
        status.remember_contacts(self._site, statuses)
        self._raise_alarms(statuses, time.monotonic() - max(self._serving_since, self._unreachable_at))
        self._publish_terms()

    def _publish_terms(self) -> None:
        """Only when they change here, so that two services on one database do not undo each other's."""
        if (gallery := self._loader.loaded) and not gallery.model_changed():
            version = gallery.edition.model.template_version
            if terms.of_site(self._site, version) != self._published or not terms.are_published(self._site):
                self._published = terms.publish(self._site, version)

    def _raise_alarms(self, statuses: list[HostStatus], serving_for: float) -> None:
        members = [one for one in statuses if not one.host.removed_at]
        behind = [(one.host.id, one.revision) for one in members if one.is_connected and not one.is_current]
        self._stuck_since = {key: self._stuck_since.get(key, time.monotonic()) for key in behind}
        self._silent = {one.host.id for one in members if self._is_silent(one, serving_for)}
        faults = {f"host {one.host.name}": self._fault_of(one) for one in members}
        for name in self._alarmed | faults.keys():
            self._alarms.set(None, name, faults.get(name))
        self._alarmed = set(faults)

    def _is_silent(self, one: HostStatus, serving_for: float) -> bool:
        silence = math.inf if one.silent_seconds is None else one.silent_seconds
        return (silence if one.host.id in self._silent else min(silence, serving_for)) > status.GRACE_SECONDS

    def _fault_of(self, one: HostStatus) -> str | None:
        """A host that has never joined is not at fault."""
        name = one.host.name
        if one.fault:
            return f"the host {name} gets no changes: {one.fault}"
        if one.last_contact is None:
            return None
        if one.host.id in self._silent:
            since = times.in_words(one.last_contact, self._site.zone)
            return f"the host {name} has not been heard since {since}, so changes do not reach its doors"
        stuck_for = time.monotonic() - self._stuck_since.get((one.host.id, one.revision), math.inf)
        if stuck_for > status.GRACE_SECONDS:
            return f"the host {name} answers, but stores no changes. Run `accessctl doctor` there"
        return None
