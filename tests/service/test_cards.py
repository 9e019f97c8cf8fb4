import time
from contextlib import closing
from datetime import timedelta

import osdp
import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.bench.staged_readers import StagedBus
from accessctl.config.entry import Factor
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.service import card_readers, factors
from accessctl.site import log
from accessctl.site.cards import cards, unknown
from accessctl.site.doors import modes
from accessctl.site.enrollment.folders import enroll_many
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import people, pins
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.store.events import Kind
from accessctl.visits import visit
from tests.faces import photo_path
from tests.rigs import doorway as doorways
from tests.rigs.card_door import KEY, answer_to, await_readers, card_door, card_holder, reader_at
from tests.rigs.doorway import doorway
from tests.rigs.keyboard import Keyboard
from tests.rigs.servers import mosquitto, mqtt_client
from tests.support import free_port, wait_until


@pytest.fixture
def every_tap_counts(monkeypatch):
    monkeypatch.setattr(card_readers, "REPEAT_SECONDS", 0)


def test_a_door_without_a_camera_opens_on_cards_by_the_rules(site, every_tap_counts):
    with card_door(site, "card") as door:
        card = card_holder(site, "Ann", 4567890)
        event = door.tap(4567890)
        assert (event.granted, event.kind, event.person, event.reason) == (True, Kind.CARD, "Ann", "card")
        people.change(site, COMMAND_LINE, card.person_id, suspended=True)
        assert door.tap(4567890).reason == Refusal.SUSPENDED
        wait_until(lambda: door.reader.colour is osdp.LEDColor.Red)
        people.change(site, COMMAND_LINE, card.person_id, suspended=False)
        modes.set_mode(site, COMMAND_LINE, None, Mode.LOCKDOWN)
        assert door.tap(4567890).reason == Refusal.LOCKDOWN
        modes.set_mode(site, COMMAND_LINE, None, Mode.NORMAL)
        cards.revoke(site, COMMAND_LINE, card.id)
        event = door.tap(4567890)
        assert (event.allowed, event.reason, event.person) == (False, Refusal.REVOKED_CARD, "Ann")
        status = door.front.status()
        assert (status.camera_ok, status.readers_ok, door.front.is_turning) == (None, True, True)
        assert not {"camera", "liveness", "reader 1"} & {alarm.name for alarm in door.alarms.active()}


def test_two_doors_share_a_bus(site):
    with StagedBus() as bus:
        readers = {"front": bus.add(1, KEY), "back": bus.add(2, KEY)}
        section = 'entry = "card"\nunlock_seconds = 60\n'
        config = f"{section}{reader_at(bus, 1)}\n[doors.back]\n{section}{reader_at(bus, 2)}"
        with doorway(site, config, staged=()) as service:
            card_holder(site, "Ann", 5)
            await_readers(service)
            event = answer_to(service, readers["back"].tap, 5)
            assert (event.door, event.granted) == ("back", True)
            wait_until(lambda: readers["back"].colour is osdp.LEDColor.Green)
            assert readers["front"].colour is None


def test_a_card_that_is_held_to_the_reader_counts_once(site, monkeypatch):
    monkeypatch.setattr(card_readers, "REPEAT_SECONDS", 60)
    with card_door(site, "card") as door:
        card_holder(site, "Ann", 5), card_holder(site, "Bob", 6)
        for number in (5, 5, 7, 5, 7, 6):
            door.reader.tap(number)
        wait_until(lambda: any(event.person == "Bob" for event in door.told))
        assert [event.person for event in door.logged(Kind.CARD)] == ["Ann", None, "Bob"]


def test_a_tap_that_waited_in_the_reader_opens_nothing(site, monkeypatch):
    with card_door(site, "card") as door:
        card_holder(site, "Ann", 5)
        door.reader.is_connected = False
        time.sleep(0.1)
        door.reader.tap(5)
        time.sleep(card_readers.TAP_TIMEOUT)
        assert answer_to(door, setattr, door.reader, "is_connected", True).reason == Refusal.STALE
        time.sleep(0.3)
        assert door.tap(5).granted


