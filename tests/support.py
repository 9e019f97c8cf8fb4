"""What tests need from outside the project, and how they skip without it."""

import os
import shutil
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
