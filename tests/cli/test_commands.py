import json
import os
import re
import socket
import subprocess
import sys

import pytest

from tests.faces import PEOPLE, STRANGER, photo_path
from tests.media import scene, standing, write_clip
from tests.rigs.doorway import STILLS
from tests.rigs.servers import RtspServer
from tests.support import shared

ACCESSCTL = [sys.executable, "-m", "accessctl"]


def test_a_persons_whole_life(cli, tmp_path):
    name = "../[red]Zoë"
    enrolled = cli("enroll", name, tmp_path / "absent.jpg", *(photo_path(5, n) for n in range(1, 8)))
    assert (enrolled.code, "absent.jpg: no such file" in enrolled.err) == (1, True)
    assert name in cli("people").out
    found = cli("identify", "--json", photo_path(5, 8), photo_path(26, 8))
    assert [(row["person"], row["candidate"]) for row in found.rows] == [(name, name), (None, name)]
    assert {"file", "score", "reason"} <= found.rows[0].keys()
    cli("people", "rename", name.upper(), "Zoe")
    for command, suspended in (("suspend", True), ("resume", False)):
        cli("people", command, "zoe")
        assert [(row["name"], row["suspended"]) for row in cli("people", "list", "--json").rows] == [
            ("Zoe", suspended)
        ]
    assert cli("retrain", "--json").rows[0]["faces"] == 7
    assert cli("backup", tmp_path / "b.zip").code == 0
    assert "--yes" in cli("people", "erase", "Zoe").err
    assert cli("people", "erase", "Zoe", "--yes").code == 0
    assert cli("restore", tmp_path / "b.zip", "--yes").code == 0
    assert cli("people", "list", "--json").rows == []


def test_enrolling_names_a_strangers_photo_and_missing_consent(cli):
    first = cli("enroll", "Ada", photo_path(STRANGER, 1), *(photo_path(5, n) for n in range(1, 4)))
    assert first.code == 1 and "--same-person" in first.err and "No consent" in first.err
    assert cli("people", "consent", "Ada", "--taken-by", "reception").code == 0
    confirmed = cli("enroll", "Ada", photo_path(STRANGER, 1), "--same-person")
    assert (confirmed.code, confirmed.err) == (0, "Faces added: 1, for Ada. Files refused: 0 of 1.\n")


def test_retraining_is_brief(cli):
    for person in PEOPLE[:8]:
        cli("enroll", f"ORL {person}", photo_path(person, 1))
    assert len(lines := cli("retrain").out.splitlines()) == 3 and "and 3 more" in lines[1]
    assert len(cli("retrain", "--json").rows[0]["few_photos"]) == 8


def test_replay_decides_each_visit_and_logs_none(cli, enrolled_site, tmp_path):
    enrolled_site.config_file.write_text(f"[doors.front]\n{STILLS}")
    cli("people", "suspend", "ORL 6")
    frames = [frame for person in (5, 26, 6) for frame in standing(person, 30) + [scene()] * 30]
    visits = cli("replay", "--json", write_clip(tmp_path / "three.mp4", frames)).rows
    assert [(visit["granted"], visit["person"]) for visit in visits] == [
        (True, "ORL 5"),
        (False, None),
        (False, "ORL 6"),
    ]
    assert visits[2]["reason"] == "suspended"
    assert cli("log", "--json").rows == []


def test_the_log_filters_and_exports(cli, site):
    site.config_file.write_text("[doors.front]\n[doors.lab]")
    cli("door", "mode", "LOCKDOWN")
    cli("door", "mode", "shadow", "--door", "lab")
    assert [row["mode"] for row in cli("door", "list", "--json").rows] == ["lockdown", "shadow"]
    assert len(cli("log", "--door", "lab", "--since", "today", "--json").rows) == 2
    assert cli("log", "-n", 1).out.endswith("mode set to shadow (by the command line)\n")
    assert len(cli("log", "--csv").out.splitlines()) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["enroll", "Somebody"], "Give a name and files"),
        (["enroll", " ", "a.jpg"], "cannot be empty"),
        (["people", "suspend", "Nobody"], "Nobody is called"),
        (["log", "--since", "last week"], "not a time"),
        (["log", "--door", "frnt"], "The doors are: front"),
        (["replay", __file__], "not an MP4"),
        (["backup", "/no/such/folder/b.zip"], "no folder"),
        (["restore", __file__, "--yes"], "not an accessctl backup"),
        (["door", "mode", "normal", "--door", "back"], "The doors are: front"),
        (["--site", __file__, "people"], "Cannot use"),
    ],
)
def test_mistakes_get_a_message(cli, arguments, message):
    result = cli(*arguments)
    assert (result.code, message in result.err) == (1, True)