def test_unknown_cards_are_logged_without_their_numbers_and_slow_the_door(
    site, monkeypatch, every_tap_counts
):
    monkeypatch.setattr(unknown, "FIRST_PAUSE", timedelta(minutes=1))
    monkeypatch.setattr(unknown, "LONGEST_PAUSE", timedelta(minutes=1))
    with card_door(site, "card") as door:
        card_holder(site, "Ann", 5)
        for number in range(7654321, 7654321 + unknown.FREE_TRIES):
            assert door.tap(5).granted
            assert door.tap(number).reason == Refusal.UNKNOWN_CARD
        assert door.tap(5).reason == Refusal.CARDS_PAUSED
        assert "unknown cards" in wait_until(lambda: door.alarm("cards"))
        assert "765432" not in str([log.as_row(event) for event in door.told])
    with card_door(site, "card") as door:
        assert door.tap(5).reason == Refusal.CARDS_PAUSED
        monkeypatch.setattr(unknown, "LONGEST_PAUSE", timedelta(0))
        assert door.tap(5).granted


def test_a_boxful_is_enrolled_by_tapping_without_a_pause(site, every_tap_counts):
    with card_door(site, "card") as door:
        for number in range(1, 2 * unknown.FREE_TRIES):
            before = log.newest_number(site)
            assert door.tap(number).reason == Refusal.UNKNOWN_CARD
            [tap] = unknown.tapped(site, COMMAND_LINE, before)
            card_holder(site, f"Member {number}", tap.number)
        assert door.tap(3).person == "Member 3"


def test_card_and_pin_must_be_one_persons(site, every_tap_counts):
    with card_door(site, "card_and_pin") as door:
        ann, bob = card_holder(site, "Ann", 5), card_holder(site, "Bob", 6)
        pin = {card: pins.issue_pin(site, COMMAND_LINE, card.person_id) for card in (ann, bob)}
        assert door.front.keypad.enter(pin[ann]).reason == Refusal.CARD_FIRST
        door.reader.tap(5)
        wait_until(lambda: door.reader.colour is osdp.LEDColor.Amber)
        assert door.press(f"{pin[bob]}#").reason == Refusal.WRONG_PIN
        event = door.press(f"99*{pin[ann]}#")
        assert (event.granted, event.person, event.reason) == (True, "Ann", "card, with PIN")
        assert door.front.keypad.enter(pin[ann]).reason == Refusal.CARD_FIRST

        door.reader.tap(6)
        wait_until(lambda: door.front.keypad.awaits_pin)
        cards.revoke(site, COMMAND_LINE, bob.id)
        assert door.press(f"{pin[bob]}#").reason == Refusal.REVOKED_CARD


def test_card_and_face_must_be_one_persons_in_either_order(enrolled_site, monkeypatch):
    monkeypatch.setattr(factors, "WAIT_SECONDS", 600)
    with card_door(enrolled_site, "card_and_face") as door:
        five, six = card_holder(enrolled_site, "ORL 5", 5), card_holder(enrolled_site, "ORL 6", 6)
        door.reader.tap(5)
        with door.standing(6):
            wait_until(lambda: door.front.factors.awaited_of(six.person_id) == {Factor.CARD})
            assert door.front.factors.awaited_of(five.person_id) == {Factor.FACE}
            assert not [event for event in door.told if event.allowed]
            event = door.tap(6)
        assert (event.granted, event.person, event.reason) == (True, "ORL 6", "recognized, with card")
        assert (door.visit(5).person, door.told[-1].granted) == ("ORL 5", True)


def test_somebody_who_was_slow_to_find_their_card_is_looked_at_again(enrolled_site, monkeypatch):
    monkeypatch.setattr(factors, "WAIT_SECONDS", 0)
    with card_door(enrolled_site, "card_and_face") as door, door.standing(5):
        card_holder(enrolled_site, "ORL 5", 5)
        wait_until(lambda: [event for event in door.told if event.reason == Refusal.NO_CARD])
        monkeypatch.setattr(factors, "WAIT_SECONDS", 600)
        assert door.tap(5).granted


@pytest.fixture
def twins(enrolled_site, monkeypatch):
    """ORL 5, with card 5, has a twin who is enrolled from the very same photos."""
    monkeypatch.setattr(factors, "WAIT_SECONDS", 600)
    photos = [("Twin", [Source.at(photo_path(5, number)) for number in range(1, 8)])]
    sure = Assurances(look_alike=True)
    with closing(Site(enrolled_site.folder)) as site:
        receipts = enroll_many(LiveGallery(site), COMMAND_LINE, photos, assurances=sure)
        assert all(receipt.accepted for receipt in receipts)
    card_holder(enrolled_site, "ORL 5", 5)
    return enrolled_site


