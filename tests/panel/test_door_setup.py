"""Doors are added, changed and removed while the service runs."""

import os

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import StoreError
from accessctl.policy.records import Mode
from accessctl.site import audit
from accessctl.site.doors import modes, relock
from accessctl.site.people import people, pins, rules
from accessctl.site.upkeep import checklist
from tests.panel.running import running
from tests.panel.setting_up import Installer, device
from tests.rigs.servers import mosquitto, mqtt_client
from tests.rigs.web import WebDevice
from tests.rigs.web_camera import WebCamera
from tests.support import free_port, wait_until

ENTRY = {"entry": "face", "unlock_seconds": "0.2", "visit.liveness": "off", "alarm_when_forced": "on"}


@pytest.fixture
def installer(panel):
    return Installer(panel)


def http_lock(relay):
    return device("lock", "http", unlock_url=f"http://{relay.host}/on", lock_url=f"http://{relay.host}/off")


def test_a_new_door_runs_at_once_admits_nobody_and_leaves_the_others_alone(panel, installer):
    front = panel.service.door("front")
    pin = pins.issue_pin(panel.site, COMMAND_LINE, people.add(panel.site, COMMAND_LINE, "Ada").id)
    assert installer.save("new", name="Dílna <2>", source="none") == "/doors/dilna-2/set-up/lock"
    assert installer.config["doors"]["dilna-2"] == {"name": "Dílna <2>", "camera": "none", "entry": "pin"}
    assert installer.audited().startswith("added a door: dilna-2")
    assert "Who may use Dílna &lt;2&gt;?" in installer.page("entry", "dilna-2")
    assert not panel.service.door("dilna-2").keypad.enter(pin).allowed
    rules.share_rules(panel.site, COMMAND_LINE, "dilna-2", True)
    assert panel.service.door("dilna-2").keypad.enter(pin).granted
    assert "Another door has that name" in installer.refusal("new", name="FRONT", source="none")

    removed = panel.service.door("dilna-2")
    installer.save("dilna-2/remove")
    assert not removed.is_turning and list(installer.config["doors"]) == ["front"]
    assert "needs one door" in installer.refusal("front/remove")
    installer.save("new", name="Dílna <2>", source="none")
    assert not panel.service.door("dilna-2-2").keypad.enter(pin).allowed
    assert panel.service.door("front") is front and front.is_turning


def test_the_default_door_of_a_file_that_names_none_stays_when_one_is_added(panel, installer):
    panel.site.config_file.write_text("panel.port = 0")
    installer.save("reload")
    installer.save("new", name="门", source="none")
    assert list(installer.config["doors"]) == list(panel.service.doors) == ["front", "door"]


@pytest.mark.parametrize(
    ("path", "fields", "words"),
    [
        ("front/entry", ENTRY | {"unlock_seconds": "600"}, "Seconds that it stays unlocked: Input should be"),
        ("front/entry", ENTRY | {"unlock_seconds": "five"}, "must be a number"),
        ("front/entry", ENTRY | {"unlock_seconds": "nan"}, "finite"),
        ("front/entry", ENTRY | {"hold_open": "sat 9:00-5:00"}, "all night"),
        ("front/entry", ENTRY | {"entry": "card"}, "needs a card reader"),
        ("front/entry", ENTRY | {"name": "x" * 5000}, "one line of at most"),
        ("front/picture", {"left": "60", "right": "40"}, "shares of the picture"),
        ("front/picture", {"aspect": "wide"}, "16:9"),
        ("front/camera", {"source": "none"}, "needs a camera"),
        ("front/lock", device("lock", "shelly"), "Relay's address: this must be filled in"),
        ("front/lock", device("lock", "mqtt", topic="relay"), "MQTT"),
        ("front/lock", {"lock.kind": "magic"}, "from the list"),
        ("side/entry", ENTRY, "no such door"),
    ],
)
def test_a_bad_change_is_refused_in_words(installer, path, fields, words):
    assert words in installer.refusal(path, **fields)


