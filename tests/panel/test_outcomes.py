"""The live view, kiosk, log, chart, CSV and metrics all tell the same story."""

import csv
import io
import json
import re

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.demo.visitors import visitor
from accessctl.panel.timing import HEADER
from accessctl.policy.records import Mode
from accessctl.site import audit, log
from accessctl.site.doors import modes
from accessctl.site.people import people, pins, rules
from tests.panel.running import running
from tests.rigs.web import WebDevice
from tests.support import wait_until


@pytest.fixture
def panel(enrolled_site):
    with WebDevice() as relay:
        door = f'entry = "face_or_pin"\nlock = {{ kind = "shelly", host = "{relay.host}" }}'
        with running(enrolled_site, door) as panel:
            panel.relay, panel.member = relay, people.named(panel.site, "ORL 5")
            panel.pin = pins.issue_pin(panel.site, COMMAND_LINE, panel.member.id)
            yield panel


@pytest.mark.parametrize(
    ("outcome", "tone", "title", "decision"),
    [
        ("granted", "good", "Welcome", "allowed"),
        ("refused", "bad", "Not admitted", "refused"),
        ("shadow", "plain", "Welcome", "allowed"),
        ("failed", "warn", "The lock did not answer", "allowed"),
    ],
)
def test_every_view_shows_the_same_outcome(panel, outcome, tone, title, decision):
    admin, kiosk, script = panel.signed_in(), panel.kiosk(), panel.script()
    people.change(panel.site, COMMAND_LINE, panel.member.id, suspended=outcome == "refused")
    modes.set_mode(panel.site, COMMAND_LINE, "front", Mode.SHADOW if outcome == "shadow" else Mode.NORMAL)
    panel.relay.status = 500 if outcome == "failed" else 200
    followed = log.follow(panel.site, log.Filter(panel.member.id), 0)

    assert panel.visit(5).outcome == outcome
    assert [face["tone"] for face in wait_until(lambda: admin.scene("/doors/front/view")["faces"])] == [tone]
    assert kiosk.do("/kiosk/pin", pin=panel.pin).json()["title"] == title

    rows = list(csv.DictReader(io.StringIO(admin.get(f"/log.csv?person_id={panel.member.id}").text)))
    granted = 2 * (outcome == "granted")
    assert [(r["outcome"], r["granted"], r["decision"]) for r in rows] == [
        (outcome, str(bool(granted)), decision)
    ] * 2
    assert [event.outcome for event in next(followed)] == [outcome] * 2
    assert len(script.get("/api/v1/events?outcome=granted").json()["events"]) == granted
    assert len(script.get(f"/api/v1/events?outcome={outcome}").json()["events"]) == 2
    assert f">{granted} granted<" in admin.get("/").text
    counted = re.findall(r'kind="(?:visit|pin)",outcome="(\w+)"', script.get("/api/v1/metrics").text)
    assert counted == [outcome] * 2


def test_a_relay_that_failed_to_lock_is_never_shown_as_locked(panel):
    admin, script = panel.signed_in(), panel.script()
    panel.relay.status = 500
    assert "did not confirm" in admin.submit("/doors/front/unlock").json()["error"]
    assert audit.latest(panel.site, COMMAND_LINE, 1)[0].action == "asked to unlock a door"
    page, metrics = admin.get("/").text, script.get("/api/v1/metrics").text
    assert ("Lock state unknown" in page, ">Locked<" in page, "by admin" in page) == (True, False, True)
    assert 'lock_state="unknown"} 1' in metrics and "accessctl_door_unlocked{" not in metrics
    (door,) = script.get("/api/v1/health").json()["doors"]
    assert (door["lock_state"], door["unlocked"]) == ("unknown", None)

    panel.relay.status = 200
    wait_until(lambda: ">Locked<" in admin.get("/").text)
    assert "failed to unlock" in json.dumps(script.get("/api/v1/health").json()["alarms"])
    admin.do("/doors/front/acknowledge", alarm="unlock")
    wait_until(lambda: script.get("/api/v1/health").json()["ok"])


def test_a_request_that_was_held_up_on_the_network_opens_nothing(panel):
    admin, kiosk = panel.signed_in(), panel.kiosk()
    for client, page in ((admin, "/"), (kiosk, "/kiosk")):
        client.headers[HEADER] = str(float(client.get(page).headers[HEADER]) - 40)
    assert "too old" in admin.submit("/doors/front/unlock").json()["error"]
    assert kiosk.do("/kiosk/pin", pin=panel.pin).json()["title"] == "Not admitted"
    assert "on" not in panel.relay.orders


def test_after_a_typo_the_kiosk_asks_only_for_the_pin(enrolled_site):
    with running(enrolled_site, 'entry = "face_and_pin"') as panel:
        kiosk = panel.kiosk()
        pin = pins.issue_pin(panel.site, COMMAND_LINE, people.named(panel.site, "ORL 5").id)
        panel.camera.picture = visitor(5)
        wait_until(lambda: kiosk.scene("/kiosk/view")["title"] == "Enter your PIN")
        assert kiosk.do("/kiosk/pin", pin="1234").json()["hint"] == "Enter your PIN again."
        assert kiosk.scene("/kiosk/view")["title"] == "Enter your PIN"
        assert kiosk.do("/kiosk/pin", pin=pin).json()["title"] == "Welcome"


def test_the_dashboard_asks_who_may_use_a_new_door(enrolled_site):
    assert enrolled_site.db
    enrolled_site.close()
    with running(enrolled_site, '[doors.lab]\ncamera = "absent.mp4"') as panel:
        admin = panel.signed_in()
        assert re.findall(r"Who may use (\w+)", admin.get("/").text) == ["Lab"]
        assert "Every door except Lab" in admin.get("/rules").text
        admin.do("/doors/lab/rules", shared="true")
        assert "Who may use" not in admin.get("/").text
        assert rules.sharing(panel.site) == {"front": True, "lab": True}
