"""Stands in for every door's relay, outside the hosts, so that no kill can hide an unlock from it."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Unlock:
    time: datetime
    monotonic: float


class Witness(ThreadingHTTPServer):
    """An HTTP relay for any number of doors, for the length of a ``with`` block."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Order)
        self.unlocks = defaultdict[str, list[Unlock]](list)
        """By door."""

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *details: object) -> None:
        """A host that is killed hangs up."""

    def lock_of(self, door: str) -> str:
        """The lines of config.toml that wire a door to it."""
        url = f"http://127.0.0.1:{self.server_port}/{door}"
        return (
            f'unlock_seconds = 0.1\nlock = {{ kind = "http", unlock_url = "{url}", relocks_itself = true }}\n'
        )


class _Order(BaseHTTPRequestHandler):
    server: Witness

    def do_POST(self) -> None:
        self.server.unlocks[self.path[1:]].append(Unlock(datetime.now(UTC), time.monotonic()))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *details: Any) -> None:
        pass
