import hashlib
import hmac
import json
import re

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.policy.records import Mode
from accessctl.service import webhooks
from accessctl.service.door import Door
from accessctl.site import log
from accessctl.site.doors import modes
from accessctl.store.events import Kind
from tests.rigs.doorway import doorway
from tests.rigs.servers import mosquitto, mqtt_client
from tests.rigs.web import WebDevice
from tests.support import free_port, wait_until

UNLOCK = "accessctl/doors/front/unlock"
SECRET = "a secret of some length"


@pytest.fixture
def client():
    port = free_port()
    with mosquitto(port), mqtt_client(port) as client:
        client.config = f'\n[mqtt]\nhost = "127.0.0.1"\nport = {port}\n'
        client.send = lambda topic, text, retain=False: client.publish(
            topic, text, 1, retain
        ).wait_for_publish()
        client.await_service = lambda: wait_until(lambda: client.heard.get("accessctl/status") == ["online"])
        yield client


def test_home_assistant_discovers_the_door_and_hears_of_visits(enrolled_site, client):
    with doorway(enrolled_site, 'name = "Dveře #1/+"' + client.config) as service:
        client.await_service()
        service.visit(5)
        visit = json.loads(wait_until(lambda: client.heard.get("accessctl/doors/front/event"))[0])
        wait_until(lambda: '"unlocked": true' in client.heard["accessctl/doors/front/state"][-1])
    wait_until(lambda: client.heard["accessctl/status"][-1] == "offline")
    with mqtt_client(client.port) as later:
        wait_until(lambda: "accessctl/health" in later.heard and len(later.heard) >= 10)
    assert "ORL 5" not in str(later.heard)
    entities = {
        topic: json.loads(texts[0]) for topic, texts in later.heard.items() if topic.endswith("/config")
    }
    assert all(re.fullmatch(r"homeassistant/\w+/[\w-]+/config", topic, re.ASCII) for topic in entities)
    assert not any("command_topic" in entity for entity in entities.values())
    (declared,) = (entity for entity in entities.values() if entity["name"] == "Visit")
    assert declared["device"]["name"] == "Dveře #1/+"
    assert (visit["person"], visit["event_type"] in declared["event_types"]) == ("ORL 5", True)


@pytest.mark.parametrize("allowed", [False, True])
def test_remote_unlock_must_be_allowed_and_is_never_retained(site, client, allowed):
    client.send(UNLOCK, "UNLOCK", retain=True)
    button = 'exit_button = { kind = "mqtt", topic = "exit" }'
    with doorway(site, button + client.config + ("remote_unlock = true" if allowed else "")) as service:
        client.await_service()
        client.send(UNLOCK, "UNLOCK", retain=True)
        client.send(UNLOCK, "anything else")
        client.send(UNLOCK, "UNLOCK")
        client.send("exit", "ON")  # Handled after those, so it shows that they have been.
        wait_until(lambda: service.logged(Kind.EXIT))
    assert len(service.logged(Kind.REMOTE)) == allowed


@pytest.mark.parametrize("allowed", [False, True])
def test_lockdown_must_be_allowed_and_cannot_be_lifted(site, client, allowed):
    button = 'exit_button = { kind = "mqtt", topic = "exit", momentary = true }'
    doors = f'entry = "pin"\n{button}\n[doors.back]\nentry = "pin"'
    client.send("accessctl/lockdown", "LOCKDOWN", retain=True)
    with doorway(site, doors + client.config + ("remote_lockdown = true" if allowed else "")) as service:
        client.await_service()
        wait_until(lambda: "accessctl/doors/back/state" in client.heard)
        configs = [texts[-1] for topic, texts in client.heard.copy().items() if "lockdown/config" in topic]
        assert [bool(config) for config in configs] == [allowed] * 3

        def modes_after(topic, text):
            exits = len(service.logged(Kind.EXIT))
            client.send(f"accessctl/{topic}", text)
            client.send("exit", "ON")  # Handled after it, so it shows that it has been.
            wait_until(lambda: len(service.logged(Kind.EXIT)) > exits)
            return modes.state_of(site, "front").mode

        assert modes_after("lockdown", "anything else") is Mode.NORMAL
        assert modes_after("doors/front/lockdown", "LOCKDOWN") is (Mode.LOCKDOWN if allowed else Mode.NORMAL)
        assert modes.state_of(site, "back").mode is Mode.NORMAL
        assert modes_after("lockdown", "LOCKDOWN") is modes_after("doors/front/lockdown", "NORMAL")
        wait_until(lambda: [event.actor for event in service.logged(Kind.MODE)] == ["MQTT"] * 2 * allowed)


def test_the_contact_tells_use_from_force_and_a_door_left_open(site, client):
    client.send("contact", "OFF", retain=True)
    client.send("exit", "ON", retain=True)
    inputs = (
        'contact = { kind = "mqtt", topic = "contact" }\nexit_button = { kind = "mqtt", topic = "exit" }\n'
    )
    with doorway(site, inputs + "unlock_seconds = 1\nheld_open_seconds = 0.2" + client.config) as service:
        door = service.door("front")
        wait_until(lambda: door.status().open is False)
        client.send("contact", "ON")
        wait_until(lambda: service.alarm("forced"))
        client.send("contact", "OFF")
        client.send("exit", "OFF")
        client.send("exit", "ON")
        wait_until(lambda: any(event.kind is Kind.EXIT for event in service.told))
        client.send("contact", "ON")
        wait_until(lambda: service.alarm("held") and service.logged(Kind.EXIT)[0].opened)
        assert len(service.logged(Kind.EXIT)) == 1
        assert sum("while locked" in event.reason for event in service.logged(Kind.ALARM)) == 1
        wait_until(lambda: "left open" in str(client.heard.get("accessctl/alarm")))


