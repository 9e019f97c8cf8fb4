"""The commands at a server and at a host, as the manual gives them."""

import io
import json
import tomllib

import pytest

from accessctl import shipped
from accessctl.actor import COMMAND_LINE
from accessctl.cli.app import run
from accessctl.errors import UserError
from accessctl.service.service import Service
from accessctl.site.doors import modes
from accessctl.site.doors.setup.draft import revision
from accessctl.site.hosts import door_sections, registry
from tests.hosts.live import fall_silent, report, start_host, start_server


@pytest.fixture
def accessctl(capsys, monkeypatch):
    def call(folder, *arguments, typed="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            run(["--site", str(folder), *arguments])
        said = capsys.readouterr()
        assert status in (None, ended.value.code or 0), said
        return said

    return call


def findings(accessctl, folder):
    rows = map(json.loads, accessctl(folder, "doctor", "--json", status=None).out.splitlines())
    return [f"{row['status']} {row['check']}: {row['detail']}" for row in rows]


def has(lines, start):
    return any(line.startswith(start) for line in lines)


def test_a_host_is_added_joins_and_is_removed(building, accessctl, tmp_path):
    building.configure("[doors]\n")
    server, machine = building.site.folder, tmp_path / "new machine"
    assert "no door yet" in accessctl(server, "door", "list").err
    code = accessctl(server, "hosts", "add", "north", "--door", "lab", "--door", "shop").out
    assert code.count("\n") == 1
    assert has(found := findings(accessctl, server), "warning host north: has not joined")
    assert has(found, "warning service: not running")

    assert "cut short" in accessctl(machine, "hosts", "join", typed=code[:-30], status=1).err
    assert "host north" in accessctl(machine, "hosts", "join", typed=code).err
    config = (machine / "config.toml").read_text()
    assert list(tomllib.loads(config)["doors"]) == ["lab", "shop"]
    assert "front" not in config
    (machine / "config.toml").write_text('[doors.lab]\nentry = "pin"\n[doors.attic]\nentry = "pin"\n')
    found = findings(accessctl, machine)
    for start in ("ok server", "failed copy", "failed shop door", "failed attic door"):
        assert has(found, start), found

    doors = list(map(json.loads, accessctl(server, "door", "list", "--json").out.splitlines()))
    assert [(door["id"], door["host"], door["entry"]) for door in doors] == [
        ("lab", "north", None),
        ("shop", "north", None),
    ]
    assert "--yes" in accessctl(server, "hosts", "remove", "north", status=1).err
    accessctl(server, "hosts", "remove", "north", "--yes")
    assert "removed" in accessctl(server, "hosts", "list").out
    assert has(findings(accessctl, machine), "failed server: This host was removed")
    accessctl(server, "hosts", "forget", "north", "--yes")
    assert "no door hosts" in accessctl(server, "hosts", "list").err


def test_commands_reach_a_hosts_door_and_say_when_they_have_not(building, accessctl):
    start_server(building)
    building.person("Ada")
    host, server = start_host(building), building.site.folder
    assert "lab: unlocked" in accessctl(server, "door", "unlock", "lab").err
    assert "asked to unlock" in accessctl(server, "log", "--door", "lab").out
    fall_silent(building, host)
    for command in ("people suspend Ada", "people erase Ada --yes", "door mode lockdown", "door list"):
        assert "have not yet reached the host lab" in accessctl(server, *command.split()).err
    (row,) = map(json.loads, accessctl(server, "hosts", "list", "--json").out.splitlines())
    assert (row["state"], row["unsent_events"], bool(row["behind_since"])) == ("silent", None, True)


def test_doctor_at_the_server_names_each_hosts_trouble(building, accessctl, monkeypatch):
    monkeypatch.setattr("accessctl.site.hosts.status.SILENT_SECONDS", 55)  # However slow this machine is.
    building.configure("[doors]\n")
    well, silent, confused = (building.add_host(name) for name in ("a", "b", "c"))
    building.settle()
    fall_silent(building, silent)
    with Service(well.site) as service:
        health = service.own_health()
    alarm = {"door": "c", "name": "camera", "message": "no picture", "since": "2020-01-01T00:00Z"}
    report(building, confused, {"alarms": [alarm]})
    report(building, well, health | {"alarms": []})
    found = findings(accessctl, building.site.folder)
    for start in (
        "ok hosts: in touch and up to date: 1 of 3",
        "failed host b: out of touch since",
        'failed host c: does not run its door "c"',
        "warning host c: c: no picture",
    ):
        assert has(found, start), found


def test_a_restart_keeps_a_hosts_doors_and_the_server_cannot_take_their_ids(building):
    registry.add(building.site, COMMAND_LINE, "north", ["lab"])
    modes.set_mode(building.site, COMMAND_LINE, "front", modes.Mode.LOCKDOWN)
    modes.register_doors(building.site)
    assert modes.state_of(building.site, "lab").mode == "normal"
    building.configure("[doors.lab]\n")
    with pytest.raises(UserError, match="so has the host north"):
        modes.register_doors(building.site)


def test_a_server_can_give_up_its_last_door_in_the_panel(building):
    admin = (server := start_server(building)).signed_in()
    admin.do("/doors/front/remove", revision=revision(building.site))
    assert server.service.doors == {}
    assert tomllib.loads(building.site.config_file.read_text())["doors"] == {}
    person = building.person("Ada", consent_taken_by="admin")
    for page in ("/", "/start", "/doors", "/admins", "/rules", "/passes", f"/people/{person}/enroll"):
        admin.get(page).raise_for_status()
    admin.do("/doors/new", name="Side", source="none", revision=revision(building.site))
    assert list(server.service.doors) == ["side"]


@pytest.mark.parametrize(
    "before",
    [
        shipped.CONFIG.read_text().replace("camera = 0", "camera = 3"),
        "\ufeff[doors]\r\nfront = { camera = 3 }\r\n",
        "doors.front.camera = 3\n",
        '[doors."front"]\ncamera = 3\n',
    ],
)
def test_a_machines_only_door_keeps_its_wiring_under_the_hosts_id(site, before):
    site.config_file.write_bytes(before.encode())
    door_sections.match(site, ["lab", "shop"])
    assert {door: one.camera.get_secret_value() for door, one in site.settings.doors.items()} == {
        "lab": "3",
        "shop": "1",
    }