def test_a_device_that_does_not_work_is_saved_only_on_request(panel, installer):
    camera = {"source": "network", "address": f"rtsp://127.0.0.1:{free_port()}/door"}
    assert "refused the connection. Check the port" in installer.refusal("front/camera", **camera)
    assert installer.audited() == "tried settings that did not work: front.camera"
    with WebDevice() as relay:
        relay.status = 500
        assert "HTTP 500" in installer.refusal("front/lock", **http_lock(relay))
        installer.save("front/lock", **http_lock(relay), untried="on")
        assert "failed to unlock: it answered HTTP 500" in installer.client.do("/doors/front/lock/test").text
        installer.save("front/lock", **{"lock.kind": "simulated"})
        assert "former relay of front did not confirm" in installer.page("lock")
        relay.status = 200
        wait_until(lambda: relay.orders)
    installer.save("front/camera", **camera, untried="on")
    assert "Check the port" in installer.client.do("/doors/front/picture/check").text
    wait_until(lambda: 'href="/doors/front/set-up/camera"' in installer.client.get("/").text)
    with WebCamera() as working:
        installer.save("front/camera", source="network", address=f"http://{working.host}/video")
        wait_until(lambda: panel.service.door("front").status().camera_ok)
        wait_until(lambda: [alarm.name for alarm in panel.service.alarms.active()] == ["unlock"])


def test_a_replaced_relay_is_switched_off_and_a_lockdown_stays(panel, installer):
    with WebDevice() as old, WebDevice() as new:
        installer.save("front/entry", **ENTRY | {"unlock_seconds": "60"})
        installer.save("front/lock", **http_lock(old))
        assert "should open now" in installer.client.do("/doors/front/lock/test").text
        assert old.is_on and checklist.tested_locks(panel.site)
        installer.save("front/lock", **http_lock(new))
        assert not old.is_on and "on" not in new.orders and not checklist.tested_locks(panel.site)
        assert new.host in (panel.site.folder / relock.LAST_RUN).read_text()
        modes.set_mode(panel.site, COMMAND_LINE, "front", Mode.LOCKDOWN)
        installer.save("front/entry", **ENTRY | {"hold_open": "always"})
        assert "no order was sent: lockdown" in installer.client.do("/doors/front/lock/test").text
        assert "on" not in new.orders


def test_settings_that_a_form_does_not_show_are_kept(site):
    others = 'camera_size = [800, 600]  # the most that it gives\nhold_open = ["Sun  03:00-03:01"]'
    with running(site, others) as panel:
        installer, before = Installer(panel), site.config_file.read_text()
        shown = ENTRY | {"hold_open": "Sun 03:00-03:01", "visit.smallest_face": "48"}
        installer.save("front/entry", **shown | {"name": "Main"})
        assert site.config_file.read_text().replace('name = "Main"\n', "") == before
        assert installer.audited() == "changed a door: front.name"


def test_the_picture_turns_and_a_member_still_gets_in(enrolled):
    installer = Installer(enrolled)
    installer.save("front/picture", quarter_turns="1", aspect="16:9")
    assert wait_until(lambda: enrolled.service.door("front").lookout.view).frame.image.shape[:2] == (853, 480)
    installer.save("front/picture", quarter_turns="3", left="20")
    assert "camera_aspect" not in installer.config["doors"]["front"]
    assert enrolled.visit(5).granted


def test_an_edit_by_hand_is_never_lost_or_put_in_force_unasked(panel, installer):
    path, opened_at = panel.site.config_file, installer.revision
    path.write_text(path.read_text() + "# a note\n")
    assert "since this page was opened" in installer.refusal("front/entry", **ENTRY, revision=opened_at)
    good = path.read_text() + '[doors.side]\nentry = "pin"\n'
    path.write_text(good + "typo = 1")
    assert "typo: unknown key" in installer.client.get("/doors").text
    assert "typo: unknown key" in installer.refusal("reload")
    path.write_text(good)
    assert "edited by hand" in installer.refusal("front/entry", **ENTRY)
    installer.save("reload")
    assert list(panel.service.doors) == ["front", "side"]
    assert installer.audited() == "put an edit of config.toml in force: side"


def test_a_change_that_cannot_be_audited_or_written_is_not_made(panel, installer, monkeypatch):
    def fail(*arguments, **options):
        raise StoreError("The disk is full.")

    before = panel.site.config_file.read_bytes(), panel.service.doors
    with monkeypatch.context() as patched:
        patched.setattr(audit, "record", fail)
        assert installer.client.submit("/doors/front/picture", revision=installer.revision, left=9).is_error
    assert (panel.site.config_file.read_bytes(), panel.service.doors) == before
    (panel.site.folder / f".config.toml.{os.getpid()}.partial").symlink_to(
        panel.site.folder / "no" / "folder"
    )
    assert "cannot be written" in installer.refusal("front/picture", left="9")
    assert installer.audited().startswith("signed in")


