"""One site's whole life on PostgreSQL, through every command."""

import io
import shlex

import typer.main

from accessctl.cli.app import app
from accessctl.site.reports.catalogue import REPORTS
from accessctl.site.site import Site
from tests.faces import photo_path
from tests.invitations.invited import send_selfies
from tests.media import standing, write_clip
from tests.rigs.postgres import PASSWORD
from tests.rigs.web import WebDevice

CONFIG = """
panel.host = "0.0.0.0"
panel.names = ["door.example.org"]
doors.front = { camera = "none", entry = "pin" }
doors.lab = { camera = "door.mp4", visit.liveness = "off" }
"""

LIFE = """
database move
enroll Ann {photos}
identify {photos}
replay {site}/door.mp4 --door lab
retrain
people add Zoë --member-id 7 --email z@example.org
people set 7 --valid-until 2099-01-01
people consent 7 --taken-by Owner
people pin 7
people rename 7 Zoe
people suspend 7
people resume 7
people lapse 7
people renew 7
people show 7
people list EXAMPLE.ORG
people import {site}/roster.csv --yes
people export Ann {site}/ann.zip
cards add Ann 1234567
cards list
cards revoke Ann 1234567
cards unknown
passes add Guest --door front --until 2h
passes list
passes export Guest
passes revoke Guest
passes erase Guest --yes
groups add Staff
groups rename Staff Crew
groups join Crew Ann
groups list
hours add Crew 'mon-fri 09:00-17:00' --door lab
hours list
hours change {rule} --hours 'sat 10:00-12:00'
hours remove {rule}
groups leave Crew Ann
groups delete Crew --yes
holidays add 2099-12-25 Christmas
holidays list
holidays remove 2099-12-25
door mode lockdown
door mode normal
door rules lab shared
door hold-open front --until 1h
door acknowledge
door trust-clock
door relock
door list
invitations make Zoe
invitations revoke Zoe
invitations list
invitations selfies Ada {site}/selfies
invitations approve Ada
invitations reject Bob
alerts add Duty
alerts change Duty --kind refused
alerts test Duty
alerts list
alerts remove Duty
admin add Owner
admin reset-password Owner
admin list
admin pair-kiosk Tablet --door lab
admin token add Script
admin token list
admin token revoke Script
admin audit
model show
model remove
log --door front --since 1d
backup {site}/saved.zip
people erase Ann --yes
restore {site}/saved.zip --yes
"""

ELSEWHERE = (
    # They make sites of their own.
    *("bench", "demo"),
    # They need a running service, a reader or a host: tests/service/test_on_postgresql.py and tests/hosts.
    *("run", "door unlock", "cards install-key", "hosts"),
    # They take minutes or need the research data. Their use cases run on both databases in tests/site.
    *("calibrate", "model add", "model train", "model fetch"),
)


def all_commands(group, path=()):
    for name, command in group.commands.items():
        yield from all_commands(command, (*path, name)) if hasattr(command, "commands") else [(*path, name)]


def test_no_command_is_left_out():
    lines = (*LIFE.splitlines(), "report", "doctor")
    for command in map(" ".join, all_commands(typer.main.get_command(app))):
        assert command.startswith(ELSEWHERE) or any(line.startswith(command) for line in lines), command


def test_every_command_works_and_none_shows_the_password(cli, site, postgres_url, monkeypatch):
    site.config_file.write_text(CONFIG)
    for name, number in (("Ada", 6), ("Bob", 10)):
        send_selfies(site, name, (number, 1), (number, 2))
    site.close()
    (site.folder / "address").write_text(f"{postgres_url}\n")
    site.config_file.write_text(f'database = {{ file = "address" }}\n{CONFIG}')
    (site.folder / "roster.csv").write_text("ID,Name\n8,Newcomer\n")
    (site.folder / "selfies").mkdir()
    write_clip(site.folder / "door.mp4", standing(5))
    blanks = {"site": site.folder, "photos": " ".join(str(photo_path(5, number)) for number in (1, 2, 3))}
    monkeypatch.setenv("no_proxy", "*")
    with WebDevice() as phone:
        for line in (*LIFE.strip().splitlines(), *(f"report {name}" for name in REPORTS)):
            typed = f"json://{phone.host}" if line.startswith("alerts") else "a long password"
            monkeypatch.setattr("sys.stdin", io.StringIO(typed))
            if line.startswith("hours change"):
                blanks["rule"] = next(row["id"] for row in cli("hours", "list", "--json").rows if row["door"])
            result = cli(*shlex.split(line.format_map(blanks)))
            assert (result.code, PASSWORD in result.out + result.err) == (0, False), (line, result.err)

    assert [row["name"] for row in cli("people", "list", "--json").rows] == ["Ada", "Bob", "Newcomer", "Zoe"]
    assert not Site(site.folder).database_file.exists()
    checkup = cli("doctor", "--json")
    found = {row["check"]: row for row in checkup.rows}
    assert [found[check]["status"] for check in ("database", "server", "server settings")] == [
        "ok",
        "ok",
        "failed",
    ]
    assert "fsync" in found["server settings"]["detail"] and PASSWORD not in checkup.out
