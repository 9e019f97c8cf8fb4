"""What the panel's requests share, and the bounds that keep them from starving the doors or each other."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import TypeVar, TypeVarTuple, cast

from flask import current_app
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug.exceptions import TooManyRequests
from werkzeug.local import LocalProxy

from accessctl.panel.hourly import LastDay
from accessctl.service.service import Service
from accessctl.service.worker import give_way
from accessctl.site.log import Event
from accessctl.site.site import Site
from accessctl.site.staff import admins, tokens

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Slow(StrEnum):
    """The kinds of request that keep a thread for long."""

    VIEW = "live views"
    STREAM = "event streams"
    EXPORT = "exports"
    PHOTO = "uploads"
    ROSTER = "roster imports"
    PASSWORD = "sign-ins"
    PIN = "PINs"
    SETUP = "tests and changes of doors"
    ALERT = "test alerts"
    REPORT = "reports"
    APPROVAL = "approvals"
    SELFIE = "selfies"


MAX_AT_ONCE = {
    Slow.VIEW: 12,
    Slow.STREAM: 8,
    Slow.EXPORT: 2,
    Slow.PHOTO: 8,
    Slow.ROSTER: 2,
    Slow.PASSWORD: 4,
    Slow.PIN: 4,
    Slow.SETUP: 4,
    Slow.ALERT: 2,
    Slow.REPORT: 4,
    Slow.APPROVAL: 2,
    Slow.SELFIE: 4,
}
MAX_REQUESTS = sum(MAX_AT_ONCE.values()) + 8
"""How many the app works on at once. Eight turns are always free for pages."""

_PICTURE_SECONDS = 1 / 20


class Panel:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.setup_token = (
            None if service.site.is_host or admins.is_set_up(service.site) else tokens.new_code(4)
        )
        self.stopping = threading.Event()
        self.slots = {kind: threading.Semaphore(most) for kind, most in MAX_AT_ONCE.items()}
        self.last_day = LastDay()
        self.event_counts: Counter[tuple[str, str, str]] = Counter()
        """Since the service started, by door, kind and outcome."""
        service.listeners.append(self._count_event)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._worker = ThreadPoolExecutor(1, "panel work", initializer=give_way)
        self._picture_turn = threading.Lock()
        self._next_picture_at = 0.0

    def in_turn(self, work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Run heavy work on the panel's one worker thread, and wait for the result.

        The panel therefore never takes more than one core, or more than one copy of the face networks.
        """
        return self._worker.submit(work, *arguments).result()

    def await_next_picture(self) -> None:
        """Live views take turns, so more viewers get fewer pictures each and cost the doors no more."""
        with self._picture_turn:
            now = time.monotonic()
            due = max(now, self._next_picture_at)
            self._next_picture_at = due + _PICTURE_SECONDS
        time.sleep(due - now)

    def count(self, rate: str, *key: str, message: str) -> None:
        """Count one more against a rate such as "5 per minute", and refuse it if it is one too many."""
        if not self._limiter.hit(limit := parse(rate), *key):
            raise TooManyRequests(message, retry_after=limit.get_expiry())

    def forgive(self, rate: str, *key: str) -> None:
        """Forget what `count` has counted under this rate and key."""
        self._limiter.clear(parse(rate), *key)

    def close(self) -> None:
        self.service.listeners.remove(self._count_event)
        self._worker.shutdown(cancel_futures=True)

    def _count_event(self, event: Event) -> None:
        self.event_counts[event.door or "", event.kind, event.outcome] += 1


panel = cast(Panel, LocalProxy(lambda: current_app.extensions["panel"]))
service = cast(Service, LocalProxy(lambda: panel.service))
site = cast(Site, LocalProxy(lambda: panel.service.site))
"""These three work only during a request. Give another thread or a stream the real ``service.site``."""
