import os
import subprocess
import sys
import tomllib

import pytest

from installer import releases, steps
from installer.host import SYSTEM_FILES, InstallError
from tests.installer.scratch import PROJECT, ScratchHost, add_migration, build_without_pip, copy_checkout
from tests.support import program, require


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path / "checkout")


@pytest.fixture
def host(tmp_path, monkeypatch):
    program("systemd-sysusers")
    require(os.geteuid() == 0, "needs root, to add a user in a scratch root")
    monkeypatch.setattr(releases, "build", build_without_pip)
    monkeypatch.setattr(releases, "_add_usb_readers", lambda *_: None)
    monkeypatch.setattr(steps, "_fetch_networks", lambda *_: None)
    return ScratchHost(tmp_path / "root")


@pytest.fixture
def installed(host, checkout):
    """A running site with one person, and a checkout that has changed since."""
    steps.install(host, checkout)
    host.accessctl("people", "add", "Ann")
    host.first, host.unit = current(host), host.root / SYSTEM_FILES["accessctl.service"]
    host.orders.clear()
    with (checkout / "systemd/accessctl.service").open("a") as unit:
        unit.write("# Newer.\n")
    return host


def current(host):
    return (host.programs / "current").resolve()


def test_a_first_install_makes_everything_and_a_second_changes_nothing(host, checkout, capsys):
    steps.install(host, checkout, lan=True)
    assert "accessctl:" in (host.root / "etc/passwd").read_text()
    groups = [line.split(":") for line in (host.root / "etc/group").read_text().splitlines()]
    assert {group[0] for group in groups if group[3] == "accessctl"} == {"video", "dialout"}
    assert os.access(host.root / "usr/local/bin/accessctl", os.X_OK)
    assert host.site.stat().st_mode & 0o777 == 0o700
    config = (host.site / "config.toml").read_text()
    assert (tomllib.loads(config)["panel"], "# port = 8420" in config) == ({"host": "0.0.0.0"}, True)

    steps.install(host, checkout)
    assert "already" in capsys.readouterr().out
    assert host.orders == ["restart"]
    assert (host.site / "config.toml").read_text() == config
    with pytest.raises(InstallError, match="no earlier version"):
        steps.roll_back(host, bool)


def test_an_upgrade_backs_up_and_its_rollback_loses_nothing(installed, checkout):
    steps.install(installed, checkout)
    assert "Newer" in installed.unit.read_text()
    assert len(list(installed.site.glob("gallery/backups/accessctl-auto-*-before-install.zip"))) == 1
    installed.accessctl("people", "add", "Bob")

    steps.roll_back(installed, pytest.fail)
    assert (current(installed), installed.running) == (installed.first, True)
    assert "Newer" not in installed.unit.read_text()
    assert "Bob" in installed.accessctl("people", "list")
    assert list((installed.programs / "releases").iterdir()) == [installed.first]
    assert not list(installed.programs.glob("*.replaced"))


def test_a_rollback_across_a_migration_asks_first_and_locks_down_and_the_erased_stay_so(installed, checkout):
    installed.accessctl("people", "add", "Eve")
    add_migration(checkout)
    steps.install(installed, checkout)
    installed.accessctl("people", "erase", "--yes", "Eve")
    installed.orders.clear()
    with pytest.raises(InstallError, match="Nothing was changed"):
        steps.roll_back(installed, lambda question: False)
    assert installed.orders == []

    backup = next(installed.site.glob("gallery/backups/*-before-install.zip"))
    whole = backup.read_bytes()
    backup.write_bytes(whole[:100])
    with pytest.raises(InstallError, match="damaged"):
        steps.roll_back(installed, lambda question: True)
    assert installed.running
    assert current(installed) != installed.first

    backup.write_bytes(whole)
    steps.roll_back(installed, lambda question: True)
    people = installed.accessctl("people", "list")
    assert (current(installed), "Ann" in people, "Eve" in people) == (installed.first, True, False)
    assert "lockdown" in installed.accessctl("door", "list")