def test_mqtt_devices_are_set_up_and_tested_without_a_restart(panel, installer):
    port, other_port = free_port(), free_port()
    assert "cannot be reached" in installer.refusal("broker", host="127.0.0.1", port=port)
    inputs = device("contact", "mqtt", topic="reed") | device("exit_button", "mqtt", topic="exit")
    with (
        mosquitto(port),
        mqtt_client(port) as client,
        mosquitto(other_port),
        mqtt_client(other_port) as other,
    ):
        installer.save("broker", host="127.0.0.1", port=port)
        installer.save("front/lock", **device("lock", "mqtt", topic="relay"))
        assert "the same connection" in installer.refusal(
            "front/inputs", **device("exit_button", "mqtt", topic="relay")
        )
        installer.save("front/inputs", **inputs)
        assert "nothing has been heard" in installer.page("inputs")
        client.publish("reed", '{"contact": true}', retain=True)
        wait_until(lambda: "the door is closed" in installer.page("inputs"))
        client.publish("exit", "ON")
        wait_until(lambda: "ON" in client.heard.get("relay", []))
        client.publish("exit", "OFF")
        wait_until(lambda: "pressed once" in installer.page("inputs"))

        installer.save("front/readers", **device("reader", "mqtt", topic="cards"))
        wait_until(
            lambda: client.publish("cards", "4567890") and "A card was read" in installer.page("cards")
        )
        installer.save("front/readers/0/remove")
        assert not panel.service.door("front").settings.readers

        installer.save("new", name="Side", source="none")
        discovered = wait_until(lambda: [topic for topic in list(client.heard) if "side_lock" in topic])[0]
        installer.save("side/remove")
        wait_until(lambda: client.heard[discovered][-1] == "")

        installer.save("broker", host="127.0.0.1", port=other_port)
        wait_until(lambda: other.heard.get("accessctl/status") == ["online"])
        other.publish("exit", "ON")
        wait_until(lambda: "ON" in other.heard.get("relay", []))
        assert client.heard["relay"].count("ON") == 1


def test_lights_are_set_up_and_removed_and_then_the_broker_too(site):
    port, topic = free_port(), {"topic": "light", "off": "off"}
    lights = device("feedback.granted", "mqtt", **topic, on="green")
    lights |= device("feedback.refused", "mqtt", **topic, on="red")
    with mosquitto(port), mqtt_client(port) as client, running(site) as panel:
        installer = Installer(panel)
        installer.save("broker", host="127.0.0.1", port=port, remote_lockdown="on")
        assert site.settings.mqtt.remote_lockdown and not site.settings.mqtt.remote_unlock
        installer.save("front/lights", **lights)
        assert 'value="green"' in installer.page("lights")
        wait_until(
            lambda: installer.client.do("/doors/front/lock/test") and "green" in client.heard.get("light", [])
        )

        button = device("exit_button", "mqtt", topic="light", on="red")
        assert "the same connection" in installer.refusal("front/inputs", **button)
        assert "of a lock" in installer.refusal("front/lock", **device("lock", "mqtt", topic="light"))
        order = device("feedback.looking", "mqtt", topic="accessctl/doors/front/unlock", on="UNLOCK")
        assert "own topics" in installer.refusal("front/lights", **order)

        assert "First remove those of Front" in installer.refusal("broker/remove")
        installer.save("front/lights")
        installer.save("broker/remove")
        assert "mqtt" not in installer.config and installer.audited() == "removed the MQTT broker: mqtt"
        wait_until(lambda: client.heard["accessctl/status"][-1] == "offline")


def test_the_api_is_let_unlock_a_door_and_stopped_again(panel, installer):
    script = panel.script()
    for ticked, status in ({"api_unlock": "on"}, 204), ({}, 403):
        installer.save("front/entry", **ENTRY | ticked)
        assert installer.audited().endswith("front.api_unlock")
        answer = script.post("/api/v1/doors/front/unlock")
        assert answer.status_code == status, answer.text


def test_a_relay_that_is_left_behind_on_another_broker_is_pointed_out(site):
    broker = f'[mqtt]\nhost = "127.0.0.1"\nport = {free_port()}'
    with running(site, 'lock = { kind = "mqtt", topic = "relay" }', broker) as panel:
        installer = Installer(panel)
        installer.save("broker", host="127.0.0.1", port=free_port(), untried="on")
        assert "former relay of front did not confirm" in installer.client.get("/doors").text


def test_a_relays_report_that_it_is_on_cannot_be_made_to_press_an_exit_button(site):
    lock = 'lock = { kind = "mqtt", topic = "relay", state_topic = "state" }'
    with running(site, lock, f'[mqtt]\nhost = "127.0.0.1"\nport = {free_port()}') as panel:
        installer, button = Installer(panel), {"topic": "state", "momentary": "on"}
        refusal = installer.refusal("front/inputs", **device("exit_button", "mqtt", **button))
        assert "the same connection" in refusal
        installer.save("front/inputs", **device("exit_button", "mqtt", **button, field="input"))