def test_a_dead_broker_stops_nobody_and_is_found_when_it_returns(enrolled_site):
    port = free_port()
    with doorway(enrolled_site, f'[mqtt]\nhost = "127.0.0.1"\nport = {port}') as service:
        assert service.visit(5).granted
        with mosquitto(port), mqtt_client(port) as client:
            wait_until(lambda: "accessctl/doors/front/state" in client.heard)


def test_webhooks_are_signed_and_wait_for_a_receiver_that_is_down(enrolled_site):
    with WebDevice() as receiver:
        receiver.status = 503
        config = f'[[webhooks]]\nurl = "http://{receiver.host}/hook?key=hunter2"\nsecret = "{SECRET}"'
        with doorway(enrolled_site, config) as service:
            assert service.visit(5).granted
            assert "hunter2" not in wait_until(lambda: service.alarm("webhook 1"))
            receiver.status = 200
            wait_until(lambda: len(receiver.posts) >= 4)
    assert {json.loads(body)["type"] for _, body in receiver.posts} == {"health", "event", "alarm"}
    for headers, body in receiver.posts:
        signed = headers["Accessctl-Timestamp"].encode() + b"." + body
        assert headers["Accessctl-Signature"] == hmac.new(SECRET.encode(), signed, hashlib.sha256).hexdigest()


@pytest.mark.parametrize(("momentary", "presses"), [("false", 2), ("true", 4)])
def test_a_button_that_repeats_its_state_is_pressed_once(site, client, momentary, presses):
    button = f'exit_button = {{ kind = "mqtt", topic = "exit", momentary = {momentary} }}'
    with doorway(site, button + client.config + "remote_unlock = true") as service:
        client.await_service()
        for text in ("ON", "ON", "ON", "OFF", "ON"):
            client.send("exit", text)
        client.send(UNLOCK, "UNLOCK")  # Handled after those, so it shows that they have been.
        assert wait_until(lambda: service.logged(Kind.REMOTE))[0].actor == "MQTT"
    assert len(service.logged(Kind.EXIT)) == presses


def test_the_broker_hears_of_a_failed_relay_and_of_who_locked_down(site, client):
    def heard(topic):
        return [json.loads(text) for text in client.heard.get(f"accessctl/{topic}", ())]

    with WebDevice() as relay:
        relay.status = 500
        with doorway(site, f'lock = {{ kind = "shelly", host = "{relay.host}" }}' + client.config) as service:
            client.await_service()
            service.door("front").unlock(COMMAND_LINE)
            modes.set_mode(site, COMMAND_LINE, "front", Mode.LOCKDOWN)
            wait_until(
                lambda: len(heard("doors/front/event")) == 2 and heard("alarm") and heard("doors/front/state")
            )
    events = [(event["event_type"], event["actor"]) for event in heard("doors/front/event")]
    assert events == [("failed", COMMAND_LINE.name), ("notice", COMMAND_LINE.name)]
    assert {(state["lock_state"], state["unlocked"]) for state in heard("doors/front/state")} == {
        ("unknown", None)
    }
    assert all(log.get(site, alarm["number"]).id == alarm["id"] for alarm in heard("alarm"))


def test_a_webhook_receiver_that_trickles_raises_an_alarm(site, monkeypatch):
    monkeypatch.setattr(webhooks, "DELIVERY_TIMEOUT", 0.3)
    with WebDevice() as receiver:
        receiver.trickles = True
        with doorway(site, f'[[webhooks]]\nurl = "http://{receiver.host}/"\nsecret = "{SECRET}"') as service:
            assert "did not answer" in wait_until(lambda: service.alarm("webhook 1"))


@pytest.mark.parametrize(
    ("topic", "locked"), [("lockdown", ["front", "side"]), ("doors/front/lockdown", ["front"])]
)
def test_a_lockdown_is_obeyed_while_doors_are_being_replaced(site, client, monkeypatch, topic, locked):
    def start_after_the_order(door, start=Door.start):
        try:
            client.send(f"accessctl/{topic}", "LOCKDOWN")
            wait_until(lambda: modes.state_of(site, "front").mode is Mode.LOCKDOWN)
        finally:
            start(door)

    def change(draft):
        draft.set("front", {"unlock_seconds": 9})
        draft.set(draft.add_door("Side"), {"entry": "pin"})

    with doorway(site, 'entry = "pin"' + client.config + "remote_lockdown = true") as service:
        client.await_service()
        monkeypatch.setattr(Door, "start", start_after_the_order)
        service.setup.change(COMMAND_LINE, change)
        assert [door for door in service.doors if modes.state_of(site, door).mode is Mode.LOCKDOWN] == locked
