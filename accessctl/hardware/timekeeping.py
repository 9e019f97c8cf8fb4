"""Whether this machine's clock has anything to go by."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from accessctl.access.clock import EARLIEST

SAVED_TIMES = (Path("/etc/fake-hwclock.data"), Path("/var/lib/systemd/timesync/clock"))
HARDWARE_CLOCK = Path("/sys/class/rtc/rtc0/since_epoch")


def runs_on_saved_time() -> bool:
    """With no clock battery or time server, a Pi goes on from when it lost power, which looks right."""
    with suppress(OSError, ValueError):
        if int(HARDWARE_CLOCK.read_text()) > EARLIEST.timestamp():
            return False
    return any(path.exists() for path in SAVED_TIMES) and not is_synchronized()


def is_synchronized() -> bool:
    command = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).stdout == b"yes\n"


def boot_id() -> str:
    path = Path("/proc/sys/kernel/random/boot_id")
    return path.read_text() if path.exists() else ""
