"""The stop hook, which must work whatever else is wrong with the site."""

import subprocess

import pytest

from accessctl.errors import UserError
from accessctl.service.service import Service
from accessctl.site.doors import relock
from tests.rigs.serial_board import SerialBoard
from tests.support import require


@pytest.fixture
def board():
    with SerialBoard() as board:
        board.config = f'[doors.front]\nlock = {{ kind = "serial", port = "{board.port}" }}\n'
        yield board


@pytest.mark.parametrize(
    "mistake",
    [
        'camra = "0"',
        'camera = { env = "NOT_SET_ANYWHERE" }',
        "[mqtt]\nport = 0",
        "[panl]",
        "[doors.b]\nentry = 1",
    ],
)
def test_a_mistake_elsewhere_stops_neither_relocking_nor_lockdown(cli, site, board, mistake):
    site.config_file.write_text(board.config + mistake)
    assert (cli("door", "relock").code, board.orders) == (0, ["off"])
    assert cli("door", "mode", "lockdown").code == 0


@pytest.mark.parametrize("other", ['lock = { kind = "seral" }', 'lok = { kind = "serial" }'])
def test_a_mistake_in_one_lock_is_named_and_stops_no_other(cli, site, board, other):
    site.config_file.write_text(f"{board.config}[doors.back]\n{other}")
    result = cli("door", "relock")
    assert (result.code, board.orders, "back: the relay failed" in result.err) == (1, ["off"], True)


@pytest.mark.parametrize("edited", ["[doors", "[doors.front]", "[doors.main]", "doors.front.lock.kind = 1"])
def test_the_relay_of_the_last_run_is_locked_whatever_the_file_says_now(cli, site, board, edited):
    site.config_file.write_text(board.config)
    relock.remember_settings(site)
    site.config_file.write_text(edited)
    assert (cli("door", "relock").code, board.orders) == (0, ["off"])


def test_codes_that_were_reversed_in_the_last_run_are_not_sent(cli, site, board):
    site.config_file.write_text(board.config.replace(" }", ', on = "A0 01 00 A1", off = "A0 01 01 A2" }'))
    relock.remember_settings(site)
    site.config_file.write_text(board.config)
    assert (cli("door", "relock").code, board.orders) == (0, ["off"])


def test_a_read_only_site_is_relocked(cli, board, tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], capture_output=True)
    require(mounted.returncode == 0, "needs the right to mount a small disk")
    try:
        (folder / "config.toml").write_text(board.config)
        subprocess.run(["mount", "-o", "remount,ro", folder], check=True)
        assert (cli("--site", folder, "door", "relock").code, board.orders) == (0, ["off"])
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_relocking_writes_nothing(cli, board, tmp_path):
    (tmp_path / "config.toml").write_text(board.config)
    assert (cli("--site", tmp_path, "door", "relock").code, board.orders) == (0, ["off"])
    assert [path.name for path in tmp_path.iterdir()] == ["config.toml"]


@pytest.mark.parametrize("broken", ["settings", "database"])
def test_a_service_that_cannot_start_still_locks(site, board, broken):
    site.config_file.write_text(board.config + "camra = 0" * (broken == "settings"))
    site.database_file.write_bytes(b"not a database" * 100)
    with pytest.raises(UserError), Service(site):
        pass
    assert set(board.orders) == {"off"}
