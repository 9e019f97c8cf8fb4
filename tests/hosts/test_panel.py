"""One panel and one API for the doors of every host."""

import json

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.demo.visitors import visitor
from accessctl.panel.server import serving
from accessctl.site import audit, log, portraits
from accessctl.site.hosts import pictures, status
from accessctl.site.hosts.pictures import Picture
from accessctl.site.people import people
from accessctl.site.staff import tokens
from tests.hosts.live import await_state, fall_silent, report, start_host, start_server
from tests.panel.running import Visitor
from tests.support import wait_until


@pytest.fixture
def server(building):
    return start_server(building)


def door_of(script, door):
    return next(one for one in script.get("/api/v1/health").json()["doors"] if one["id"] == door)


def test_a_hosts_door_is_watched_enrolled_at_unlocked_held_and_locked_down(building, server):
    host, admin, script = start_host(building), server.signed_in(), server.script()
    assert all(text in admin.get("/").text for text in ("Front", "Wet lab", "Last contact"))
    assert door_of(script, "lab").items() >= {"host": "lab", "known": True, "mode": "normal"}.items()

    person = building.person("Ada", consent_taken_by="admin")
    host.camera.picture = visitor(5, 1)
    assert wait_until(lambda: admin.scene("/doors/lab/view")["faces"])
    assert admin.get("/doors/lab/view").content.startswith(b"\xff\xd8")

    def shoot():
        shot = {"door": "lab", "take": "true", "prompt": "look here"}
        return admin.do(f"/people/{person}/capture/door", **shot).json().get("receipt")

    assert wait_until(shoot)["accepted"]
    door = host.service.door("lab")
    assert wait_until(lambda: shoot() and door.coaching) == "look here"
    wait_until(lambda: host.service.gallery.edition.recognizer.members)
    door.lookout.look_again()
    wait_until(lambda: any(event.granted and event.person == "Ada" for event in building.log("lab")))
    wait_until(lambda: any("Ada" in face["label"] for face in admin.scene("/doors/lab/view")["faces"]))
    host.camera.picture = None

    assert admin.do("/doors/lab/unlock").json() == {"say": "Unlocked for 0.2 seconds."}
    assert script.post("/api/v1/doors/lab/unlock").status_code == 204
    admin.do("/doors/lab/hold", until="1h")
    wait_until(lambda: door_of(script, "lab")["held_open"])
    admin.do("/mode", mode="lockdown")
    wait_until(lambda: door_of(script, "lab")["held_open"] is False)
    assert door_of(script, "front")["mode"] == "lockdown"
    assert "lockdown" in admin.submit("/doors/lab/unlock").json()["error"]
    assert "Remote unlock" in admin.get("/doors/lab/watch").text


def test_a_silent_host_is_not_known_and_every_page_says_what_has_not_reached_it(
    building, server, monkeypatch
):
    monkeypatch.setattr(status, "GRACE_SECONDS", 0.1)
    person = building.person("Ada")
    host, admin, script = start_host(building), server.signed_in(), server.script()
    fall_silent(building, host)
    assert "not yet reached" not in admin.get("/people").text
    door = door_of(script, "lab")
    assert (door["known"], door["lock_state"], door["name"]) == (False, "unknown", "Wet lab")
    assert {door[name] for name in ("unlocked", "held_open", "camera_ok", "recognizer_ok")} == {None}
    assert 'accessctl_door_known{door="lab"} 0.0' in script.get("/api/v1/metrics").text
    assert "Not known" in admin.get("/").text
    wait_until(lambda: "lab has not been heard" in admin.get("/").text)

    suspended = script.patch(f"/api/v1/people/{person}", json={"suspended": True})
    assert suspended.headers["X-Hosts-Behind"] == host.id
    for page in ("/", "/people", f"/people/{person}", "/rules", "/passes", "/hosts"):
        assert "have not yet reached the host lab" in admin.get(page).text, page
    assert "not in force everywhere" in admin.do("/doors/lab/mode", mode="lockdown").json()["say"]
    assert admin.do("/doors/front/mode", mode="shadow").json() == {"say": "Front is in shadow mode."}
    assert "Lockdown pending" in admin.get("/").text
    refused = admin.submit("/doors/lab/unlock")
    assert (refused.status_code, refused.json()["error"][:12]) == (503, "Not unlocked")

    monkeypatch.setattr(status, "GRACE_SECONDS", 30)
    host.network.heal()
    await_state(building, host, "connected")
    wait_until(lambda: "not yet reached" not in admin.get("/").text)
    wait_until(lambda: not server.service.alarms.is_raised(None, "host lab"))
    assert door_of(script, "lab").items() >= {"known": True, "mode_pending": False}.items()
    assert not any(event.allowed for event in log.everything(host.site, log.EVERYTHING))


def test_a_hosts_alarm_is_shown_and_acknowledged_at_the_server(building, server):
    host, admin = start_host(building), server.signed_in()
    host.service.alarms.set("lab", "forced", "the door was opened while locked")
    host.service.alarms.set(None, "backup", "the card is worn out")
    wait_until(lambda: any(event.decided_by == "forced" for event in building.log("lab")))
    wait_until(lambda: "Host lab: the card is worn out" in admin.get("/").text)
    assert admin.get("/").text.count("Wet lab: The door was opened") == 1
    admin.do("/doors/lab/acknowledge", alarm="forced")
    wait_until(lambda: "Wet lab: The door was opened" not in admin.get("/").text)
    assert not host.service.alarms.is_raised("lab", "forced")


