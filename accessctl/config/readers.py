"""The settings of each kind of card reader."""

import os
import re
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from accessctl.config.devices import Topic
from accessctl.config.section import Secret, Section

_KEY = re.compile(r"[0-9a-fA-F]{32}")
_KEYS_THAT_ALL_KNOW = (bytes(16), bytes(range(0x30, 0x40)))
"""Keys that protect nothing: all zeros, and the one with which OSDP readers leave the factory."""


class OsdpReaderSettings(Section):
    kind: Literal["osdp"]
    port: str = Field(pattern=r"^/[^\x00]+$", examples=["/dev/serial/by-id/usb-...-port0"])
    baud: Literal[9600, 19200, 38400, 57600, 115200, 230400] = 9600
    address: int = Field(default=0, ge=0, le=126)
    key: Secret | None = None
    """The secure channel's base key."""
    secure: bool = True

    @property
    def base_key(self) -> bytes | None:
        return bytes.fromhex(self.key.get_secret_value()) if self.key else None

    @property
    def bus(self) -> str:
        """The port's real path, so that two links to one port count as one bus."""
        return os.path.realpath(self.port)

    @property
    def label(self) -> str:
        return f"OSDP reader {self.address} on {self.port}"

    @model_validator(mode="after")
    def _has_a_good_key(self) -> Self:
        advice = "32 random hexadecimal digits, as from: openssl rand -hex 16"
        if self.key is None:
            if self.secure:
                raise ValueError(f"the secure channel needs a key of {advice}")
        elif not self.secure:
            raise ValueError("a key is given, but secure = false would leave it unused")
        elif not _KEY.fullmatch(self.key.get_secret_value().strip()) or self.base_key in _KEYS_THAT_ALL_KNOW:
            raise ValueError(f"the key should be {advice}")
        return self


class UsbReaderSettings(Section):
    kind: Literal["usb"]
    device: str = Field(pattern=r"^/[^\x00]+$", examples=["/dev/input/by-id/usb-...-event-kbd"])
    hexadecimal: bool = False

    @property
    def label(self) -> str:
        return f"USB reader {self.device}"


class MqttReaderSettings(Section):
    kind: Literal["mqtt"]
    topic: Topic
    keys_topic: Topic | None = None
    hexadecimal: bool = False

    @property
    def label(self) -> str:
        return f"MQTT reader {self.topic}"


ReaderSettings = Annotated[
    OsdpReaderSettings | UsbReaderSettings | MqttReaderSettings, Field(discriminator="kind")
]


def check_apart(readers: Iterable[ReaderSettings], relay_ports: Iterable[str]) -> None:
    """Refuse readers whose settings clash.

    A reader that is named twice would let one tap open two doors. Readers on one bus must share their baud
    rate, and cannot share their port with a lock.
    """
    named: set[object] = set()
    bauds: dict[str, int] = {}
    relays = {os.path.realpath(port) for port in relay_ports}
    for reader in readers:
        for source in _sources(reader):
            if source in named:
                raise ValueError(f"the {reader.label} is named twice")
            named.add(source)
        if isinstance(reader, OsdpReaderSettings):
            if bauds.setdefault(reader.bus, reader.baud) != reader.baud:
                raise ValueError(f"the readers on {reader.port} must all have the same baud")
            if reader.bus in relays:
                raise ValueError(f"{reader.port} is the port of both a reader and a lock")


def _sources(reader: ReaderSettings) -> list[object]:
    if isinstance(reader, OsdpReaderSettings):
        return [(reader.bus, reader.address)]
    if isinstance(reader, UsbReaderSettings):
        return [os.path.realpath(reader.device)]
    return [topic for topic in (reader.topic, reader.keys_topic) if topic]
