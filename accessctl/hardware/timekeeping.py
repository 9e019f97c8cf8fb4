"""Whether this machine's clock has anything to go by."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

from accessctl.policy.clock import EARLIEST

SAVED_TIMES = (Path("/etc/fake-hwclock.data"), Path("/var/lib/systemd/timesync/clock"))
HARDWARE_CLOCK = Path("/sys/class/rtc/rtc0/since_epoch")

_COMMAND_TIMEOUT = 5


def runs_on_saved_time() -> bool:
    """With no clock battery or time server, a Pi goes on from when it lost power, which looks right."""
    with suppress(OSError, ValueError):
        if int(HARDWARE_CLOCK.read_text()) > EARLIEST.timestamp():
            return False
    return any(path.exists() for path in SAVED_TIMES) and not is_synchronized()


def is_synchronized() -> bool:
    command = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
    try:
        return subprocess.run(command, capture_output=True, timeout=_COMMAND_TIMEOUT).stdout == b"yes\n"
    except (OSError, subprocess.TimeoutExpired):
        return False


def boot_id() -> str:
    path = Path("/proc/sys/kernel/random/boot_id")
    return path.read_text() if path.exists() else ""


def uptime() -> float:
    """Seconds since the machine started. Unlike Linux's monotonic clock, it counts the time spent asleep."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))