def test_a_hosts_own_panel_is_only_a_kiosk(building, server):
    host = start_host(building)
    (line,) = host.running.enter_context(serving(host.service))
    with Visitor(base_url=line.removeprefix("Kiosk: ").removesuffix("/kiosk"), trust_env=False) as tablet:
        for address in ("/", "/setup", "/login", "/people", "/api/v1/health"):
            assert "door host" in (answer := tablet.get(address)).text
            assert answer.status_code == 404
        tablet.open("/kiosk")
        tablet.do("/kiosk/pair", code=tokens.offer_pairing(host.site, COMMAND_LINE, "Tablet", "lab"))
        assert tablet.scene("/kiosk/view")["place"] == "Wet lab"
    refused = server.signed_in().submit("/admins/kiosks", name="Tablet", door="lab")
    assert "on that machine" in refused.json()["error"]


def test_hosts_are_added_listed_and_removed_through_the_api(building, server):
    script = server.script()
    added = script.post("/api/v1/hosts", json={"name": "north", "doors": ["lab", "shop"]})
    assert added.status_code == 201
    code = added.json()["code"]
    for doors in (["lab"], ["front"]):
        assert "already belongs" in script.post("/api/v1/hosts", json={"name": "south", "doors": doors}).text
    (listed,) = script.get("/api/v1/hosts").json()
    assert (listed["state"], listed["doors"], listed["last_contact"]) == ("not joined", ["lab", "shop"], None)

    # Its doors can be named everywhere before it has joined.
    assert script.post(
        "/api/v1/hours", json={"group": "Members", "door": "shop", "hours": "mon 09:00-10:00"}
    ).is_success
    assert script.post("/api/v1/passes", json={"name": "V", "doors": ["shop"], "ends_at": "1h"}).is_success
    assert script.post(
        "/api/v1/alerts",
        json={"name": "A", "url": "json://127.0.0.1:9/", "doors": ["shop"], "kinds": ["forced"]},
    ).is_success
    admin, person = server.signed_in(), building.person("Ada")
    for page in (
        "/log",
        "/rules",
        "/passes",
        "/alerts",
        "/reports?report=access",
        f"/people/{person}",
        "/hosts",
    ):
        assert "Shop" in admin.get(page).text, page
    assert "has not joined" in admin.submit("/doors/shop/hold", until="1h").text
    assert script.post("/api/v1/doors/shop/unlock").status_code == 403

    assert script.post("/api/v1/hosts/north/code").json()["code"] != code
    assert script.delete("/api/v1/hosts/north").status_code == 204
    assert script.get("/api/v1/hosts").json()[0]["state"] == "removed"
    assert admin.get("/doors/shop/watch").status_code == 404
    assert script.post("/api/v1/hosts/north/forget").status_code == 204
    assert script.get("/api/v1/hosts").json() == []
    entries = audit.latest(building.site, COMMAND_LINE, 50)
    assert {"added a host", "made a new join code", "removed a host"} <= {entry.action for entry in entries}
    assert code not in repr(entries) + admin.get("/hosts").text


def test_whatever_a_host_reports_breaks_no_page_and_speaks_for_no_other_door(building, server, monkeypatch):
    host, admin, script = building.add_host("lab"), server.signed_in(), server.script()
    person = building.person("Ada", consent_taken_by="admin")
    own = server.service.own_health()
    profile, door = own["profiles"][0], own["doors"][0]
    alarm = {"door": "lab", "name": "x", "message": "<b>\x1b[2J", "since": "0001-01-01T00:00:00+14:00"}
    for health in (
        {"profiles": 7, "doors": [None, [], {"id": "lab"}], "alarms": {"a": 1}},
        {
            "profiles": [profile | {"id": "lab", "entry": "magic"}],
            "alarms": [alarm | {"since": "2020-01-01T00:00"}],
        },
        {
            "profiles": [profile | {"name": "Mine"}, profile | {"id": "lab", "name": "front", "host": None}],
            "doors": [door | {"open": True}, door | {"id": "lab", "mode": "lockdown", "host": "other"}],
            "alarms": [alarm, alarm | {"door": "front"}, alarm | {"door": None, "name": "forced"}],
        },
    ):
        report(building, host, health)
        for page in ("/", "/doors/lab/watch", "/hosts", f"/hosts/{host.id}", f"/people/{person}", "/log"):
            assert "<b>" not in admin.get(page).raise_for_status().text
    report(building, host, health)
    seen = script.get("/api/v1/health").json()
    assert [(one["name"], one["host"], one["mode"], one["open"]) for one in seen["doors"]] == [
        ("Front", None, "normal", None),
        ("front (lab)", "lab", "normal", None),
    ]
    assert [(one["door"], one["message"]) for one in seen["alarms"] if "<b>" in one["message"]] == [
        ("lab", "<b> [2J"),
        (None, "host lab: <b> [2J"),
    ]

    subject = {"track": 1, "portrait": "AAAA" * 3000}
    for scene in ({}, {"width": 1, "marks": [{"box": "x"}]}, {"width": 1, "marks": [], "subject": subject}):
        monkeypatch.setattr(pictures, "latest", lambda *_, scene=scene: Picture(b"jpeg", scene, 1, 0))
        assert json.loads(admin.get("/doors/lab/view").headers["X-Scene"])["faces"] == []
        assert "no picture" in admin.do(f"/people/{person}/capture/door", door="lab", take="true").text
    assert people.get(building.site, person).faces == 0
    assert not portraits.is_sound(b"")