def test_a_twin_is_checked_against_the_cards_holder_alone_in_either_order(twins, every_tap_counts):
    with card_door(twins, "card_and_face") as door:
        door.reader.tap(5)
        wait_until(lambda: door.front.factors.claimed)
        assert door.visit(2).reason == "unknown"
        event = door.visit(5)
        assert (event.granted, event.person, event.reason) == (True, "ORL 5", "recognized, with card")
        assert event.score >= event.threshold == door.logged(Kind.VISIT)[0].threshold

        seen = len(door.told)
        with door.standing(5):
            wait_until(lambda: [v for v in door.front.lookout.view.scene.visitors if v.match])
            door.reader.tap(5)
            assert wait_until(lambda: [e for e in door.told[seen:] if e.allowed])[0].person == "ORL 5"


def test_a_card_does_not_help_a_twin_where_a_face_alone_would_open(twins):
    with card_door(twins, "face_or_card_and_pin") as door:
        door.reader.tap(5)
        wait_until(lambda: door.front.factors.awaited)
        assert door.visit(5).reason == "unknown"


def test_a_card_with_a_photo_of_its_holder_opens_nothing(twins, monkeypatch):
    monkeypatch.setattr(doorways, "STILLS", 'visit.liveness = "blink"')
    monkeypatch.setattr(visit, "VISIT_TIMEOUT", 2)
    with card_door(twins, "card_and_face") as door:
        door.reader.tap(5)
        wait_until(lambda: door.front.factors.claimed)
        event = door.visit(5)
        assert not event.allowed and event.reason in ("no sign of life", "photo or screen")


def test_face_or_card_takes_either(enrolled_site):
    with card_door(enrolled_site, "face_or_card") as door:
        card_holder(enrolled_site, "Ann", 5)
        assert door.tap(5).granted
        assert door.visit(6).granted


def test_a_factor_that_is_not_in_entry_opens_nothing(enrolled_site):
    card_holder(enrolled_site, "ORL 5", 5)
    with card_door(enrolled_site, "pin", "camera = 0") as door, door.standing(5):
        lookout = door.front.lookout
        goal = lookout.frames + 30
        assert door.tap(5).reason == Refusal.NO_CARDS_HERE
        wait_until(lambda: lookout.frames > goal)
        assert not door.logged(Kind.VISIT) and not lookout.view.scene.visitors


def test_a_usb_reader_opens_the_door(site, tmp_path, monkeypatch):
    keyboard = Keyboard(tmp_path / "reader", monkeypatch).plug_in()
    config = f'entry = "card"\nreaders = [{{ kind = "usb", device = "{keyboard.path}" }}]'
    with doorway(site, config) as service:
        card_holder(site, "Ann", "69:45906")
        wait_until(lambda: keyboard.is_grabbed)
        assert answer_to(service, keyboard.send, "0004567890\n").granted
        assert answer_to(service, keyboard.send, "0045b352\n").reason == Refusal.UNREADABLE_CARD


def test_a_bridge_sends_cards_and_keys_but_a_retained_card_opens_nothing(site):
    port = free_port()
    config = f"""entry = "card_or_pin"
        readers = [{{ kind = "mqtt", topic = "front/card", keys_topic = "front/key", hexadecimal = true }}]
        [mqtt]\nhost = "127.0.0.1"\nport = {port}"""
    with mosquitto(port), mqtt_client(port) as client:
        client.publish("front/card", "00-45-B3-52", retain=True).wait_for_publish()
        with doorway(site, config) as service:
            card_holder(site, "Ann", 4567890)
            pin = pins.issue_pin(site, COMMAND_LINE, card_holder(site, "Bob", 0x11223344).person_id)
            wait_until(lambda: client.heard.get("accessctl/status"))
            client.publish("front/card", "00-45-B3-52", retain=True)
            assert answer_to(service, client.publish, "front/card", "11223344").person == "Bob"
            event = answer_to(service, lambda: [client.publish("front/key", key) for key in f"{pin}#"])
            assert (event.granted, event.kind) == (True, Kind.PIN)
            assert [event.person for event in service.logged(Kind.CARD)] == ["Bob"]
