"""Several programs at once, each with connections of its own, on both databases."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from accessctl.actor import COMMAND_LINE, Role
from accessctl.errors import StoreError, UserError
from accessctl.site import audit, log
from accessctl.site.cards import cards
from accessctl.site.doors import modes
from accessctl.site.people import people, pins, rules
from accessctl.site.reports import counting
from accessctl.site.site import Site
from accessctl.site.staff import admins, tokens
from accessctl.store import database, events, faces, reports
from accessctl.store.events import Event, Kind, Outcome, Relay
from tests.support import wait_until

RACERS = 4


@pytest.fixture(autouse=True)
def _slow_writers(site, monkeypatch):
    """Each change lingers between its check and its commit, so writers that did not wait would collide."""
    record = audit.record
    monkeypatch.setattr(audit, "record", lambda *given, **named: (time.sleep(0.05), record(*given, **named)))
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 14)
    assert site.id


def race(site, action, racers=RACERS):
    """The results of those who were not refused."""
    together = threading.Barrier(racers)

    def run(number):
        with closing(Site(site.folder)) as own:
            assert own.id
            together.wait()
            try:
                return [action(own, number)]
            except StoreError:
                raise
            except UserError:
                return []

    with ThreadPoolExecutor(racers) as pool:
        return [result for results in pool.map(run, range(racers)) for result in results]


@pytest.mark.parametrize(
    "take",
    [
        lambda site, _: people.add(site, COMMAND_LINE, "Ada"),
        lambda site, number: people.add(site, COMMAND_LINE, f"Person {number}", member_id="7"),
        lambda site, _: rules.add_group(site, COMMAND_LINE, "Staff"),
        lambda site, _: tokens.issue(site, COMMAND_LINE, "Script", Role.VIEWER),
        lambda site, number: admins.set_up(site, f"Admin {number}", "a long password"),
    ],
    ids=["name", "member ID", "group", "token", "first admin"],
)
def test_only_one_gets_what_there_is_one_of(site, take):
    assert len(race(site, take)) == 1


def test_nobody_shares_a_pin_or_a_card(site):
    ids = [people.add(site, COMMAND_LINE, f"Person {number}").id for number in range(RACERS)]
    issued = race(site, lambda own, number: pins.issue_pin(own, COMMAND_LINE, ids[number]))
    assert [pins.holder_of(site, pin) for pin in issued] == ids
    assert len(race(site, lambda own, number: cards.give(own, COMMAND_LINE, ids[number], "1234567"))) == 1


def test_two_admins_cannot_remove_each_other(site):
    both = [admins.add(site, COMMAND_LINE, name, Role.ADMIN, "a long password") for name in ("Ada", "Grace")]
    race(site, lambda own, number: admins.remove(own, COMMAND_LINE, both[number].id), racers=2)
    assert len(admins.everybody(site, COMMAND_LINE)) == 1


def test_a_pairing_code_works_once(site):
    code = tokens.offer_pairing(site, COMMAND_LINE, "Tablet", "front")
    assert len(race(site, lambda own, _: tokens.pair(own, code))) == 1


def test_no_change_of_mode_goes_uncounted(site):
    race(site, lambda own, _: modes.set_mode(own, COMMAND_LINE, "front", modes.Mode.LOCKDOWN))
    changes = [event for event in log.everything(site, log.EVERYTHING) if event.kind is Kind.MODE]
    assert modes.states_of(site, ["front"])["front"].mode_changes == len(changes) > 0


def test_whoever_remembers_the_last_number_misses_nothing(site):
    """The first writer has its numbers early and commits late, which is what would leave a hole behind."""
    has_numbers, seen, revised = threading.Event(), [], []

    def write(name, lingers):
        with site.db.write() as connection:
            events.add(connection, Event("front", Kind.ALARM, Outcome.ALARM, name))
            faces.note_change(connection, name)
            has_numbers.set()
            time.sleep(lingers)

    def follow():
        seen.extend(log.written_after(site, seen[-1].number if seen else 0))
        with site.db.read() as connection:
            revised.extend(faces.changes_after(connection, revised[-1][0] if revised else 0))

    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(write, "slow", 0.5)]
        has_numbers.wait()
        writers.append(pool.submit(write, "quick", 0))
        wait_until(lambda: follow() or all(writer.done() for writer in writers))
    follow()
    assert [event.reason for event in seen] == [name for _, name in revised] == ["slow", "quick"]


def entry(age):
    return Event("front", Kind.CARD, Outcome.REFUSED, "", time=datetime.now(UTC) - age).with_relay(
        Relay.FIRED
    )


def test_an_event_that_arrives_days_late_is_followed_and_counted_once(site):
    first = log.record(site, entry(timedelta(0)))
    counting.catch_up(site)
    late = log.record(site, entry(timedelta(days=3)))
    assert next(log.follow(site, log.EVERYTHING, first.number)) == [late]
    race(site, lambda own, _: counting.catch_up(own))
    day = late.time.astimezone(site.zone).date()
    with site.db.read() as connection:
        [total] = reports.entries_by_hour(connection, day, day, None).values()
    assert (total, type(total)) == (1, int)


def test_paging_goes_on_from_a_late_event_that_retention_has_taken(site):
    before, late, after = (log.record(site, entry(timedelta(days=days))) for days in (0, 400, 0))
    with site.db.write() as connection:
        assert events.delete_before(connection, datetime.now(UTC) - timedelta(days=365), 10) == 1
        assert events.page(connection, log.EVERYTHING, 10, late.number) == [before]
        assert events.page(connection, log.EVERYTHING, 10, late.number, oldest_first=True) == [after]


def test_a_very_long_reason_does_not_stop_the_counting(site):
    reason = "".join(map(chr, random.Random(0).sample(range(0x20000, 0x2A000), 1000)))
    person = people.add(site, COMMAND_LINE, "Ada")
    event = log.record(site, Event("front", Kind.CARD, Outcome.REFUSED, reason, person.id))
    counting.catch_up(site)
    day = event.time.astimezone(site.zone).date()
    with site.db.read() as connection:
        assert [total for _, _, total in reports.refusals(connection, day, day)] == [1]


def test_text_with_nul_in_it_breaks_no_query_and_finds_nobody(site):
    people.add(site, COMMAND_LINE, "Ada")
    with pytest.raises(UserError, match="Ada"):
        people.named(site, "Ada\0")
    assert admins.sign_in(site, "Ada\0", "pass\0word", "here\0") is None
    assert log.latest(site, log.Filter(door="front\0"), 10) == []
    assert audit.latest(site, COMMAND_LINE, 1)[0].actor.startswith("here")
