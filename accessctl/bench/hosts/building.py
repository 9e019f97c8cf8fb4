"""What each measurement stands on: PostgreSQL, a server's site with its people, and hosts that join it."""

import multiprocessing
import os
import runpy
import socket
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

from accessctl.actor import COMMAND_LINE
from accessctl.bench.hosts.cluster import Cluster
from accessctl.bench.hosts.proxy import Proxy
from accessctl.errors import UserError
from accessctl.site.hosts import joining, registry
from accessctl.site.models import networks
from accessctl.site.people import rules
from accessctl.site.site import Site
from accessctl.store import roster
from accessctl.store.schema import new_id

Value = TypeVar("Value")

OFFLINE = 'networks.download = "never"\n'

PROCESSES = multiprocessing.get_context("forkserver")
"""A hundred hosts, and a hundred restarts, import the packages only once."""
PROCESSES.set_forkserver_preload(
    ["accessctl.service.service", "accessctl.panel.server", "accessctl.cli.app", "accessctl.site.hosts.link"]
)

_TIMEOUT = 300


@dataclass(frozen=True, slots=True)
class Size:
    hosts: int = 100
    people: int = 10_000
    events_a_second: float = 200
    seconds: float = 40
    """Of load."""
    changes: int = 20
    visits: int = 30
    """For each state of the server."""
    faults: int = 100
    seed: int = 0
    networks: Path | None = None
    """A folder with the published networks. Without it, the built-in model recognizes."""


@dataclass(frozen=True, slots=True)
class Result:
    measure: str
    value: float
    unit: str
    samples: int | None = None
    must_be_zero: bool = False
    """It counts something that was lost, which no slow machine excuses."""


class Building:
    """Everything that is started here ends with ``stack``."""

    def __init__(self, stack: ExitStack, size: Size) -> None:
        self.stack, self.size = stack, size
        self.folder = Path(stack.enter_context(TemporaryDirectory(prefix="accessctl-hosts-")))
        self.cluster = stack.enter_context(
            Cluster(tls=True, fsync="on", shared_buffers="128MB", max_connections=size.hosts + 100)
        )
        self.database_url = self.cluster.new_database()
        with socket.create_server(("127.0.0.1", 0)) as unused:
            self.panel_port: int = unused.getsockname()[1]
        self.site = self.new_site(
            "server", f'database = "{self.database_url}"\npanel.port = {self.panel_port}\n[doors]\n'
        )
        self.give_networks(self.site)

    def new_site(self, name: str, config: str) -> Site:
        site = self.stack.enter_context(closing(Site(self.folder / name)))
        site.config_file.write_text(f'time_zone = "UTC"\n{OFFLINE}{config}')
        return site

    def give_networks(self, site: Site) -> None:
        if self.size.networks:
            networks.fetch(site, self.size.networks)

    def add_people(self, count: int) -> list[str]:
        """Members, who may use every door at all hours. They have no faces."""
        groups = frozenset(group.id for group in rules.groups(self.site))
        records = [roster.Record(new_id(), f"Person {number}", groups) for number in range(count)]
        with self.site.db.write() as connection:
            roster.add_all(connection, records)
        return [record.id for record in records]

    def add_host(self, door: str, proxy: Proxy | None = None) -> str:
        """One with a single door, which every member may use. Gives its join code."""
        settings = self.site.settings
        address = f"127.0.0.1:{(proxy or self.cluster).port}"
        self.site.adopt(
            settings.model_copy(update={"hosts": settings.hosts.model_copy(update={"address": address})})
        )
        code = registry.add(self.site, COMMAND_LINE, f"host-{door}", [door])
        rules.share_rules(self.site, COMMAND_LINE, door, True)
        return code

    def joined_host(self, door: str, config: str, proxy: Proxy | None = None) -> Site:
        site = self.new_site(door, f"[doors.{door}]\n{config}")
        joining.join(site, self.add_host(door, proxy))
        return site

    def new_proxy(self) -> Proxy:
        return self.stack.enter_context(Proxy(self.cluster.port))

    def start(self, target: Callable[..., object], *arguments: object) -> BaseProcess:
        return self.keep(PROCESSES.Process(target=target, args=arguments, daemon=True))

    def keep(self, process: BaseProcess) -> BaseProcess:
        process.start()
        self.stack.callback(kill, process)
        return process

    def start_server(self) -> BaseProcess:
        return self.start(_run_command, "--site", str(self.site.folder), "run")


@contextmanager
def building(size: Size) -> Iterator[Building]:
    with ExitStack() as stack:
        yield Building(stack, size)


def percentiles(measure: str, seconds: Sequence[float] | np.ndarray) -> Iterator[Result]:
    for name, share in (("median", 50), ("99th percentile", 99)):
        yield Result(f"{measure}: {name}", 1000 * float(np.percentile(seconds, share)), "ms", len(seconds))


def kill(process: BaseProcess) -> None:
    process.kill()
    process.join()


def wait_until(condition: Callable[[], Value], what: str, pause: float = 0.1) -> Value:
    if not (value := within(_TIMEOUT, condition, pause)):
        raise UserError(f"The benchmark gave up after waiting {_TIMEOUT} seconds for {what}.")
    return value


def within(seconds: float, condition: Callable[[], Value], pause: float = 0.1) -> Value:
    """Its first true value, or its last."""
    give_up = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < give_up:
        time.sleep(pause)
    return value


def _run_command(*arguments: str) -> None:
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.argv[1:] = arguments
    runpy.run_module("accessctl", run_name="__main__")
