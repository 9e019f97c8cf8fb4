"""Many hosts at once: how soon a change reaches them all, and what their events cost the panel."""

import os
import re
import signal
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import httpx
import numpy as np

from accessctl.actor import COMMAND_LINE, Role
from accessctl.bench.hosts import light_host
from accessctl.bench.hosts.building import (
    PROCESSES,
    Building,
    Result,
    Size,
    building,
    percentiles,
    wait_until,
    within,
)
from accessctl.bench.hosts.cluster import name_in
from accessctl.bench.hosts.light_host import Notes
from accessctl.errors import UserError
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.site import log
from accessctl.site.doors import modes
from accessctl.site.people import people
from accessctl.site.staff import admins, tokens

_EARLIER_EVENTS_A_DOOR = 1000
_CHANGE_SECONDS = 1.0
_COPYING_AT_ONCE = 4
_DRAIN_TIMEOUT = 120
_PASSWORD = "only for this benchmark"


def measure(size: Size) -> Iterator[Result]:
    with building(size) as built:
        watched, *members = built.add_people(size.people)
        codes = {f"door-{number}": built.add_host(f"door-{number}") for number in range(size.hosts)}
        _fill_log(built)
        server = built.start_server()
        pipes = _start_hosts(built, codes, members, watched)
        yield from _time_changes(built, pipes, watched, "with idle doors", 0)

        first = log.newest_number(built.site)
        yield from _time_changes(built, pipes, watched, "under load", size.events_a_second)
        with httpx.Client(
            base_url=f"http://127.0.0.1:{built.panel_port}", trust_env=False, timeout=60
        ) as client:
            _sign_in(built, client)
            pids = {"the server's service": [server.pid or 0], "PostgreSQL": built.cluster.pids()}
            before = sum(len(one.event_ids) for one in _set_rate(pipes, size.events_a_second))
            start, used = time.monotonic(), {name: _processor_seconds(own) for name, own in pids.items()}
            yield from _time_pages(client, size.seconds, watched)
            notes, seconds = _set_rate(pipes, 0), time.monotonic() - start
        made = [event_id for one in notes for event_id in one.event_ids]
        yield Result("Events made, a second", (len(made) - before) / seconds, "events", len(made) - before)
        for name, own in pids.items():
            yield Result(f"Used by {name}", (_processor_seconds(own) - used[name]) / seconds, "cores")
        yield from _count_events(built, first, made)


def _fill_log(built: Building) -> None:
    """With a busy day at each door, which the dashboard counts."""
    count = _EARLIER_EVENTS_A_DOOR * built.size.hosts
    built.cluster.sql(
        "INSERT INTO events (id, time, door, kind, outcome, reason, recognized, decided_by, cover, opened) "
        f"SELECT md5(n::text), timezone('UTC', now()) - interval '1 day' * (1 - n::float / {count}), "
        f"'door-' || n % {built.size.hosts}, 'visit', CASE WHEN n % 7 = 0 THEN 'refused' ELSE 'granted' END, "
        f"'recognized', true, '', '', false FROM generate_series(1, {count}) n",
        database := name_in(built.database_url),
    )
    built.cluster.sql("VACUUM ANALYZE", database)


def _start_hosts(
    built: Building, codes: dict[str, str], members: list[str], watched: str
) -> list[Connection]:
    """A few at a time, as each copies everybody. Those that are ready are paused, to make room."""
    pipes, pids = list[Connection](), list[int]()

    def pause(number: int) -> None:
        wait_until(pipes[number].poll, "a host to copy the site", 0.02)
        os.kill(pids[number], signal.SIGSTOP)

    for door, code in codes.items():
        folder = built.new_site(door, f"[doors.{door}]\n").folder
        own, theirs = PROCESSES.Pipe()
        pids.append(built.start(light_host.run, folder, code, members, watched, theirs).pid or 0)
        theirs.close()
        pipes.append(own)
        if len(pipes) > _COPYING_AT_ONCE:
            pause(len(pipes) - _COPYING_AT_ONCE - 1)
    for pid in pids:
        os.kill(pid, signal.SIGCONT)
    _notes(pipes)
    time.sleep(3 * _CHANGE_SECONDS)
    return pipes


def _set_rate(pipes: Sequence[Connection], events_a_second: float) -> list[Notes]:
    for pipe in pipes:
        pipe.send(events_a_second / len(pipes))
    return _notes(pipes)