def test_an_upgrade_that_does_not_start_is_undone_without_a_lockdown(installed, checkout):
    add_migration(checkout)
    (checkout / "accessctl/crashes").touch()
    with pytest.raises(InstallError, match="upgrade was undone"):
        steps.install(installed, checkout)
    assert (current(installed), installed.running) == (installed.first, True)
    assert "Ann" in installed.accessctl("people", "list")
    assert "normal" in installed.accessctl("door", "list")


def test_commands_that_an_undone_upgrade_loses_are_named_and_the_doors_locked_down(installed, checkout):
    installed.accessctl("cards", "add", "Ann", "4567890")
    add_migration(checkout)
    (checkout / "accessctl/crashes").touch()
    installed.meanwhile = [("people", "suspend", "Ann"), ("cards", "revoke", "Ann")]
    with pytest.raises(InstallError, match=r"(?s)LOCKDOWN.*suspended, Ann.*revoked a card, Ann") as undone:
        steps.install(installed, checkout)
    assert "added" not in str(undone.value) and "made a backup" not in str(undone.value)
    assert (current(installed), installed.running) == (installed.first, True)
    assert "lockdown" in installed.accessctl("door", "list")


def test_an_undone_upgrade_that_cannot_say_what_was_done_meanwhile_locks_down(installed, checkout):
    add_migration(checkout)
    (checkout / "accessctl/crashes").touch()
    (checkout / "accessctl/store/audit.py").write_text("AuditEntry = None")
    with pytest.raises(InstallError, match=r"(?s)LOCKDOWN.*cannot be read"):
        steps.install(installed, checkout)
    assert "lockdown" in installed.accessctl("door", "list")


def test_an_upgrade_that_fails_before_it_migrates_restores_nothing(installed, checkout, capsys):
    add_migration(checkout, "1 / 0")
    with pytest.raises(InstallError, match=r"earlier version runs\.$"):
        steps.install(installed, checkout)
    assert "Restored" not in capsys.readouterr().out
    assert (current(installed), installed.running) == (installed.first, True)


def test_settings_are_checked_before_any_door_stops_but_their_secrets_are_not(installed, checkout):
    (installed.site / "config.toml").write_text("doors.front.camra = 0")
    with pytest.raises(InstallError, match="did you mean camera"):
        steps.install(installed, checkout)
    assert installed.orders == []
    (installed.site / "config.toml").write_text(
        'doors.front.camera = { file = "$CREDENTIALS_DIRECTORY/url" }'
    )
    steps.install(installed, checkout)
    assert current(installed) != installed.first


def test_commands_get_the_services_environment(host):
    (host.root / "etc/accessctl").mkdir()
    (host.root / "etc/accessctl/secrets.env").write_text('# A comment\nCAMERA="a b.mp4"\nKEY=it\'s#1\n')
    assert host.as_service("printenv", "CAMERA", "KEY") == "a b.mp4\nit's#1"


def test_commands_of_the_services_user_do_not_share_roots_terminal(host):
    assert int(host.as_service(sys.executable, "-c", "import os; print(os.getsid(0))")) != os.getsid(0)


def test_a_site_that_was_installed_by_hand_is_taken_over(installed, checkout):
    (installed.programs / "current").unlink()
    installed.unit.write_text("By hand")
    steps.install(installed, checkout)
    assert (installed.programs / "accessctl.service.replaced").read_text() == "By hand"
    assert "Ann" in installed.accessctl("people", "list")
    assert installed.orders == ["stop", "restart"]


@pytest.mark.parametrize(
    "edit", ['camera = "rtsp://me:secret@camera/"', "camera = 0\nunlock_seconds = 60", "["]
)
def test_the_settings_of_a_trial_in_the_checkout_are_not_installed(host, checkout, edit):
    (checkout / "config.toml").write_text(f"[doors.front]\n{edit}")
    with pytest.raises(InstallError, match="git restore"):
        steps.install(host, checkout)
    assert not host.programs.exists()


def test_two_installs_cannot_run_at_once(host):
    with host.installing_alone(), pytest.raises(InstallError, match="under way"), host.installing_alone():
        pass


def test_the_installer_needs_no_package():
    shown = subprocess.run(
        [sys.executable, "-Sm", "installer", "install", "--help"], cwd=PROJECT, stdout=subprocess.PIPE
    )
    assert b"--lan" in shown.stdout
