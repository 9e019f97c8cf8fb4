"""All the settings, and a message for each key that is wrong."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from accessctl.config.database import checked_url
from accessctl.config.devices import GpioLine, MqttLock, MqttOutput, SerialLock
from accessctl.config.door import DoorSettings
from accessctl.config.file import DEFAULT_DOORS, DOOR_ID, name_from_id, read_toml
from accessctl.config.hosts import HostsSettings
from accessctl.config.integrations import MqttSettings, WebhookSettings
from accessctl.config.invitations import InvitationSettings
from accessctl.config.networks import NetworkSettings
from accessctl.config.panel import PanelSettings
from accessctl.config.readers import check_apart
from accessctl.config.recognition import RecognitionSettings
from accessctl.config.section import Secret, Section, SitePath
from accessctl.errors import UserError


class RetentionSettings(Section):
    log_days: int = Field(default=365, ge=1, le=36_500)
    member_picture_days: int = Field(default=7, ge=0, le=90)
    stranger_picture_hours: int = Field(default=0, ge=0, le=168)
    expired_people_days: int = Field(default=90, ge=1, le=36_500)
    pass_days: int = Field(default=30, ge=1, le=36_500)


class BackupSettings(Section):
    folder: SitePath = Field(default=Path("gallery/backups"), validate_default=True)
    days: int = Field(default=7, ge=0, le=3650)


class Settings(Section):
    time_zone: ZoneInfo | None = None
    database: Secret | None = None
    doors: dict[Annotated[str, Field(pattern=DOOR_ID)], DoorSettings] = Field(
        default=DEFAULT_DOORS,
        max_length=16,
        validate_default=True,
    )
    recognition: RecognitionSettings = Field(default_factory=RecognitionSettings)
    networks: NetworkSettings = Field(default_factory=NetworkSettings)
    panel: PanelSettings = Field(default_factory=PanelSettings)
    mqtt: MqttSettings | None = None
    webhooks: tuple[WebhookSettings, ...] = ()
    invitations: InvitationSettings = Field(default_factory=InvitationSettings)
    retention: RetentionSettings = Field(default_factory=RetentionSettings)
    backups: BackupSettings = Field(default={}, validate_default=True)
    hosts: HostsSettings = Field(default_factory=HostsSettings)

    @field_validator("database")
    @classmethod
    def _is_a_server(cls, url: SecretStr | None) -> SecretStr | None:
        return url if url is None else SecretStr(checked_url(url.get_secret_value()))

    @model_validator(mode="after")
    def _only_a_server_has_no_door(self) -> Self:
        if not (self.doors or self.database):
            raise ValueError("[doors] is empty. Only a server, which has a database, may have no door")
        return self

    @model_validator(mode="after")
    def _mqtt_devices_have_a_broker(self) -> Self:
        for door_id, door in self.doors.items():
            if door.uses_mqtt and not self.mqtt:
                raise ValueError(f"doors.{door_id} has an MQTT device, but there is no [mqtt] section")
        return self

    @model_validator(mode="after")
    def _feedback_moves_no_lock(self) -> Self:
        """Refuse a light that is wired like a lock. Any visitor makes the lights switch, and would get in."""
        locks = {_address(door.lock) for door in self.doors.values()}
        for door_id, door in self.doors.items():
            for signal, output in door.feedback.outputs.items():
                if _address(output) in locks:
                    raise ValueError(f"doors.{door_id}.feedback.{signal} has the line or topic of a lock")
        return self

    @model_validator(mode="after")
    def _webhooks_name_real_doors(self) -> Self:
        # A server's webhooks may be for the doors of its hosts, which this file does not list.
        for webhook in () if self.database else self.webhooks:
            if unknown := [door_id for door_id in webhook.doors if door_id not in self.doors]:
                raise ValueError(f'a webhook is for the door "{unknown[0]}", but there is no such door')
        return self

    @model_validator(mode="after")
    def _readers_are_apart(self) -> Self:
        doors = self.doors.values()
        relay_ports = [door.lock.port for door in doors if isinstance(door.lock, SerialLock)]
        check_apart([reader for door in doors for reader in door.readers], relay_ports)
        return self

    def door_name(self, door_id: str) -> str:
        door = self.doors.get(door_id)
        return (door and door.name) or name_from_id(door_id)


def _address(device: Section) -> object:
    if isinstance(device, GpioLine):
        return device.chip, device.line
    return device.topic if isinstance(device, MqttLock | MqttOutput) else None


def load_settings(path: Path, folder: Path | None = None) -> Settings:
    """Relative paths start at ``folder``, which by default is the file's own."""
    try:
        return Settings.model_validate(read_toml(path), context=folder or path.parent)
    except ValidationError as error:
        raise UserError("\n".join(f"{path}: {explain(fault)}" for fault in error.errors())) from None


def explain(fault: ErrorDetails) -> str:
    """A message that names the key and what is wrong. It never quotes the value, which may be a secret."""
    where = [str(part) for part in fault["loc"] if part != "[key]"]
    message = fault["msg"].removeprefix("Value error, ")
    fields = list(_fields_below(Section))
    if fault["type"] == "extra_forbidden":
        close = difflib.get_close_matches(where[-1].lower(), [name for name, _ in fields], n=1)
        message = "unknown key"
        if close:
            message += " in this section" if close == where[-1:] else f"; did you mean {close[0]}?"
    elif fault["type"] == "union_tag_not_found":
        message = 'say what it is, as in kind = "gpio"'
    elif fault["type"] == "union_tag_invalid":
        message = f"kind should be one of {fault['ctx']['expected_tags']}"
    elif fault["type"] == "zoneinfo_str":
        message = 'unknown time zone; write one such as "Europe/Prague"'
    elif fault["type"] == "string_pattern_mismatch":
        if "[key]" in fault["loc"]:
            message = "an id has up to 32 of a-z, 0-9, - and _; put anything else in the door's name"
        elif examples := next((f.examples for name, f in fields if name == where[-1] and f.examples), None):
            message = f"should be like {examples[0]}"
    return f"{'.'.join(where)}: {message}" if where else message


def _fields_below(section: type[Section]) -> Iterator[tuple[str, FieldInfo]]:
    for child in section.__subclasses__():
        yield from child.model_fields.items()
        yield from _fields_below(child)
