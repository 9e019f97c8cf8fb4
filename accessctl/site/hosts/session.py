"""What a host does for as long as one connection to its server lasts."""

import json
import math
import re
import time
from collections.abc import Callable, Sequence
from typing import Any

from accessctl.hardware import timekeeping
from accessctl.site.hosts import lease, orders
from accessctl.site.hosts.copying import Copier
from accessctl.site.hosts.sending import Sender
from accessctl.site.site import Site
from accessctl.store.hosts.client import EVERY_HOST, Client

TURN_SECONDS = 0.25
REPORT_SECONDS = 2.0

_PICTURE_SECONDS = 0.2
_TIDY_SECONDS = 3600
_FRAME_RATES = re.compile(r'"frames_a_second": [\d.]+')

Health = Callable[[], dict[str, Any]]
Picture = Callable[[str, bool, str], tuple[bytes, dict[str, Any]] | None]
"""Given a door, whether it is for an enrollment, and what its kiosk is to say."""


class Session:
    """Begins by copying the records. After any error it is of no more use."""

    def __init__(self, site: Site, client: Client, health: Health, picture: Picture) -> None:
        self._site, self.client, self._health, self._picture = site, client, health, picture
        self.copier, self.sender = Copier(site, client), Sender(site, client)
        self.had_lease = lease.fault(site) not in (lease.NOT_READY, lease.WAS_REMOVED)
        self.clock_error = 0.0
        self._reported_at = self._shown_at = self._tidied_at = -math.inf
        self._reported: object = None
        self._watches: Sequence[tuple[str, bool, str]] = ()
        self._is_fetching = True
        self._copy_records()

    @property
    def is_whole(self) -> bool:
        return self.copier.has_model and not self.copier.wanted_templates

    def turn(self) -> None:
        pause = self._shown_at + _PICTURE_SECONDS - time.monotonic() if self._watches else TURN_SECONDS
        news = self.client.wait(0 if self._is_fetching else max(pause, 0))
        if EVERY_HOST in news:
            self._copy_records()
            if news == {EVERY_HOST} and time.monotonic() - self._reported_at < REPORT_SECONDS:
                return  # The other hosts are copying the same change, and the server serves them first.
        self._report(is_asked=bool(news - {EVERY_HOST}))
        self.sender.send(self.copier.erasures)
        self._show_pictures()
        self._is_fetching = self.copier.fetch_some()
        if time.monotonic() - self._tidied_at > _TIDY_SECONDS and not self.sender.delete_old():
            self._tidied_at = time.monotonic()

    def _copy_records(self) -> None:
        asked_at = timekeeping.uptime()
        self.copier.copy_records()
        self.current_at = asked_at

    def _report(self, is_asked: bool) -> None:
        """When something has changed, and otherwise often enough to show that the host is there."""
        health, silence = self._health(), time.monotonic() - self._reported_at
        state = self.copier.place, self.is_whole, _FRAME_RATES.sub("", json.dumps(health))
        period = (
            TURN_SECONDS if self.sender.is_held_up else min(REPORT_SECONDS, lease.limit_of(self._site) / 4)
        )
        if not is_asked and state == self._reported and silence < period:
            return
        counts = {"unsent": self.sender.count_unsent(), "wanted_templates": self.copier.wanted_templates}
        asked_at = timekeeping.uptime()
        answer = self.client.report(self.copier.place, {"health": health, **counts})
        self._reported, self._reported_at, self._watches = state, time.monotonic(), answer["watches"]
        self.clock_error = time.time() - answer["time"]
        if answer["is_current"]:
            self.current_at = asked_at
        else:
            # Before the orders, so that none overtakes a lockdown.
            self._copy_records()
        if answer["orders"]:
            orders.hand_over(self._site, answer["orders"], asked_at)
        self.sender.follow(answer)

    def _show_pictures(self) -> None:
        if self._watches and time.monotonic() - self._shown_at >= _PICTURE_SECONDS:
            self._shown_at = time.monotonic()
            self._watches = [watch for watch in self._watches if self._show(*watch)]

    def _show(self, door: str, is_full: bool, prompt: str) -> bool:
        """False once nobody watches."""
        picture = self._picture(door, is_full, prompt)
        return picture is None or self.client.show(door, is_full, *picture)
