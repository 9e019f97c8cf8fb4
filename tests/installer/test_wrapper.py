"""The command that the installer puts on the PATH, run by root in a terminal."""

import os
import pty
import subprocess

import pytest

from tests.installer.scratch import PROJECT
from tests.support import program, require

# Says which terminals it can reach, and what it was given.
STAND_IN = """#!/bin/sh
echo "user $(id -un)"
echo "reaches $(readlink /proc/$$/fd/* | xargs) device $(cut -d' ' -f7 /proc/$$/stat) ."
printf '<%s>' "$@"
echo remark >&2
[ -t 0 ] || cat
exit 7
"""


@pytest.fixture
def in_terminal(tmp_path):
    """Runs a line of shell, and gives what its terminal showed."""
    program("runuser")
    require(os.geteuid() == 0, "needs root, to change user")
    text = (PROJECT / "systemd/accessctl").read_text()
    text = text.replace("/usr/local/lib/accessctl/current/bin/accessctl", '/bin/sh -c "$STAND_IN" stand-in')
    (tmp_path / "accessctl").write_text(text.replace(" accessctl ", " nobody "))
    (tmp_path / "accessctl").chmod(0o755)

    def run(line):
        screen, terminal = pty.openpty()
        name, device = os.ttyname(terminal), os.fstat(terminal).st_rdev
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command = [program("setsid"), "--ctty", "--wait", "sh", "-c", f"{line}; echo status $?"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"STAND_IN": STAND_IN}, timeout=30, **streams)
        shown = ""
        while "status" not in shown:
            shown += os.read(screen, 10_000).decode()
        os.close(screen), os.close(terminal)
        everything = shown + "".join(path.read_text() for path in tmp_path.glob("*.txt"))
        assert "user nobody" in everything
        assert f"{name} " not in everything and f"device {device} " not in everything
        return shown

    return run


def test_in_a_terminal_the_command_gets_one_of_its_own(in_terminal):
    shown = in_terminal("./accessctl people 'a  $b' --yes")
    assert "/dev/pts/" in shown and "<people><a  $b><--yes>" in shown and "status 7" in shown


def test_redirected_output_is_exact_and_messages_stay_out_of_it(in_terminal, tmp_path):
    shown = in_terminal("./accessctl 'a  $b' -c --help > out.txt")
    assert shown.split() == ["remark", "status", "7"]
    assert (tmp_path / "out.txt").read_bytes().endswith(b".\n<--site></var/lib/accessctl><a  $b><-c><--help>")


def test_piped_input_arrives(in_terminal):
    assert "a password" in in_terminal("echo a password | ./accessctl")
