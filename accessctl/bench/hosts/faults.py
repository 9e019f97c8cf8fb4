"""Cuts networks and kills hosts and the server at random, and then looks for anything that was lost."""

import os
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from accessctl.actor import COMMAND_LINE
from accessctl.bench.hosts.building import Building, Result, Size, building, kill, wait_until, within
from accessctl.bench.hosts.light_host import request_of
from accessctl.bench.hosts.witness import Unlock, Witness
from accessctl.errors import StoreError
from accessctl.policy.records import Mode
from accessctl.service.service import Service
from accessctl.site import log
from accessctl.site.doors import modes
from accessctl.site.hosts import lease
from accessctl.site.log import EVERYTHING, Event
from accessctl.site.people import erasure, people
from accessctl.site.site import Site

_HOSTS = 3
_PEOPLE_A_FAULT = 10
_VISITORS = 20
_SETTLE_TIMEOUT = 120
_RECEIPTS = "receipts"


def measure(size: Size) -> Iterator[Result]:
    chance = random.Random(size.seed)
    with building(size) as built, Witness() as witness:
        members = built.add_people(_VISITORS + _PEOPLE_A_FAULT * size.faults)
        hosts = [_Host(built, f"door-{number}", witness, members[:_VISITORS]) for number in range(_HOSTS)]
        server = _Server(built)
        wait_until(lambda: not any(lease.fault(host.site) for host in hosts), "the hosts to copy the site")
        changer = _Changer(built, members[_VISITORS:], [host.door for host in hosts])
        kinds: dict[str, Callable[[_Host], tuple[Callable[[], None], Callable[[], None]]]] = {
            "Connections cut": lambda host: (host.proxy.cut, host.proxy.heal),
            "Networks gone silent": lambda host: (host.proxy.black_hole, host.proxy.heal),
            "Hosts killed": lambda host: (host.kill, host.start),
            "Kills of the server's service": lambda _: (server.kill, server.start),
            "Kills of PostgreSQL": lambda _: (built.cluster.kill, built.cluster.start),
        }
        drawn = [list(kinds)[number % len(kinds)] for number in range(size.faults)]
        chance.shuffle(drawn)
        for kind in drawn:
            fail, mend = kinds[kind](chance.choice(hosts))
            time.sleep(chance.uniform(0, 2.5))
            fail()
            time.sleep(chance.uniform(0, 1.2))
            mend()
            server.revive()
        changer.stop()
        for host in hosts:
            host.receipts.with_suffix(".stop").touch()
        yield from (Result(kind, drawn.count(kind), "faults") for kind in kinds)
        time.sleep(3)
        server.revive()
        within(_SETTLE_TIMEOUT, lambda: not any(result.value for result in _audit(built, hosts, witness)), 2)
        yield Result("Changes made meanwhile", changer.count, "changes")
        yield from _audit(built, hosts, witness)


class _Server:
    def __init__(self, built: Building) -> None:
        self._built, self._process = built, built.start_server()

    def kill(self) -> None:
        kill(self._process)

    def start(self) -> None:
        self._process = self._built.start_server()

    def revive(self) -> None:
        """As systemd does, if it ended because PostgreSQL was away as it started."""
        if not self._process.is_alive():
            self.start()


class _Host:
    """The whole service, whose door is told of a recognized member a few times a second."""

    def __init__(self, built: Building, door: str, witness: Witness, visitors: list[str]) -> None:
        self._built, self.door, self._visitors, self.proxy = built, door, visitors, built.new_proxy()
        self.site = built.joined_host(door, f'entry = "pin"\n{witness.lock_of(door)}', self.proxy)
        self.receipts = self.site.folder / _RECEIPTS
        self.receipts.touch()
        self.start()

    def start(self) -> None:
        self._process = self._built.start(_run_host, self.site.folder, self._visitors)

    def kill(self) -> None:
        kill(self._process)


def _run_host(folder: Path, visitors: list[str]) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    with Service(Site(folder), load_timeout=0) as service, (folder / _RECEIPTS).open("ab", 0) as receipts:
        (door,) = service.doors.values()
        while not (folder / _RECEIPTS).with_suffix(".stop").exists():
            result = door.controller.submit(request_of(door.id, random.choice(visitors)))
            receipts.write(f"{result.event.id}\n".encode())
            result.wait()
            time.sleep(random.uniform(0, 0.4))
        threading.Event().wait()


class _Changer:
    """Changes each person only once, so that no later change can make up for one that was missed."""

    def __init__(self, built: Building, person_ids: Sequence[str], doors: Sequence[str]) -> None:
        self.count, self._stopping = 0, threading.Event()
        self._thread = threading.Thread(target=self._run, args=(built, person_ids, doors), daemon=True)
        self._thread.start()
        built.stack.callback(self.stop)

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self, built: Building, person_ids: Sequence[str], doors: Sequence[str]) -> None:
        chance = random.Random(built.size.seed)
        with closing(Site(built.site.folder)) as site:
            for person_id in person_ids:
                if self._stopping.wait(chance.uniform(0, 0.6)):
                    return
                with suppress(StoreError):
                    if (draw := chance.random()) < 0.6:
                        people.change(site, COMMAND_LINE, person_id, suspended=True)
                    elif draw < 0.8:
                        erasure.erase(site, COMMAND_LINE, person_id)
                    else:
                        mode = Mode.LOCKDOWN if draw < 0.84 else Mode.NORMAL
                        modes.set_mode(site, COMMAND_LINE, chance.choice(doors), mode)
                    self.count += 1


def _audit(built: Building, hosts: Sequence[_Host], witness: Witness) -> list[Result]:
    logged = list(log.everything(built.site, EVERYTHING))
    outcomes, copies = {event.id: event.outcome for event in logged}, Counter(event.id for event in logged)
    own = [event for host in hosts for event in log.everything(host.site, EVERYTHING)]
    made = {event.id for event in own}.union(*(host.receipts.read_text().split() for host in hosts))
    unlocks = {host.door: list(witness.unlocks[host.door]) for host in hosts}
    wanted = [_records(built.site, host.door) for host in hosts]
    counts = {
        "Unlocks that are not in the server's log": (
            sum(
                unlogged(seen, [event for event in logged if event.door == door])
                for door, seen in unlocks.items()
            ),
            sum(map(len, unlocks.values())),
        ),
        "Events lost": (len(made - outcomes.keys()), len(made)),
        "Events doubled": (copies.total() - len(copies), len(made)),
        "Events with another outcome on the server": (
            sum(outcomes.get(event.id, event.outcome) != event.outcome for event in own),
            len(own),
        ),
        "Records that differ on a host": (
            sum(
                len(right ^ _records(host.site, host.door)) for host, right in zip(hosts, wanted, strict=True)
            ),
            sum(map(len, wanted)),
        ),
    }
    return [Result(name, count, "", among, must_be_zero=True) for name, (count, among) in counts.items()]


def unlogged(unlocks: Sequence[Unlock], events: Sequence[Event]) -> int:
    """Visits to one door come one at a time, so each unlock needs a grant logged since the one before it."""
    grants = sorted(event.time for event in events if event.allowed)
    missing = position = 0
    for unlock in unlocks:
        first = position
        while position < len(grants) and grants[position] <= unlock.time:
            position += 1
        missing += position == first
    return missing


def _records(site: Site, door: str) -> set[object]:
    state = modes.state_of(site, door)
    members = {(person.id, person.name, person.suspended) for person in people.everybody(site)}
    return {*members, (state.mode, state.mode_changes)}
