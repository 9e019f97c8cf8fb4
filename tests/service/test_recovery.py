"""Each fault leaves the door locked with an alarm, and the service recovers when the cause goes."""

import errno
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from accessctl.actor import COMMAND_LINE
from accessctl.errors import StoreError
from accessctl.service import worker
from accessctl.site.enrollment import retraining
from accessctl.site.upkeep import health
from accessctl.store import database
from accessctl.store.events import Kind, Outcome, Relay
from tests.rigs.doorway import doorway
from tests.rigs.web import WebDevice
from tests.support import require, wait_until


@contextmanager
def locked(site):
    with closing(sqlite3.connect(site.database_file)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def corrupt(site):
    """By another process: closing the file in this one would drop SQLite's locks on it."""

    def invert():
        code = "f = open(input(), 'r+b'); d = f.read(); f.seek(0); f.write(bytes(255 - b for b in d))"
        subprocess.run([sys.executable, "-c", code], input=bytes(site.database_file), check=True)

    assert site.db.clear_traces()
    invert()
    yield
    invert()


@contextmanager
def full(site):
    assert site.db.clear_traces()
    filler = site.gallery_folder / "filler"
    with pytest.raises(OSError, match=str(errno.ENOSPC)):
        filler.write_bytes(bytes(shutil.disk_usage(site.gallery_folder).total))
    yield
    filler.unlink()


@pytest.fixture
def small_disk(enrolled_site, monkeypatch):
    site, data = enrolled_site, enrolled_site.database_file.read_bytes()
    mounted = subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", site.gallery_folder], capture_output=True
    )
    require(mounted.returncode == 0, "needs the right to mount a small disk")
    site.database_file.write_bytes(data)
    monkeypatch.setattr(health, "MIN_FREE_BYTES", 10**6)
    yield
    site.close()
    subprocess.run(["umount", "--lazy", site.gallery_folder], check=True)


@pytest.fixture
def relay():
    with WebDevice() as device:
        device.config = f'lock = {{ kind = "tasmota", host = "{device.host}" }}'
        yield device


@pytest.mark.parametrize(
    ("fault", "words"), [(locked, "locked"), (corrupt, "damaged"), (full, "disk is full")]
)
def test_a_failing_database(enrolled_site, relay, fault, words, monkeypatch, request):
    if fault is full:
        request.getfixturevalue("small_disk")
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.5)
    with doorway(enrolled_site, relay.config) as service:
        door = service.door("front")
        wait_until(lambda: door.lookout.frames > 5)
        with fault(enrolled_site):
            with pytest.raises(StoreError):
                door.unlock(COMMAND_LINE)
            with service.standing(5):
                wait_until(
                    lambda: (view := door.lookout.view) and any(v.verdict for v in view.scene.visitors)
                )
            assert words in service.alarm("database")
            assert fault is not full or wait_until(lambda: service.alarm("disk"))
            assert "on" not in relay.orders
        wait_until(lambda: not service.alarms.active())
        assert service.visit(6).relay is Relay.FIRED
    assert any(words in event.reason for event in service.logged(Kind.ALARM))


def test_a_hung_relay(enrolled_site, relay):
    with doorway(enrolled_site, relay.config) as service:
        wait_until(lambda: "PowerOnState 0" in relay.commands)
        relay.awake.clear()
        assert service.visit(5).relay is Relay.FAILED
        assert "no answer" in service.alarm("unlock") and "no answer" in wait_until(
            lambda: service.alarm("lock")
        )
        relay.awake.set()
        wait_until(lambda: not service.alarm("lock"))
        assert "on" not in relay.orders and service.alarm("unlock")
        assert service.visit(6).relay is Relay.FIRED
        assert not service.alarm("unlock")
    assert [event.relay for event in service.logged(Kind.VISIT)] == [Relay.FAILED, Relay.FIRED]


@pytest.mark.parametrize("days", [-400, 400])
def test_a_clock_jump(site, relay, days):
    with doorway(site, relay.config + '\nhold_open = ["mon-sun 00:00-24:00"]') as service:
        wait_until(lambda: relay.is_on)
        with time_machine.travel(datetime.now(UTC) + timedelta(days=days)):
            wait_until(lambda: service.alarm("clock") and not relay.is_on)
        wait_until(lambda: not service.alarm("clock") and relay.is_on)
    assert [event.outcome for event in service.logged(Kind.ALARM)] == [Outcome.ALARM, Outcome.NOTICE]


def test_a_locked_database_ends_opening_hours(site, relay, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.5)
    with doorway(site, relay.config + '\nhold_open = ["mon-sun 00:00-24:00"]') as service:
        wait_until(lambda: relay.orders.count("on") == 2)
        with locked(site):
            wait_until(lambda: service.alarm("database") and not relay.is_on)
        wait_until(lambda: relay.is_on)


def test_jobs_come_back_from_a_clock_that_was_ahead(site):
    with doorway(site) as service:
        service.jobs.scheduler.modify_job("nightly", next_run_time=datetime.now(UTC) + timedelta(90))
        wait_until(lambda: retraining.last_report(site))


def test_a_crash_in_recognition(enrolled_site, monkeypatch):
    with doorway(enrolled_site) as service:
        with monkeypatch.context() as patch, service.standing(5):
            patch.setattr(service.gallery.edition, "recognizer", None)
            assert "unexpected" in wait_until(lambda: service.alarm("recognition"))
        assert not any(event.granted for event in service.told)
        assert service.visit(6).granted


def test_a_stuck_loop_stops_the_watchdog_being_fed(site, monkeypatch):
    with doorway(site) as service:
        assert service.door("front").is_turning
        monkeypatch.setattr(worker, "_STUCK_SECONDS", 0)
        assert not service.door("front").is_turning


def test_the_nightly_job_backs_up_and_retrains(enrolled_site):
    with doorway(enrolled_site) as service:
        service.jobs.scheduler.modify_job("nightly", next_run_time=datetime.now(UTC))
        assert wait_until(lambda: retraining.last_report(enrolled_site)).people == 3
        assert len(list(enrolled_site.settings.backups.folder.iterdir())) == 1
        assert service.alarms.active() == []
