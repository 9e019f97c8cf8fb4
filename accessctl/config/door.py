"""A ``[doors.ID]`` section."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from accessctl.config.devices import (
    CertificateSha256,
    FeedbackSettings,
    HttpLock,
    InputSettings,
    LockSettings,
    OutputSettings,
    SimulatedLock,
)
from accessctl.config.entry import Factor, Ways
from accessctl.config.hours import Hours
from accessctl.config.readers import ReaderSettings
from accessctl.config.section import Secret, Section
from accessctl.config.visit import VisitSettings

NO_CAMERA = "none"
MAX_READERS = 4

Device = LockSettings | InputSettings | OutputSettings | ReaderSettings


def _opening_hours(value: object) -> Hours:
    return Hours.parse_typed(str(value))


def _entry(text: str) -> str:
    return str(Ways.parse(text))


def _aspect(text: str) -> str:
    sides = re.fullmatch(r"\s*([1-9][0-9]{0,3})\s*[:x/]\s*([1-9][0-9]{0,3})\s*", text)
    if not sides or not 1 / 3 <= int(sides[1]) / int(sides[2]) <= 3:
        raise ValueError('should be the true width and height of the picture, such as "16:9" or "4:3"')
    return f"{sides[1]}:{sides[2]}"


class DoorSettings(Section):
    """One door's camera, lock, inputs and ways of entry."""

    name: str = ""
    camera: Annotated[Secret, BeforeValidator(lambda value: str(value) if type(value) is int else value)] = (
        Field(default="0", validate_default=True)
    )
    camera_size: tuple[int, int] = (640, 480)
    camera_rotation: Literal[0, 90, 180, 270] = 0
    """The degrees by which the picture is turned clockwise."""
    camera_aspect: Annotated[str, AfterValidator(_aspect)] | None = None
    """The picture's true shape before it is turned, for a camera that squeezes it without saying so."""
    camera_certificate_sha256: CertificateSha256 | None = None
    entry: Annotated[str, AfterValidator(_entry)] = "face"
    unlock_seconds: float = Field(default=5, ge=0.1, le=60)
    hold_open: tuple[Annotated[Hours, PlainValidator(_opening_hours)], ...] = ()
    api_unlock: bool = False
    """Whether an admin's API token may unlock the door or hold it open."""
    press_to_scan: bool = False
    held_open_seconds: float = Field(default=30, gt=0)
    alarm_when_forced: bool = True
    visit: VisitSettings = Field(default_factory=VisitSettings)
    lock: LockSettings = Field(default_factory=SimulatedLock)
    contact: InputSettings | None = None
    exit_button: InputSettings | None = None
    scan_button: InputSettings | None = None
    readers: tuple[ReaderSettings, ...] = Field(default=(), max_length=MAX_READERS)
    feedback: FeedbackSettings = Field(default_factory=FeedbackSettings)

    @property
    def camera_aspect_ratio(self) -> float | None:
        width, _, height = (self.camera_aspect or "").partition(":")
        return int(width) / int(height) if height else None

    @property
    def ways(self) -> Ways:
        return Ways.parse(self.entry)

    @property
    def has_camera(self) -> bool:
        """Whether the door uses a camera.

        A door that takes no faces uses one only if its section names one, for QR passes and the live view.
        """
        is_wanted = self.ways.takes(Factor.FACE) or "camera" in self.model_fields_set
        return is_wanted and self.camera.get_secret_value().lower() != NO_CAMERA

    @property
    def opens_on_a_face_alone(self) -> bool:
        """Whether a face, with no other factor, moves a real lock."""
        return self.lock.kind != "simulated" and self.ways.suffices(Factor.FACE)

    @property
    def devices(self) -> list[tuple[str, Device]]:
        """Every device of the door except its camera, each with the name of its role."""
        inputs = {"contact": self.contact, "exit button": self.exit_button, "scan button": self.scan_button}
        return [
            ("lock", self.lock),
            *((role, device) for role, device in inputs.items() if device),
            *(("light", output) for output in self.feedback.outputs.values()),
            *(("card reader", reader) for reader in self.readers),
        ]

    @property
    def uses_mqtt(self) -> bool:
        return any(device.kind == "mqtt" for _, device in self.devices)

    @property
    def can_be_held_open(self) -> bool:
        return not isinstance(self.lock, HttpLock) or self.lock.lock_url is not None

    @model_validator(mode="after")
    def _each_factor_can_be_shown(self) -> Self:
        if self.ways.takes(Factor.FACE) and not self.has_camera:
            raise ValueError(f'entry = "{self.entry}" needs a camera. Without one, choose "card" or "pin"')
        if self.ways.takes(Factor.CARD) and not self.readers:
            raise ValueError(f'entry = "{self.entry}" needs a card reader: add one under readers')
        return self

    @model_validator(mode="after")
    def _something_relocks(self) -> Self:
        if isinstance(self.lock, HttpLock) and not self.lock.lock_url:
            if not self.lock.relocks_itself:
                raise ValueError("nothing would relock: give the lock a lock_url, or relocks_itself = true")
            if self.hold_open:
                raise ValueError("hold_open needs a lock with a lock_url")
        return self
