"""The settings of each kind of lock and input."""

import json
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from accessctl.config.section import Secret, Section

Host = Annotated[str, Field(pattern=r"^[\w.\-\[\]:]+$", examples=["relay.local or relay.local:8080"])]
Topic = Annotated[str, Field(pattern=r"^[^#+\x00]+$", examples=["doors/front/relay, without + or #"])]
Payload = Annotated[
    str, BeforeValidator(lambda value: json.dumps(value) if isinstance(value, bool | int) else value)
]
"""A message's text. ``true`` or ``1`` may be written without quotes, as in the JSON that it matches."""
JsonField = Annotated[str, Field(pattern=r"^[^.]+(\.[^.]+)*$", examples=["state, or door.state"])]


def _fingerprint(text: str) -> str:
    digits = re.sub(r"^.*=|^sha-?256:|[:\s]", "", text.strip().lower())
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise ValueError("should be the certificate's SHA-256 fingerprint, which is 64 hexadecimal digits")
    return bytes.fromhex(digits).hex(":").upper()


CertificateSha256 = Annotated[str, AfterValidator(_fingerprint)]
"""A fingerprint in any form that a browser or OpenSSL shows. It is stored as ``AB:CD:...``."""


class GpioLine(Section):
    kind: Literal["gpio"]
    chip: str
    """The chip's label, which stays the same when a new kernel renumbers the chips."""
    line: int = Field(ge=0)
    active_low: bool = False


class SimulatedLock(Section):
    kind: Literal["simulated"] = "simulated"


class SerialLock(Section):
    kind: Literal["serial"]
    port: str
    baud: int = Field(default=9600, gt=0)
    on: str = Field(default="A0 01 01 A2", pattern=r"^( ?[0-9a-fA-F]{2})+$", examples=["A0 01 01 A2"])
    off: str = Field(default="A0 01 00 A1", pattern=r"^( ?[0-9a-fA-F]{2})+$", examples=["A0 01 00 A1"])
    boot_seconds: float = Field(default=2, ge=0, le=10)
    """How long the board ignores orders after its port is opened. Opening the port restarts an Arduino."""


class ShellyLock(Section):
    kind: Literal["shelly"]
    host: Host
    channel: int = Field(default=0, ge=0)
    password: Secret | None = None
    certificate_sha256: CertificateSha256 | None = None


class TasmotaLock(Section):
    kind: Literal["tasmota"]
    host: Host
    channel: int = Field(default=1, ge=1)
    password: Secret | None = None
    certificate_sha256: CertificateSha256 | None = None


class HttpLock(Section):
    kind: Literal["http"]
    unlock_url: Secret
    lock_url: Secret | None = None
    relocks_itself: bool = False
    method: Literal["GET", "POST", "PUT"] = "POST"
    authorization: Secret | None = None
    certificate_sha256: CertificateSha256 | None = None


class MqttLock(Section):
    kind: Literal["mqtt"]
    topic: Topic
    on: str = "ON"
    off: str = "OFF"
    state_topic: Topic | None = None
    state_field: JsonField | None = None


class MqttInput(Section):
    kind: Literal["mqtt"]
    topic: Topic
    field: JsonField | None = None
    """For messages that are JSON, the field that holds the state."""
    on: Payload = "ON"
    off: Payload = "OFF"
    momentary: bool = False
    """The button sends ``on`` for each press, and never ``off``."""


class MqttOutput(Section):
    kind: Literal["mqtt"]
    topic: Topic
    on: str = "ON"
    off: str = "OFF"


LockSettings = Annotated[
    SimulatedLock | GpioLine | SerialLock | ShellyLock | TasmotaLock | HttpLock | MqttLock,
    Field(discriminator="kind"),
]
InputSettings = Annotated[GpioLine | MqttInput, Field(discriminator="kind")]
OutputSettings = Annotated[GpioLine | MqttOutput, Field(discriminator="kind")]


class FeedbackSettings(Section):
    """A light or buzzer for each thing that a door without a screen can tell its visitor."""

    looking: OutputSettings | None = None
    blink: OutputSettings | None = None
    granted: OutputSettings | None = None
    refused: OutputSettings | None = None

    @property
    def outputs(self) -> dict[str, GpioLine | MqttOutput]:
        return {signal: output for signal, output in self if output}
