"""Fetches the published networks in the background, while the doors work with the model that they have."""

import logging
import time
from dataclasses import dataclass, replace

from accessctl.errors import UserError
from accessctl.published import NETWORKS, PublishedNetwork
from accessctl.site.models import networks
from accessctl.site.site import Site

FIRST_RETRY_SECONDS = 30.0
MAX_RETRY_SECONDS = 3600.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Fetching:
    running: bool = False
    done: int = 0
    total: int = 0
    """In kilobytes, as is ``done``."""
    error: str | None = None
    """Why the last try failed, and what to do."""


class Fetcher:
    """Contacts nobody until it is asked to, so a service is offline unless its caller says otherwise."""

    def __init__(self, site: Site, published: networks.Networks = NETWORKS) -> None:
        self._site, self.published = site, published
        self.state = Fetching()
        self._awaited: set[PublishedNetwork] = set()
        """Tried until each has arrived once. One that is removed after that is not brought back."""
        self._retry_at, self._pause = 0.0, FIRST_RETRY_SECONDS
        self._survey: tuple[object, list[PublishedNetwork]] = (None, [])

    def missing(self) -> list[PublishedNetwork]:
        """Cheap enough to ask often: the files are read again only when one of them has changed."""
        paths = (self._site.network_folder / network.file for network in self.published)
        stamp = {path: path.exists() and path.stat().st_ctime_ns for path in paths}
        if stamp != self._survey[0]:
            self._survey = (stamp, networks.missing(self._site, self.published))
        return self._survey[1]

    @property
    def will_retry(self) -> bool:
        return bool(self._awaited)

    def fetch_automatically(self) -> None:
        """Keep trying for what is missing now, unless the configuration forbids it.

        A door host gets its networks from its server.
        """
        if self._site.settings.networks.download == "automatic" and not self._site.is_host:
            self._awaited = set(self.missing())

    def request(self) -> None:
        """Try once for everything that is missing, without waiting for the next retry."""
        if not self.state.running:
            self.state = Fetching(running=True)

    def step(self) -> None:
        missing = self.missing()
        if self._awaited:
            self._awaited = self._awaited.intersection(missing)
        if self.state.running:
            self._fetch(missing)
        elif self._awaited and time.monotonic() >= self._retry_at:
            self._fetch([network for network in missing if network in self._awaited])
        elif self.state.error and not missing:
            self.state = Fetching()

    def _fetch(self, wanted: networks.Networks) -> None:
        def progress(done: int, total: int) -> None:
            self.state = replace(self.state, done=done, total=total)

        last_error, error = self.state.error, None
        self.state = Fetching(running=True)
        try:
            networks.fetch(self._site, None, progress, wanted)
        except UserError as failure:
            error = str(failure)
        except OSError as failure:
            error = f"The networks cannot be saved in {self._site.network_folder}: {failure.strerror}."
        finally:
            self._retry_at = time.monotonic() + self._pause
            self._pause = min(2 * self._pause, MAX_RETRY_SECONDS)
            self.state = Fetching(error=error)
        if fetched := [network for network in wanted if network not in self.missing()]:
            self._awaited = self._awaited.difference(fetched)
            logger.info("Fetched %s.", networks.names(fetched))
        # Not an alarm: a site without the internet is in order, and would never be rid of it.
        if error and error != last_error:
            logger.warning("%s", error)
