"""What was asked for before a lockdown, or during a stall, opens nothing after it."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.service.door import PRESS_TIMEOUT
from accessctl.site import log
from accessctl.site.doors import decisions, modes
from accessctl.site.staff import admins
from accessctl.store.events import EVERYTHING, Kind, Outcome, Relay
from tests.panel.running import PASSWORD, Visitor
from tests.rigs.doorway import doorway
from tests.rigs.servers import mosquitto, mqtt_client
from tests.rigs.web import WebDevice
from tests.support import free_port, wait_until


@pytest.fixture
def relay():
    with WebDevice() as device:
        device.config = f'unlock_seconds = 60\nlock = {{ kind = "shelly", host = "{device.host}" }}\n'
        yield device


def test_an_unlock_decided_just_before_a_lockdown_is_not_sent_after_it(site, relay, monkeypatch):
    decide = decisions.decide

    def overtaken(*arguments):
        event = decide(*arguments)
        modes.set_mode(site, COMMAND_LINE, "front", Mode.LOCKDOWN)
        wait_until(lambda: service.door("front").status().mode is Mode.LOCKDOWN)
        return event

    monkeypatch.setattr(decisions, "decide", overtaken)
    with doorway(site, relay.config) as service:
        event = service.door("front").unlock(COMMAND_LINE)
    assert (event.outcome, event.relay, "on" in relay.orders) == (Outcome.FAILED, Relay.CANCELLED, False)
    assert service.logged(Kind.REMOTE) == [event]


def test_a_lockdown_that_was_lifted_and_set_again_unseen_still_relocks(site, relay, monkeypatch):
    with doorway(site, relay.config) as service:
        door = service.door("front")
        modes.set_mode(site, COMMAND_LINE, "front", Mode.LOCKDOWN)
        wait_until(lambda: door.status().mode is Mode.LOCKDOWN)
        with monkeypatch.context() as patch:
            patch.setattr(door.controller, "follow_mode", lambda: None)
            modes.set_mode(site, COMMAND_LINE, "front", Mode.NORMAL)
            assert door.unlock(COMMAND_LINE).granted
            modes.set_mode(site, COMMAND_LINE, "front", Mode.LOCKDOWN)
        wait_until(lambda: not relay.is_on)


def test_what_is_sent_to_a_stopped_process_opens_nothing_when_it_goes_on(site, relay):
    port, panel_port = free_port(), free_port()
    site.config_file.write_text(
        f'panel.port = {panel_port}\nmqtt = {{ host = "127.0.0.1", port = {port}, remote_unlock = true }}\n'
        f'[doors.front]\ncamera = "absent.mp4"\nexit_button = {{ kind = "mqtt", topic = "exit" }}\n'
        + relay.config
    )
    admins.add(site, COMMAND_LINE, "admin", COMMAND_LINE.role, PASSWORD)
    command = [sys.executable, "-m", "accessctl", "run"]
    with (
        mosquitto(port),
        mqtt_client(port) as client,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as service,
        Visitor(base_url=f"http://127.0.0.1:{panel_port}", trust_env=False, timeout=60) as admin,
        ThreadPoolExecutor(1) as browser,
    ):
        try:
            assert any("Panel:" in line for line in service.stderr)
            admin.sign_in("admin")
            wait_until(lambda: client.heard.get("accessctl/status") == ["online"])
            service.send_signal(signal.SIGSTOP)
            answer = browser.submit(admin.submit, "/doors/front/unlock")
            client.publish("exit", "ON")
            client.publish("accessctl/doors/front/unlock", "UNLOCK")
            time.sleep(PRESS_TIMEOUT + 0.5)
            service.send_signal(signal.SIGCONT)
            assert Refusal.STALE in answer.result().text
            wait_until(lambda: sum(e.reason == Refusal.STALE for e in log.everything(site, EVERYTHING)) == 3)
        finally:
            service.kill()
    assert "on" not in relay.orders
