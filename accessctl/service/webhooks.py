"""Posts signed JSON to a receiver, from a queue, so that a dead receiver delays nothing."""

import hashlib
import hmac
import json
import queue
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx

from accessctl.config.integrations import HEALTH, WebhookSettings
from accessctl.errors import UserError
from accessctl.hardware.deadlines import Caller, DeadlineError, http_deadlines
from accessctl.site import log
from accessctl.site.alerts.kinds import is_wanted
from accessctl.site.log import Event, Kind

MAX_WAITING = 1000
"""Past this, the oldest messages are dropped. The log still has them."""

DELIVERY_TIMEOUT = 5
_MAX_RETRY_SECONDS = 60


def signature(secret: str, timestamp: int, body: bytes) -> str:
    return hmac.new(secret.encode(), f"{timestamp}.".encode() + body, hashlib.sha256).hexdigest()


class Webhook:
    """One receiver, and the messages that wait for it."""

    def __init__(self, settings: WebhookSettings) -> None:
        self._settings = settings
        limits = httpx.Limits(max_keepalive_connections=0)
        self._client = httpx.Client(timeout=DELIVERY_TIMEOUT, trust_env=False, limits=limits)
        self._caller = Caller()
        self._waiting: queue.Queue[bytes] = queue.Queue()
        self._undelivered: bytes | None = None
        self._retry_at = 0.0
        self._retry_seconds = 0.5
        self._fault = ""

    def tell(self, event: Event) -> None:
        if is_wanted(event, self._settings.kinds, self._settings.doors):
            self._send("alarm" if event.kind is Kind.ALARM else "event", log.as_row(event))

    def report_health(self, health: Mapping[str, Any]) -> None:
        if HEALTH in self._settings.kinds:
            self._send("health", health)

    def _send(self, kind: str, data: Mapping[str, Any]) -> None:
        self._waiting.put(json.dumps({"type": kind, "data": data}, default=str).encode())
        if self._waiting.qsize() > MAX_WAITING:
            with suppress(queue.Empty):
                self._waiting.get_nowait()

    def step(self) -> None:
        """Deliver the oldest message. Raises for as long as the receiver is failing."""
        if time.monotonic() < self._retry_at:
            raise UserError(self._fault)
        with suppress(queue.Empty):
            self._undelivered = self._undelivered or self._waiting.get(timeout=0.5)
            self._fault = self._deliver(self._undelivered)
            if self._fault:
                self._retry_at = time.monotonic() + self._retry_seconds
                self._retry_seconds = min(2 * self._retry_seconds, _MAX_RETRY_SECONDS)
                raise UserError(self._fault)
            self._undelivered, self._retry_seconds = None, 0.5

    def _deliver(self, body: bytes) -> str:
        """Why the receiver did not take the message, or nothing if it did."""
        deadline = time.monotonic() + DELIVERY_TIMEOUT
        try:
            status = self._caller.call(lambda: self._post(body, deadline), deadline)
        except (DeadlineError, httpx.TimeoutException):
            return f"the receiver did not answer within {DELIVERY_TIMEOUT} seconds"
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return f"the receiver cannot be reached ({type(error).__name__})"
        # These three statuses reject this one message. Retrying it would hold up all the later ones.
        taken = httpx.codes.is_success(status) or status in (400, 413, 422)
        return "" if taken else f"the receiver answered HTTP {status}"

    def _post(self, body: bytes, deadline: float) -> int:
        now = int(time.time())
        headers = {
            "Content-Type": "application/json",
            "Accessctl-Timestamp": str(now),
            "Accessctl-Signature": signature(self._settings.secret.get_secret_value(), now, body),
        }
        url = self._settings.url.get_secret_value()
        with (
            http_deadlines(deadline, DELIVERY_TIMEOUT) as extensions,
            self._client.stream(
                "POST", url, content=body, headers=headers, extensions=extensions
            ) as response,
        ):
            return response.status_code
