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

from accessctl.config.integrations import WebhookSettings
from accessctl.errors import UserError

MAX_WAITING = 1000
"""Past this, the oldest messages are dropped. The log still has them."""

_PATIENCE_SECONDS = 5
_SLOWEST_RETRY = 60


def signature(secret: str, timestamp: int, body: bytes) -> str:
    return hmac.new(secret.encode(), f"{timestamp}.".encode() + body, hashlib.sha256).hexdigest()


class Webhook:
    def __init__(self, settings: WebhookSettings) -> None:
        self._settings = settings
        self._client = httpx.Client(timeout=_PATIENCE_SECONDS, trust_env=False)
        self._waiting: queue.Queue[bytes] = queue.Queue()
        self._undelivered: bytes | None = None
        self._retry_at = 0.0
        self._retry_seconds = 0.5
        self._fault = ""

    def send(self, kind: str, data: Mapping[str, Any]) -> None:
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
            self._fault = self._post(self._undelivered)
            if self._fault:
                self._retry_at = time.monotonic() + self._retry_seconds
                self._retry_seconds = min(2 * self._retry_seconds, _SLOWEST_RETRY)
                raise UserError(self._fault)
            self._undelivered, self._retry_seconds = None, 0.5

    def _post(self, body: bytes) -> str:
        now = int(time.time())
        headers = {
            "Content-Type": "application/json",
            "Accessctl-Timestamp": str(now),
            "Accessctl-Signature": signature(self._settings.secret.get_secret_value(), now, body),
        }
        try:
            url = self._settings.url.get_secret_value()
            with self._client.stream("POST", url, content=body, headers=headers) as response:
                # A receiver that dislikes this one message must not hold up the rest.
                taken = response.is_success or response.status_code in (400, 413, 422)
                return "" if taken else f"the receiver answered HTTP {response.status_code}"
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return f"the receiver cannot be reached ({type(error).__name__})"
