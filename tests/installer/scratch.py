"""A scratch root for the installer. accessctl and systemd-sysusers are real; pip and systemd are not."""

import shutil
import sys
from pathlib import Path

from installer.host import Host, InstallError

PROJECT = Path(__file__).parents[2]
MIGRATIONS = "accessctl/store/migrations/versions"


class ScratchHost(Host):
    def __init__(self, root):
        super().__init__(root)
        (root / "etc").mkdir(parents=True)
        self.orders, self.running = [], False
        self.meanwhile = []
        """Commands that an admin gives while the service next starts."""

    def accessctl(self, *arguments):
        return self.as_service(self.programs / "current/bin/accessctl", *arguments)

    def systemctl(self, verb, *arguments):
        if verb == "show":
            return "active" if self.running else "inactive"
        if verb in ("stop", "restart"):
            self.orders.append(verb)
            self.running = False
        if verb == "restart":
            self.accessctl("log")  # Like the service, it brings the database up to date.
            while self.meanwhile:
                self.accessctl(*self.meanwhile.pop(0))
            if any(self.programs.glob("current/lib/*/site-packages/accessctl/crashes")):
                raise InstallError("Job for accessctl.service failed.")
            self.running = True
        return ""

    def reload(self):
        pass

    def last_words(self):
        return ""

    def give_to_service(self, path):
        pass

    def _identity(self):
        return {}


def build_without_pip(checkout, release):
    packages = release.folder / "lib/python3/site-packages"
    shutil.copytree(checkout, packages, symlinks=True)
    release.python.parent.mkdir()
    for script, arguments in (release.python, ""), (release.accessctl, "-m accessctl"):
        script.write_text(f'#!/bin/sh\nPYTHONPATH={packages} exec {sys.executable} {arguments} "$@"\n')
        script.chmod(0o755)
    shutil.copytree(checkout / "systemd", release.system_files)


def copy_checkout(folder):
    for name in "accessctl", "systemd":
        shutil.copytree(PROJECT / name, folder / name)
    shutil.copy(PROJECT / "config.toml", folder)
    (folder / "models").symlink_to(PROJECT / "models")
    return folder


def add_migration(checkout, body="pass"):
    last = max(path.name[:4] for path in (checkout / MIGRATIONS).glob("[0-9]*.py"))
    (checkout / MIGRATIONS / "9999_later.py").write_text(
        f'revision, down_revision = "9999", "{last}"\n\ndef upgrade():\n    {body}\n'
    )
