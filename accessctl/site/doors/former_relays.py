"""Remembers relays that left config.toml without confirming that they are off, since they may be on.

Each is kept as a copy of the config.toml that last had it, so that its secrets stay wherever they were.
"""

import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from accessctl.config.devices import GpioLine
from accessctl.config.locks import Wiring, read_locks
from accessctl.config.settings import Settings
from accessctl.errors import UserError
from accessctl.site.site import Site, written_whole

_FOLDER = Path("gallery/former-relays")


@dataclass(frozen=True, slots=True)
class FormerRelay:
    file: Path

    @property
    def door(self) -> str:
        """It may be gone too."""
        return self.file.name.partition(".")[2].removesuffix(".toml")

    def wiring(self, site_folder: Path) -> Wiring | UserError:
        try:
            return read_locks(self.file, site_folder).get(self.door, UserError("its settings are lost"))
        except (UserError, OSError):
            return UserError("its settings cannot be read")

    def forget(self) -> None:
        self.file.unlink(missing_ok=True)


def stored(site_folder: Path) -> list[FormerRelay]:
    return [FormerRelay(file) for file in sorted((site_folder / _FOLDER).glob("[0-9]*.toml"))]


def note_those_that_left(site: Site, earlier_config: Path, confirmed: Collection[str]) -> None:
    """``confirmed`` holds the doors whose earlier relay is known to be off."""
    with suppress(UserError, FileNotFoundError):
        for door, wiring in read_locks(earlier_config, site.folder).items():
            is_real = isinstance(wiring, Wiring) and wiring.lock.kind != "simulated"
            if is_real and door not in confirmed and not is_in_use(wiring, site.settings):
                (site.folder / _FOLDER).mkdir(0o700, exist_ok=True)
                with written_whole(site.folder / _FOLDER / f"{time.time_ns()}.{door}.toml") as partial:
                    shutil.copyfile(earlier_config, partial)


def is_in_use(wiring: Wiring | UserError, settings: Settings) -> bool:
    """Whether a door has the relay now, or has put its GPIO line to another use."""
    in_use = (
        Wiring.of(device, settings.mqtt)
        for door in settings.doors.values()
        for device in (door.lock, *(line for _, line in door.devices if isinstance(line, GpioLine)))
    )
    return isinstance(wiring, Wiring) and any(map(wiring.is_same_relay, in_use))
