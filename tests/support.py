"""What tests need from outside the project, and how they skip without it."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("ACCESSCTL_TEST_DATA", Path(__file__).parents[2] / "shared"))


def require(condition, reason):
    """Skip with a reason, except in CI, where everything must run."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    """A path in the research data, which is not distributed with the project."""
    path = SHARED / relative
    require(path.exists(), f"needs the research data ({relative}); set ACCESSCTL_TEST_DATA")
    return path


def program(name):
    """The full path of an outside program."""
    path = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    require(path, f"needs {name} on the PATH")
    return path


def wait_until(condition, seconds=30):
    """The condition's first true value. The limit only stops a hang: it is no measure of speed."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