def _notes(pipes: Sequence[Connection]) -> list[Notes]:
    try:
        return [pipe.recv() for pipe in pipes]
    except EOFError:
        raise UserError("One of the benchmark's hosts has ended by itself.") from None


def _time_changes(
    built: Building, pipes: Sequence[Connection], watched: str, condition: str, rate: float
) -> Iterator[Result]:
    """From the call of the use case until the host's copy, which its door decides from, holds the change."""
    site = built.site
    cycle: list[tuple[str | None, Callable[[], object]]] = [
        (Refusal.SUSPENDED, partial(people.change, site, COMMAND_LINE, watched, suspended=True)),
        (Refusal.LOCKDOWN, partial(modes.set_mode, site, COMMAND_LINE, None, Mode.LOCKDOWN)),
        (Refusal.SUSPENDED, partial(modes.set_mode, site, COMMAND_LINE, None, Mode.NORMAL)),
        (None, partial(people.change, site, COMMAND_LINE, watched, suspended=False)),
    ]

    def delays_of(refusal: str | None, change: Callable[[], object]) -> list[float]:
        made_at = time.monotonic()
        change()
        time.sleep(_CHANGE_SECONDS)  # Asking any sooner would take time from the hosts that still await it.

        def once_all_obey() -> list[float]:
            notes = _set_rate(pipes, rate)
            have_all = all(one.changed_at > made_at and one.refusal == refusal for one in notes)
            return [one.changed_at - made_at for one in notes] if have_all else []

        delays = wait_until(once_all_obey, "a change to take effect on every host", _CHANGE_SECONDS)
        time.sleep(_CHANGE_SECONDS / 2)
        return delays

    _set_rate(pipes, rate)
    delays = np.array([delays_of(*change) for change in cycle * -(-built.size.changes // len(cycle))])
    yield from percentiles(f"A change, until in force on a host, {condition}", delays.ravel())
    yield from percentiles(f"A change, until in force on every host, {condition}", delays.max(axis=1))


def _sign_in(built: Building, client: httpx.Client) -> None:
    admins.add(built.site, COMMAND_LINE, "admin", Role.ADMIN, _PASSWORD)
    token = re.findall(r'name="csrf-token" content="([^"]+)"', client.get("/login").text)[0]
    client.post("/login", data={"name": "admin", "password": _PASSWORD, "csrf_token": token})
    client.headers["Authorization"] = f"Bearer {tokens.issue(built.site, COMMAND_LINE, 'bench', Role.ADMIN)}"


def _time_pages(client: httpx.Client, seconds: float, person_id: str) -> Iterator[Result]:
    """One admin, who opens five pages a second."""
    addresses = {
        **{
            path: path
            for path in ("/", "/doors/door-0/watch", "/hosts", "/people", "/log", "/log?door=door-0")
        },
        "/people/ID": f"/people/{person_id}",
        **{path: path for path in ("/rules", "/passes", "/api/v1/health", "/api/v1/events")},
    }
    times, end = defaultdict[str, list[float]](list), time.monotonic() + seconds
    while time.monotonic() < end:
        for name, address in addresses.items():
            times[name].append(client.get(address).raise_for_status().elapsed.total_seconds())
            time.sleep(max(0.2 - times[name][-1], 0))
    for name, own in times.items():
        yield Result(f"Page {name}: median", 1000 * float(np.median(own)), "ms", len(own))
    yield from percentiles("All pages", np.concatenate(list(times.values())))


def _count_events(built: Building, first: int, made: Sequence[str]) -> Iterator[Result]:
    start, logged, wanted = time.monotonic(), Counter[str](), set(made)

    def has_all() -> bool:
        nonlocal first
        while page := log.written_after(built.site, first):
            logged.update(event.id for event in page)
            first = page[-1].number
        return wanted <= logged.keys()

    def count() -> int:
        rows = built.cluster.sql(
            f"SELECT count(*) FROM events WHERE number > {first}", name_in(built.database_url)
        )
        return rows[0][0] if rows else 0

    within(_DRAIN_TIMEOUT, lambda: count() >= len(made))
    yield Result("The last event reached the server after", time.monotonic() - start, "s")
    within(_DRAIN_TIMEOUT, has_all)
    yield Result("Events lost", len(wanted - logged.keys()), "events", len(made), must_be_zero=True)
    yield Result("Events doubled", logged.total() - len(logged), "events", len(made), must_be_zero=True)


def _processor_seconds(pids: Sequence[int]) -> float:
    ticks = 0
    for pid in pids:
        with suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
    return ticks / os.sysconf("SC_CLK_TCK")