def test_doctor_says_what_is_wrong_and_how_to_fix_it(cli, site, tmp_path):
    clip = write_clip(tmp_path / "door.mp4", standing(5, 80))
    broken = f'camera = "absent.mp4"\nlock = {{ kind = "serial", port = "{tmp_path}/none" }}'
    site.config_file.write_text(f'[doors.good]\ncamera = "{clip}"\n[doors.bad]\n{broken}')
    cli("people")
    site.database_file.chmod(0o644)
    result = cli("doctor", "--json")
    failed = {row["check"]: row["fix"] for row in result.rows if row["status"] == "failed"}
    assert (result.code, set(failed)) == (1, {"permissions", "bad camera", "bad liveness", "bad lock"})
    assert all(failed.values())
    assert {"good light", "models", "database"} <= {
        row["check"] for row in result.rows if row["status"] == "ok"
    }


def test_a_door_added_later_admits_nobody_until_its_rules_are_chosen(cli, enrolled_site, tmp_path):
    cli("people", "list")
    enrolled_site.config_file.write_text(f"[doors.front]\n[doors.lab]\n{STILLS}")
    replay = ("replay", write_clip(tmp_path / "door.mp4", standing(5, 20)), "--door", "lab", "--json")
    assert [row["rules"] for row in cli("door", "list", "--json").rows] == ["shared", "not chosen"]
    assert [row["reason"] for row in cli(*replay).rows] == ["no access to this door"]
    cli("door", "rules", "lab", "shared")
    assert [row["granted"] for row in cli(*replay).rows] == [True]


def test_verbose_says_why_a_visit_went_as_it_did_without_names(enrolled_site, tmp_path):
    enrolled_site.config_file.write_text(f"[doors.front]\n{STILLS}")
    command = [*ACCESSCTL, "replay", "--verbose", write_clip(tmp_path / "door.mp4", standing(5, 20))]
    remarks = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    steps = r"came into view.*matches member.*threshold.*passed.*allowed by the rule: the hours Mon-Sun"
    assert re.search(steps, remarks, re.DOTALL) and "ORL" not in remarks


def test_the_doors_run_even_if_the_panel_cannot(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        site.config_file.write_text(
            f'panel.port = {taken.getsockname()[1]}\ndoors.front.camera = "absent.mp4"'
        )
        command = ["timeout", "100", *ACCESSCTL, "run"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as service:
            assert any("panel failed" in line for line in service.stdout)
            taken.close()
            assert any("http://127.0.0.1" in line for line in service.stdout)
            service.terminate()


def test_a_new_site_is_private_and_nothing_else_is_printed(tmp_path):
    command = [*ACCESSCTL, "enroll", "A", photo_path(5, 1)]
    result = subprocess.run(command, capture_output=True, text=True, umask=0o022, check=True)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 3)
    assert [path for path in (tmp_path / "site").glob("**/*") if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("arguments", [["--help"], ["people"], ["log"]])
def test_quick_commands_load_no_heavy_library(site, arguments):
    assert site.db
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = subprocess.run(
        [*ACCESSCTL, *arguments], env=environment, capture_output=True, text=True, check=True
    )
    assert [name for name in (" numpy", " cv2", " flask", " alembic") if name in imports.stderr] == []


def test_the_demo():
    output = subprocess.run([*ACCESSCTL, "demo", "--json"], capture_output=True, text=True, check=True)
    rows = [json.loads(line) for line in output.stdout.splitlines()]
    assert [(row["granted"], row["person"]) for row in rows[:5]] == [
        *((True, f"ORL {person}") for person in (5, 6, 10)),
        *[(False, None), (False, "ORL 22")],
    ]
    assert (len(rows), rows[5]["granted"]) == (6, False)
    assert "liveness is turned OFF" in output.stderr


@pytest.mark.parametrize(
    ("clip", "expected"), [("0001_00_00_01", (True, "0001")), ("0004_01_00_01", (False, None))]
)
def test_a_live_door_on_an_rtsp_stream(cli, site, tmp_path, clip, expected):
    cli("enroll", "0001", shared("faces/door/nuaa/enroll/0001"))
    site.config_file.write_text("panel.port = 0")
    server = RtspServer(tmp_path)
    command = ["timeout", "100", *ACCESSCTL, "run", "--json", "--camera", server.url]
    with (
        server.serving(),
        server.playing(shared(f"faces/clips/live/{clip}.mp4")),
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as door,
    ):
        visits = (row for row in map(json.loads, door.stdout) if row["kind"] == "visit")
        # A member may have to wait for a second try; a stranger's first is enough.
        visit = next(row for row in visits if row["granted"] or not expected[0])
        door.terminate()
        assert server.PASSWORD not in door.communicate()[1]
    assert (visit["granted"], visit["person"]) == expected
    assert visit["id"] in [row["id"] for row in cli("log", "--json").rows]


def test_replay_explains_a_refusal_and_says_that_it_lacks_the_networks(cli, enrolled_site, tmp_path):
    clip = write_clip(tmp_path / "stranger.mp4", standing(26, 30))
    (visit,) = cli("replay", "--json", clip).rows
    assert visit["score"] < visit["threshold"]
    result = cli("replay", clip)
    assert all(visit[field] in result.out for field in ("nearest", "liveness", "advice"))
    assert "the blink test is used" in result.err
