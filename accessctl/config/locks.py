"""Reads only the locks from config.toml, so that no other mistake in it can keep a door from locking."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError

from accessctl.config.devices import HttpLock, LockSettings, SimulatedLock
from accessctl.config.door import DoorSettings
from accessctl.config.file import doors_in, read_toml
from accessctl.config.integrations import MqttSettings
from accessctl.config.section import Section
from accessctl.config.settings import explain
from accessctl.errors import UserError

_ADDRESS_KEYS = {"kind", "chip", "line", "port", "host", "channel", "topic", "lock_url"}


class Wiring(Section):
    """The settings that are needed to reach one lock."""

    lock: LockSettings = Field(default_factory=SimulatedLock)
    mqtt: MqttSettings | None = None

    @classmethod
    def of(cls, lock: LockSettings, mqtt: MqttSettings | None) -> Self:
        """The lock's wiring. It includes the broker only if the lock is an MQTT one."""
        return cls(lock=lock, mqtt=mqtt if lock.kind == "mqtt" else None)

    @property
    def address(self) -> tuple[object, ...]:
        """A value that is equal for two wirings if they reach the same relay."""
        broker = self.mqtt and (self.mqtt.host, self.mqtt.port)
        return (broker, *(value for key, value in self.lock if key in _ADDRESS_KEYS))

    def is_same_relay(self, other: "Wiring") -> bool:
        """Also if one has a web relay's two addresses the wrong way round, so that its "off" would unlock."""
        ours, theirs = self.lock, other.lock
        is_reversed = (
            isinstance(ours, HttpLock)
            and isinstance(theirs, HttpLock)
            and (ours.lock_url == theirs.unlock_url or ours.unlock_url == theirs.lock_url)
        )
        return is_reversed or self.address == other.address


def read_locks(path: Path, folder: Path) -> dict[str, Wiring | UserError]:
    """Each door's lock, or what is wrong with its settings. Relative paths start at ``folder``."""
    config = read_toml(path)
    return {
        door: _wiring(section, config.get("mqtt", {}), folder) for door, section in doors_in(config).items()
    }


def _wiring(door: Any, mqtt: Any, folder: Path) -> Wiring | UserError:
    match door:
        case {"lock": {"kind": "mqtt"} as lock}:
            wanted = {"lock": lock, "mqtt": mqtt}
        case {"lock": lock}:
            wanted = {"lock": lock}
        case dict() if door.keys() <= DoorSettings.model_fields.keys():
            wanted = {}
        case _:
            return UserError("its section has a mistake and no lock. Is the word lock misspelled?")
    try:
        return Wiring.model_validate(wanted, context=folder)
    except ValidationError as error:
        return UserError("; ".join(map(explain, error.errors())))
