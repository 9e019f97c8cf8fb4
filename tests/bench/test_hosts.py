"""The benchmark of many hosts, at its smallest. It checks what is lost, and no time."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from accessctl.bench.hosts.faults import unlogged
from accessctl.bench.hosts.witness import Unlock
from accessctl.site.log import Event, Kind, Outcome
from tests.rigs.postgres import programs

SMALLEST = "--hosts 2 --people 5 --rate 10 --seconds 1 --changes 1 --visits 1 --faults 5 --json"


def test_every_part_runs_and_nothing_is_lost():
    programs()
    command = [sys.executable, "-m", "accessctl", "bench", "hosts", *SMALLEST.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = list(map(json.loads, done.stdout.splitlines()))
    assert {row["part"] for row in rows} == {"load", "door", "join", "faults"}
    losses = [row for row in rows if row["must_be_zero"]]
    assert len(losses) == 7
    assert all(row["value"] == 0 < row["samples"] for row in losses), losses


def test_an_unlock_with_no_grant_of_its_own_before_it_is_found():
    def at(second):
        return datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=second)

    def events(*seconds, outcome=Outcome.GRANTED):
        return [Event("a", Kind.VISIT, outcome, "", time=at(second)) for second in seconds]

    unlocks = [Unlock(at(2), 0), Unlock(at(4), 0)]
    assert unlogged(unlocks, events(1, 3)) == 0
    assert unlogged(unlocks, events(0, 1)) == 1
    assert unlogged(unlocks, events(1, 5)) == 1
    assert unlogged(unlocks, events(1, 3, outcome=Outcome.REFUSED)) == 2
