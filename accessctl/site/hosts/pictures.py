"""Live pictures from a host's doors. A host sends them only while somebody keeps asking."""

from dataclasses import dataclass
from typing import Any

from accessctl.errors import NotFoundError
from accessctl.site.hosts import registry
from accessctl.site.hosts.status import json_object
from accessctl.site.site import Site
from accessctl.store.hosts import exchange

WATCH_SECONDS = 3.0
MAX_AGE = 2.0
MAX_PROMPT_LENGTH = 100


@dataclass(frozen=True, slots=True)
class Picture:
    """A stolen host can send anything as ``jpeg`` and ``scene``."""

    jpeg: bytes
    scene: dict[str, Any]
    number: int
    """Another for each picture."""
    age: float
    """In seconds since it reached the server."""


def latest(site: Site, door: str, full: bool = False, prompt: str = "") -> Picture | None:
    """None until the first has come, and when they stop coming. ``full`` and ``prompt`` are for enrolling."""
    prompt = prompt[:MAX_PROMPT_LENGTH]
    with site.db.read() as connection:
        seconds_left = exchange.watch_seconds_left(connection, door, full, prompt)
        stored = exchange.picture(connection, door, full)
    if seconds_left < WATCH_SECONDS * 2 / 3:
        if not (host := registry.door_hosts(site).get(door)):
            raise NotFoundError("No host has that door.")
        with site.db.write() as connection:
            exchange.watch(connection, host.id, door, full, prompt, WATCH_SECONDS)
    if stored is None or abs(stored.age) > MAX_AGE:
        return None
    return Picture(stored.jpeg, json_object(stored.scene), stored.number, stored.age)
