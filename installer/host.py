"""The machine that accessctl is installed on: its folders, its user and its systemd."""

import fcntl
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

USER = UNIT = "accessctl"
SYSTEM_FILES = {
    "accessctl.service": "etc/systemd/system/accessctl.service",
    "accessctl.sysusers": "etc/sysusers.d/accessctl.conf",
    "60-accessctl.rules": "etc/udev/rules.d/60-accessctl.rules",
    "accessctl": "usr/local/bin/accessctl",
}
"""Where each file in ``systemd/`` goes."""

_HIDDEN_FROM_THE_SERVICE = ("/home", "/root", "/tmp", "/var/tmp", "/run/user")
_PASSED_ON = re.compile(r"(?i).*_proxy|ssl_cert_.*|accessctl_offline")


class InstallError(Exception):
    """Its message is shown as it is."""


def say(text: str) -> None:
    with suppress(OSError):  # The terminal may be gone.
        print(text, flush=True)


def run(*command: str | Path, typed: str = "", **options: Any) -> str:
    """The command's output, which is the error's message if it fails."""
    # With the installer's own PYTHONPATH, a release would run the checkout's code in place of its own.
    options.setdefault("env", {name: value for name, value in os.environ.items() if name != "PYTHONPATH"})
    done = subprocess.run(
        command, input=typed.encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    output = done.stdout.decode(errors="replace").strip()
    if done.returncode:
        raise InstallError(output or f"{command[0]} ended with status {done.returncode}.")
    return output


def check_this_machine() -> None:
    if os.geteuid():
        raise InstallError("This changes the system, so run it with sudo.")
    if not Path("/run/systemd/system").is_dir():
        raise InstallError("This system does not run systemd. Have its own supervisor run: ./ctl run")
    python = Path(sys.executable).resolve()
    if any(python.is_relative_to(folder) for folder in _HIDDEN_FROM_THE_SERVICE):
        raise InstallError(
            f"The service would not be allowed to see {python}. "
            "Use the system's Python: sudo PYTHON=/usr/bin/python3 ./ctl install"
        )


class Host:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.programs = root / "usr/local/lib/accessctl"
        self.site = root / "var/lib/accessctl"
        self._secrets = root / "etc/accessctl/secrets.env"

    @contextmanager
    def installing_alone(self) -> Iterator[None]:
        self.programs.mkdir(parents=True, exist_ok=True)
        (self.programs / "lock").touch(0o600)
        with (self.programs / "lock").open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InstallError("Another install or rollback is under way.") from None
            yield

    def install_files(self, source: Path, replaced: Path | None) -> bool:
        """Whether any changed. A file that differs from those in ``replaced`` is the admin's, and is kept."""
        changed = False
        for name, place in SYSTEM_FILES.items():
            target, content = self.root / place, (source / name).read_bytes()
            found = target.read_bytes() if target.exists() else None
            if found == content:
                continue
            if found is not None and not (replaced and found == (replaced / name).read_bytes()):
                shutil.copyfile(target, kept := self.programs / f"{name}.replaced")
                say(f"Replaced {target}. What it held is in {kept}.")
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = target.with_name(f".{target.name}.partial")
            partial.write_bytes(content)
            partial.chmod(0o755 if content.startswith(b"#!") else 0o644)
            partial.replace(target)
            changed = True
        return changed

    def add_user_and_site(self, source: Path) -> None:
        run("systemd-sysusers", f"--root={self.root}", "--inline", *_entries(source / "accessctl.sysusers"))
        if not self.site.exists():
            self.site.mkdir(0o700, parents=True)
            self.give_to_service(self.site)

    def give_to_service(self, path: Path) -> None:
        shutil.chown(path, USER, USER)

    def as_service(self, *command: str | Path, typed: str = "") -> str:
        """Whatever touches the site runs as its owner, and so leaves no file that the service cannot use.

        It gets a session of its own, since a process that shares root's terminal can type into it.
        """
        options = {"env": self.environment(), "cwd": "/", "umask": 0o077, "start_new_session": True}
        return run(*command, typed=typed, **options, **self._identity())

    def environment(self) -> dict[str, str]:
        """That of the service, with the proxy of whoever installs."""
        variables = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
        variables |= {"PATH": os.defpath, "HOME": str(self.site), "ACCESSCTL_SITE": str(self.site)}
        with suppress(FileNotFoundError):
            for name, value in re.findall(r"(?m)^\s*(\w+)\s*=(.*)$", self._secrets.read_text()):
                variables[name] = _unquoted(value.strip())
        return variables

    def systemctl(self, *arguments: str) -> str:
        return run("systemctl", *arguments)

    def has_unit(self) -> bool:
        return (self.root / SYSTEM_FILES["accessctl.service"]).exists()

    def is_running(self) -> bool:
        return self.systemctl("show", "--value", "--property=ActiveState", UNIT) == "active"

    def reload(self) -> None:
        self.systemctl("daemon-reload")
        with suppress(InstallError, FileNotFoundError):  # A container has no udev.
            run("udevadm", "control", "--reload")
            run("udevadm", "trigger", "--subsystem-match=gpio")

    def last_words(self) -> str:
        """What the service has printed since it was last started."""
        invocation = self.systemctl("show", "--value", "--property=InvocationID", UNIT)
        run("journalctl", "--sync")
        return run(
            "journalctl", "--quiet", "--output=cat", "--lines=20", f"_SYSTEMD_INVOCATION_ID={invocation}"
        )

    def _identity(self) -> dict[str, Any]:
        return {"user": USER, "group": USER, "extra_groups": []}


def _unquoted(value: str) -> str:
    with suppress(ValueError):
        if value.startswith(("'", '"')):
            return "".join(shlex.split(value))
    return value


def _entries(file: Path) -> list[str]:
    return [line for line in file.read_text().splitlines() if line and not line.startswith("#")]
