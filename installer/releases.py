"""Installed copies of accessctl. Each has its own Python environment, so building one disturbs no other."""

import hashlib
import os
import shutil
import sys
import tempfile
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from installer.host import Host, InstallError, run, say

_SOURCES = ("accessctl/**/*", "models/*", "requirements/*", "systemd/*", "config.toml", "pyproject.toml")
_FOR_BUILDING = ("README.md", "hatch_build.py", "models/mediapipe/*")
_TEMPLATE = {"doors.front.camera": 0, "doors.front.lock.kind": "simulated"}
"""All that the shipped config.toml sets."""


@dataclass(frozen=True)
class Release:
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / "bin/python"

    @property
    def accessctl(self) -> Path:
        return self.folder / "bin/accessctl"

    @property
    def system_files(self) -> Path:
        """Copied in last, so a release that has them is complete."""
        return self.folder / "systemd"

    @property
    def backup_note(self) -> Path:
        """Names the backup that was made when this release was last stopped for an upgrade."""
        return self.folder / "backup"

    @property
    def migrations(self) -> set[str]:
        """Two releases that have the same ones can open each other's database."""
        pattern = "lib/python*/site-packages/accessctl/store/migrations/versions/*.py"
        return {path.name for path in self.folder.glob(pattern)}

    def works(self) -> bool:
        """It does not if it was left half built, or if an upgrade of the system took its Python away."""
        with suppress(InstallError, OSError):
            return self.system_files.is_dir() and bool(run(self.accessctl, "--version", cwd="/"))
        return False


class Releases:
    """The service runs the one that the link ``current`` names. ``previous`` is kept for a rollback."""

    def __init__(self, host: Host) -> None:
        self._links, self._folder = host.programs, host.programs / "releases"

    def named(self, link: str) -> Release | None:
        path = self._links / link
        return Release(self._links / path.readlink()) if path.exists() else None

    def name(self, link: str, release: Release | None) -> None:
        if release is None:
            (self._links / link).unlink(missing_ok=True)
            return
        partial = self._links / f".{link}.partial"
        partial.unlink(missing_ok=True)
        partial.symlink_to(release.folder.relative_to(self._links))
        os.sync()  # After a power cut, the link must not name files that never reached the disk.
        partial.replace(self._links / link)

    def of(self, checkout: Path) -> Release:
        """Built now, unless the same files have been built before with the same Python."""
        _check_template(checkout / "config.toml")
        digest = hashlib.sha256()
        for path in _files(checkout, _SOURCES):
            digest.update(hashlib.sha256(bytes(path) + b"\0" + (checkout / path).read_bytes()).digest())
        release = Release(
            self._folder / "python{}.{}-{}".format(*sys.version_info[:2], digest.hexdigest()[:12])
        )
        if not release.works():
            say("Installing the packages. This takes a few minutes, during which any doors go on working.")
            try:
                build(checkout, release)
            except BaseException:
                shutil.rmtree(release.folder, ignore_errors=True)
                raise
        _add_usb_readers(checkout, release)
        return release

    def remove_unnamed(self) -> None:
        for folder in self._folder.iterdir():
            if Release(folder) not in (self.named("current"), self.named("previous")):
                shutil.rmtree(folder)


def build(checkout: Path, release: Release) -> None:
    # From a copy, so that root leaves nothing in the checkout.
    with tempfile.TemporaryDirectory() as scratch:
        for path in _files(checkout, _SOURCES + _FOR_BUILDING):
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(checkout / path, scratch / path)
        try:
            run(sys.executable, "-m", "venv", "--clear", release.folder)
            _pip_install(release, "-r", Path(scratch, "requirements/runtime.txt"), scratch)
        except InstallError as error:
            raise InstallError(
                f"{error}\n\nThe packages could not be installed. Nothing was changed."
            ) from None
        shutil.copytree(Path(scratch, "systemd"), partial := release.folder / "systemd.partial")
        partial.replace(release.system_files)


def _check_template(config: Path) -> None:
    """A trial in the checkout uses this file, which each new site starts from and every user can read."""
    with suppress(ValueError):
        if _values(tomllib.loads(config.read_text("utf-8-sig"))).items() <= _TEMPLATE.items():
            return
    raise InstallError(
        f"{config} has been changed, perhaps by a trial, and its settings and passwords would be installed "
        "with the program. Keep a copy if you need one, and run: git restore config.toml\n"
        "The service has its own settings, in /var/lib/accessctl. Nothing was changed."
    )


def _values(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in table.items():
        found |= _values(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return found


def _add_usb_readers(checkout: Path, release: Release) -> None:
    try:
        _pip_install(release, "-r", checkout / "requirements/usb.txt")
    except InstallError:
        say(
            "USB card readers will not work, because their driver could not be built. If you have one, "
            "run sudo apt install gcc python3-dev linux-libc-dev, and then this command again."
        )


def _pip_install(release: Release, *arguments: str | Path) -> None:
    run(release.python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-cache-dir", *arguments, cwd="/")


def _files(checkout: Path, patterns: tuple[str, ...]) -> list[Path]:
    found = (path for pattern in patterns for path in checkout.glob(pattern) if path.is_file())
    return sorted(path.relative_to(checkout) for path in found if path.suffix != ".pyc")
