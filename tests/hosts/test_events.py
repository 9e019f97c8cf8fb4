"""Events on their way from a host to the server, and orders and pictures on theirs."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UnavailableError
from accessctl.policy.decision import Refusal
from accessctl.policy.request import Way
from accessctl.site import log
from accessctl.site.cards import unknown
from accessctl.site.doors import alarms, decisions, remote
from accessctl.site.hosts import intake, joining, orders, pictures, registry, sending
from accessctl.site.hosts.entries import Entry
from accessctl.site.hosts.link import Link
from accessctl.site.log import Event, Kind, Outcome, Relay
from accessctl.site.people import erasure, people, rules
from accessctl.site.reports import counting
from accessctl.store import events, summary
from accessctl.store.hosts import exchange
from accessctl.store.schema import events as event_table
from tests.support import wait_until


def await_mail(building, host):
    def waiting():
        with building.site.db.read() as connection:
            return exchange.waiting_bytes(connection)

    host.step_until(waiting)


def test_an_event_arrives_whole(building, host):
    ann, bob = building.person("Ann"), building.person("Bob")
    building.settle()
    evidence = {"score": 0.5, "threshold": 0.25, "seconds": 1.5, "face_size": 90, "liveness": "a blink"}
    event = Event("lab", Kind.VISIT, Outcome.REFUSED, "Zoë's\nreason", ann, True, nearest_id=bob, **evidence)
    sent = log.record(host.site, replace(event, cover="mask", decided_by="a method"))
    building.settle()
    [arrived] = building.log("lab")
    assert arrived == replace(sent, number=arrived.number, person="Ann", nearest="Bob")
    assert set(event_table.c.keys()) - Entry.model_fields.keys() == {"number"}


def test_later_answers_follow_and_listeners_hear_once(building, host):
    ann = building.person("Ann")
    building.settle()
    event = host.ask(ann)
    await_mail(building, host)
    assert intake.take_in(building.site) == []
    assert building.log("lab")[0].outcome is Outcome.UNCONFIRMED
    decisions.note_answer(host.site, event.with_relay(Relay.FIRED))
    await_mail(building, host)
    assert [(one.id, one.person, one.granted) for one in intake.take_in(building.site)] == [
        (event.id, "Ann", True)
    ]
    decisions.note_opened(host.site, event)
    await_mail(building, host)
    assert intake.take_in(building.site) == []
    assert [(one.granted, one.opened) for one in building.log("lab")] == [(True, True)]


def test_a_long_outage_loses_nothing_and_keeps_the_order(building, host, monkeypatch):
    monkeypatch.setattr(sending, "MAX_ENTRIES", 7)
    ann = building.person("Ann")
    building.settle()
    host.network.cut()
    refusal = host.ask(ann, is_verified=False, portrait=b"\xff\0 a picture")
    tap = host.ask(is_verified=False, unknown_card="424242")
    sent = [refusal, tap, *(host.ask(ann) for _ in range(30))]
    host.restart()
    host.network.heal()
    building.settle()
    arrived = building.log("lab")
    assert [event.id for event in arrived] == [event.id for event in sent]
    assert log.picture(building.site, COMMAND_LINE, arrived[0].number) == b"\xff\0 a picture"
    assert [card.number for card in unknown.tapped(building.site, COMMAND_LINE)] == ["424242"]


def test_an_unsent_event_still_names_somebody_who_has_lost_their_access(building, host):
    ann = building.person("Ann Leaver")
    rules.add_group(building.site, COMMAND_LINE, "No doors")
    building.settle()
    host.network.cut()
    host.ask(ann)
    people.change(building.site, COMMAND_LINE, ann, groups=["No doors"])
    host.network.heal()
    building.settle()
    assert building.log("lab")[0].person == "Ann Leaver"
    assert not host.holds(b"Ann Leaver")
    assert host.answer(ann) == Refusal.ERASED


@pytest.mark.parametrize("is_in_the_mailbox", [False, True])
def test_a_late_picture_of_a_stranger_may_be_of_somebody_erased(building, host, is_in_the_mailbox):
    building.configure("[retention]\nstranger_picture_hours = 24")
    ann = building.person("Ann")
    building.settle()
    host.ask(is_verified=False, portrait=b"perhaps Ann")
    host.ask(is_verified=False, unknown_card="424242")
    if is_in_the_mailbox:
        await_mail(building, host)
    erasure.erase(building.site, COMMAND_LINE, ann)
    building.settle()
    host.ask(is_verified=False, portrait=b"somebody else")
    building.settle()
    assert [event.has_picture for event in building.log("lab")] == [False, False, True]
    assert unknown.tapped(building.site, COMMAND_LINE) == []


def test_a_batch_that_crosses_an_erasure_is_sent_again_without_its_pictures(building, host, monkeypatch):
    from accessctl.store.hosts.client import Client

    building.configure("[retention]\nstranger_picture_hours = 24")
    doomed, deliver = [building.person("Ann")], Client.deliver

    def erase_first(*arguments):
        if doomed:
            erasure.erase(building.site, COMMAND_LINE, doomed.pop())
        return deliver(*arguments)

    building.settle()
    monkeypatch.setattr(Client, "deliver", erase_first)
    host.ask(is_verified=False, portrait=b"perhaps Ann")
    building.settle()
    assert [event.has_picture for event in building.log("lab")] == [False]


def test_an_alarm_waits_at_both_ends_until_it_is_acknowledged_at_the_server(building, host):
    def force():
        alarms.record(host.site, Event("lab", Kind.ALARM, Outcome.ALARM, "forced", decided_by=alarms.FORCED))

    force()
    building.settle()
    assert len(alarms.acknowledge(building.site, COMMAND_LINE)) == len(alarms.unacknowledged(host.site)) == 1
    force()
    building.settle()
    assert len(alarms.unacknowledged(building.site)) == len(alarms.unacknowledged(host.site)) == 1
    alarms.acknowledge(building.site, COMMAND_LINE)
    host.step_until(lambda: not alarms.unacknowledged(host.site))


def test_a_host_deletes_old_events_only_once_the_server_has_them(building, host):
    def old(reason):
        event = Event("lab", Kind.EXIT, Outcome.REFUSED, reason, time=datetime.now(UTC) - timedelta(days=8))
        with host.site.db.write() as connection:
            events.add(connection, event)

    old("sent")
    host.ask(way=Way.EXIT)
    building.settle()
    old("unsent")
    host.restart()
    host.step()
    assert [event.reason for event in log.everything(host.site, log.EVERYTHING)] == ["shown", "unsent"]


def carry_out_orders(host):
    for request in remote.take_orders(host.site, host.door):
        if (event := decisions.decide(host.site, request)).relay:
            decisions.note_answer(host.site, event.with_relay(Relay.FIRED))


def test_a_remote_unlock_is_carried_out_once(building, host, monkeypatch):
    for module in (orders, remote):
        monkeypatch.setattr(module, "ORDER_TIMEOUT", 60)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(orders.unlock, building.site, COMMAND_LINE, "lab")
        wait_until(lambda: building.settle() or carry_out_orders(host) or answer.done())
    assert (answer.result().granted, answer.result().actor) == (True, COMMAND_LINE.name)
    host.restart()
    building.settle()
    assert remote.take_orders(host.site, "lab") == []


def test_an_order_for_a_host_that_is_away_is_withdrawn(building, host, monkeypatch):
    monkeypatch.setattr(orders, "ORDER_TIMEOUT", 0.2)
    with pytest.raises(UnavailableError, match="did not take the order in time"):
        orders.unlock(building.site, COMMAND_LINE, "lab")
    host.restart()
    building.settle()
    assert remote.take_orders(host.site, "lab") == []


def test_an_order_whose_sender_died_runs_out_by_itself(building, host):
    with building.site.db.write() as connection:
        exchange.add_order(connection, "order", host.id, "lab", "an admin", 0.05)
    time.sleep(0.1)
    host.restart()
    building.settle()
    assert remote.take_orders(host.site, "lab") == []


def test_an_order_that_is_held_up_on_its_way_opens_nothing(building, host, monkeypatch):
    """It was in time when the server gave it out, and no wall clock says otherwise."""
    from accessctl.store.hosts.client import Client

    report, given = Client.report, []

    def slowly(*arguments):
        if not given:
            with building.site.db.write() as connection:
                exchange.add_order(connection, f"at-{time.monotonic_ns()}", host.id, "lab", "an admin", 0.5)
        answer = report(*arguments)
        given.extend(answer["orders"])
        time.sleep(0.5 * bool(answer["orders"]))
        return answer

    monkeypatch.setattr(Client, "report", slowly)
    host.step_until(lambda: given)
    carry_out_orders(host)
    building.settle()
    assert [(event.reason, event.relay) for event in building.log("lab")] == [(Refusal.STALE, None)]


def test_pictures_are_sent_only_while_somebody_watches(building, host, monkeypatch):
    asked = []
    host.link.close()
    host.link = Link(
        host.site, lambda: {"mood": "fine"}, lambda *how: asked.append(how) or (b"jpeg", {"a": 1})
    )
    building.settle()
    assert (asked, building.status_of(host).health) == ([], {"mood": "fine"})
    picture = host.step_until(lambda: pictures.latest(building.site, "lab", True, "Look left"))
    assert (picture.jpeg, picture.scene, asked[0]) == (b"jpeg", {"a": 1}, ("lab", True, "Look left"))

    def is_gone():
        registry.tidy(building.site)
        with building.site.db.read() as connection:
            return exchange.picture(connection, "lab", True) is None

    host.step_until(is_gone)
    host.restart()
    host.link = Link(host.site, picture=lambda *_: pytest.fail("nobody is watching"))
    building.settle()


def test_an_erasure_leaves_no_picture_at_a_server_whose_service_is_stopped(building, host):
    ann = building.person("Ann")
    host.link.close()
    host.link = Link(host.site, dict, lambda *how: (b"Ann at the door", {}))
    host.step_until(lambda: pictures.latest(building.site, "lab"))
    host.link.close()
    with closing(joining.connect(host.site, joining.membership(host.site))) as client:
        client.hello()
        received, erasures = client.report("", {})["received"], client.changes("")["erasures"]
        erasure.erase(building.site, COMMAND_LINE, ann)
        assert not client.deliver(received, "last", erasures, "a batch with Ann's picture")
    with building.site.db.read() as connection:
        assert (exchange.picture(connection, "lab", False), exchange.waiting_bytes(connection)) == (
            None,
            None,
        )


def test_an_order_does_not_come_due_again_after_the_servers_clock_is_set_back(building, host):
    with building.site.db.write() as connection:
        exchange.add_order(connection, "order", host.id, "lab", "an admin", 5)
        connection.exec_driver_sql(
            "UPDATE link.orders SET during = tstzrange(lower(during) + '1 hour', upper(during) + '1 hour')"
        )
        exchange.add_order(connection, "fresh", host.id, "lab", "an admin", 60)
    registry.tidy(building.site)
    with building.site.db.read() as connection:
        assert [exchange.is_waiting(connection, order) for order in ("order", "fresh")] == [False, True]


def test_a_long_reason_does_not_stop_the_reports(building, host):
    ann, chance = building.person("Ann"), random.Random(0)
    building.settle()
    host.ask(ann, is_verified=False, reason="".join(chr(chance.randrange(2**16, 2**20)) for _ in range(2000)))
    building.settle()
    counting.catch_up(building.site)
    with building.site.db.read() as connection:
        assert summary.state(connection).counted_to == log.newest_number(building.site)
