"""Whole services at both ends: each way in at a host's door, and what each end does about an outage."""

from types import SimpleNamespace

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.bench.staged_readers import StagedBus
from accessctl.cli.app import run
from accessctl.errors import StoreError, UserError
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.service import host_work, server_work
from accessctl.site.cards import cards
from accessctl.site.doors import modes
from accessctl.site.enrollment.folders import enroll_many
from accessctl.site.hosts import registry, status, terms
from accessctl.site.passes import passes
from accessctl.site.people import erasure, pins
from accessctl.site.sources import Source
from accessctl.store.events import Kind
from accessctl.store.hosts import copy
from accessctl.store.passes import PassKind
from tests.faces import photo_path
from tests.hosts.live import fall_silent
from tests.rigs.card_door import KEY, answer_to, await_readers, reader_at
from tests.rigs.doorway import STILLS, Doorway
from tests.support import wait_until


def start(building, config=""):
    """The server's service, and that of a host with the door ``lab``."""
    server = building.enter_context(Doorway(building.site, ["front"]))
    host = building.add_host("lab", config=f"{STILLS}\nunlock_seconds = 0.2\n{config}")
    host.service = building.enter_context(Doorway(host.site, ["lab"]))
    wait_until(lambda: host.answer() != Refusal.CUT_OFF)
    return server, host


def test_faces_cards_pins_and_passes_open_a_hosts_door(building):
    reader = (bus := building.enter_context(StagedBus())).add(1, KEY)
    server, host = start(building, f'entry = "face_or_card_or_pin"\n{reader_at(bus)}')
    site, service = building.site, host.service
    photos = [Source.at(photo_path(5, number)) for number in range(1, 8)]
    ann = next(enroll_many(server.gallery, COMMAND_LINE, [("Ann", photos)])).person_id
    cards.give(site, COMMAND_LINE, ann, "1234567")
    pin = pins.issue_pin(site, COMMAND_LINE, ann)
    order = passes.Order("Vera", ["lab"], PassKind.PIN, "2h")
    _, visitors_pin = passes.issue(site, COMMAND_LINE, order)
    await_readers(service)
    wait_until(lambda: not status.lacking(site) and service.gallery.edition.recognizer.members)

    told = [service.visit(5, "lab"), answer_to(service, reader.tap, 1234567)]
    told += [answer_to(service, service.door("lab").keypad.enter, code) for code in (pin, visitors_pin)]
    assert [(event.kind, event.granted) for event in told] == [
        (kind, True) for kind in (Kind.VISIT, Kind.CARD, Kind.PIN, Kind.PASS)
    ]
    assert not service.visit(6, "lab").allowed
    wait_until(lambda: {event.id for event in told} <= {event.id for event in server.told})
    assert [event.person or event.visitor for event in server.told if event.granted] == [*3 * ["Ann"], "Vera"]

    erasure.erase(site, COMMAND_LINE, ann)
    wait_until(lambda: not service.gallery.edition.recognizer.members)


def test_both_ends_raise_an_alarm_in_an_outage_and_clear_it_afterwards(building, monkeypatch):
    building.configure("[hosts]\noffline_hours = 0.001")
    server, host = start(building)
    monkeypatch.setattr(status, "GRACE_SECONDS", 2)
    wait_until(lambda: building.status_of(host).is_connected)
    host.network.cut()
    assert "only the exit button works" in wait_until(lambda: host.service.alarm(host_work.CUT_OFF))
    assert "cannot be used" in wait_until(lambda: host.service.alarm(host_work.SERVER))
    assert "lab has not been heard since" in wait_until(lambda: server.alarm("host lab"))
    assert host.service.door("lab").unlock(COMMAND_LINE).reason == Refusal.CUT_OFF
    host.network.heal()
    names = (host_work.CUT_OFF, host_work.SERVER)
    wait_until(lambda: not any(map(host.service.alarm, names)) and not server.alarm("host lab"))
    wait_until(lambda: any("only the exit button works" in event.reason for event in building.log("lab")))


def test_hosts_get_time_to_come_back_after_the_database_was_away(building, host, monkeypatch):
    def away(site):
        raise StoreError("The database is away.")

    def look_at(seconds):
        monkeypatch.setattr(server_work, "time", SimpleNamespace(monotonic=lambda: seconds))
        work._look_after()
        return sorted(name for name, message in raised.items() if message)

    raised, shop = {}, building.add_host("shop")
    alarms = SimpleNamespace(set=lambda door, name, message: raised.update({name: message}))
    work = server_work.ServerWork(building.site, alarms, SimpleNamespace(loaded=None), print)
    building.settle()
    fall_silent(building, host)
    assert (look_at(0), look_at(100)) == ([], ["host lab"])
    fall_silent(building, shop)
    with monkeypatch.context() as outage, pytest.raises(StoreError):
        outage.setattr(registry, "all_hosts", away)
        look_at(200)
    assert (look_at(201), look_at(300)) == (["host lab"], ["host lab", "host shop"])


def test_the_server_notices_a_host_that_answers_but_stores_nothing(building, host, monkeypatch):
    def full_disk(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(status, "GRACE_SECONDS", 2)
    monkeypatch.setattr(copy, "apply", full_disk)
    with Doorway(building.site, ["front"]) as server:
        building.person("Ann")
        host.step_until(lambda: "stores no changes" in (server.alarm("host lab") or ""))


def test_a_host_with_another_model_says_so(building):
    host = building.add_host("lab")
    terms.publish(building.site, "another model")
    with Doorway(host.site, ["lab"]) as service:
        assert "the server's is another model" in wait_until(lambda: service.alarm(host_work.MODEL))


@pytest.mark.parametrize(
    "command", ["people add Ann", "door mode lockdown", "admin token add script", "model remove", "retrain"]
)
def test_commands_that_would_change_the_copy_say_where_to_go(host, capsys, command):
    with pytest.raises(SystemExit, match="1"):
        run(["--site", str(host.site.folder), *command.split()])
    assert f"at the server (127.0.0.1:{host.network.port})" in " ".join(capsys.readouterr().err.split())
    with pytest.raises(UserError, match="at the server"):
        modes.set_mode(host.site, COMMAND_LINE, None, Mode.LOCKDOWN)
