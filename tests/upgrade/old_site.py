"""A site and a backup that the code of commit c7686c2 made: database revision 0002, backup format 1."""

import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import asdict
from pathlib import Path

import pytest

from accessctl import shipped
from accessctl.actor import COMMAND_LINE
from accessctl.policy.records import Mode
from accessctl.site import audit, log
from accessctl.site.doors import modes
from accessctl.site.enrollment import photos
from accessctl.site.people import people, pins, rules
from accessctl.site.staff import admins, tokens
from tests.support import program

COMMIT = "c7686c2"
HERE = Path(__file__).parent


def unpack_fixture(folder):
    with zipfile.ZipFile(HERE / f"{COMMIT}.zip") as archive:
        archive.extractall(folder)


def check_out(folder):
    found = subprocess.run(
        [program("git"), "-C", HERE.parents[1], "archive", "--format=zip", COMMIT], capture_output=True
    )
    if found.returncode:
        pytest.skip(f"needs a git checkout whose history has {COMMIT}")
    with zipfile.ZipFile(io.BytesIO(found.stdout)) as archive:
        archive.extractall(folder)
    # The old code looks for the face models in the mediapipe package, which today's does not install.
    (folder / "mediapipe-0.10.18.dist-info").mkdir()
    (folder / "mediapipe-0.10.18.dist-info/METADATA").write_text("Name: mediapipe\nVersion: 0.10.18\n")
    (folder / "mediapipe/modules").mkdir(parents=True)
    for kind in "face_detection", "face_landmark":
        (folder / "mediapipe/modules" / kind).symlink_to(shipped.MODELS / "mediapipe")


def run_old(checkout, *arguments):
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=checkout, env=environment, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def assert_whole(site, folder):
    """Compare the site with what the old code said of it in ``facts.json``."""
    facts = json.loads((folder / "facts.json").read_text())

    def same_fields(now, then):
        now = json.loads(json.dumps(list(now), default=str))
        return [{name: row[name] for name in then[0]} for row in now] == then

    assert same_fields(map(asdict, people.everybody(site)), facts["people"])
    for row in facts["log"]:
        if row["relay"] == "ordered":
            row |= {"outcome": "unconfirmed", "granted": False}
    assert same_fields(map(log.as_row, log.everything(site, log.EVERYTHING)), facts["log"])
    zoe = people.named(site, "Zoë")
    assert pins.holder_of(site, facts["pin"]) == zoe.id
    assert all(
        photos.portrait(site, face.id).endswith(b"\xff\xd9") for face in photos.of_person(site, zoe.id)
    )
    assert log.picture(site, COMMAND_LINE, facts["log"][1]["number"])
    assert [tokens.holder_of(site, facts[kind]).name for kind in ("token", "kiosk")] == ["Script", "Tablet"]
    renamed = [one.person for one in audit.latest(site, COMMAND_LINE, 100) if one.action == "renamed"]
    assert renamed == [None, "Banned", "Zoë"]
    assert admins.sign_in(site, "Ada", facts["password"], "here")
    schedule = rules.schedule(site)
    (cleaners,) = people.get(site, people.named(site, "Visitor").id).groups
    assert [(rule.door, str(rule.hours)) for rule in schedule.rules if rule.group_id == cleaners] == [
        ("back", "Mon-Fri 22:00-06:00")
    ]
    assert list(schedule.holidays.values()) == ["Christmas Eve"]
    assert [modes.state_of(site, door).mode for door in ("front", "back")] == [Mode.NORMAL, Mode.LOCKDOWN]
    assert rules.sharing(site) == {"front": True, "back": True}
    assert str(site.zone) == "Europe/Prague"
