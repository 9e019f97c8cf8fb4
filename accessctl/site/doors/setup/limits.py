"""What may be set from afar.

An admin of the panel is not a user of the machine. So no value may name one of its files, and no change may
send a stored secret to a new address, where it could be read.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from accessctl.config.devices import FeedbackSettings
from accessctl.config.door import NO_CAMERA
from accessctl.errors import UserError
from accessctl.hardware import discovery
from accessctl.hardware.discovery import Device
from accessctl.hardware.video.address import StreamAddress

PIN = "certificate_sha256"
MAX_TEXT = 2000

DOOR_KEYS = frozenset(
    (
        *("name", "entry", "unlock_seconds", "hold_open", "press_to_scan", "held_open_seconds"),
        *("alarm_when_forced", "api_unlock", "camera_size", "camera_rotation", "camera_aspect"),
        *("visit.liveness", "visit.infrared", "visit.smallest_face", "visit.zone"),
    )
)
"""The plain settings of a door. Its camera and its other devices have checks of their own."""
SLOTS = (
    *("lock", "contact", "exit_button", "scan_button"),
    *(f"feedback.{signal}" for signal in FeedbackSettings.model_fields),
)
BROKER_KEYS = frozenset(("host", "port", "username", "password", "tls", "remote_lockdown"))
"""Not ``ca_file``, which is a path, nor ``remote_unlock``, which gives every client of the broker a key."""
SECRETS = frozenset(("password", "authorization", "unlock_url", "lock_url", "key"))
ADDRESS_KEYS = frozenset(("host", "port", "tls", "unlock_url", "lock_url", PIN))
"""These decide who receives a device's secrets."""

_PATHS: dict[tuple[str, str], Callable[[], list[Device]]] = {
    ("serial", "port"): discovery.serial_ports,
    ("osdp", "port"): discovery.serial_ports,
    ("usb", "device"): discovery.keyboards,
}


def check_plain(value: object) -> None:
    """A table would be read as ``{ file = ... }`` or ``{ env = ... }``."""
    if isinstance(value, list):
        for item in value:
            check_plain(item)
    elif isinstance(value, str):
        if len(value) > MAX_TEXT or re.search(r"[\x00-\x1f\x7f]", value):
            raise UserError(f"A setting must be one line of at most {MAX_TEXT} characters.")
    elif not isinstance(value, int | float | None):
        raise UserError("A secret can be taken from a file or a variable only by editing config.toml.")


def check_camera(address: str) -> None:
    check_plain(address)
    if StreamAddress.parse(address):
        if " " in address.rpartition("@")[2]:
            raise UserError("The camera's address has a space in it. Write it as %20, if it belongs there.")
    elif address != NO_CAMERA and address not in (webcam.address for webcam in discovery.webcams()):
        raise UserError(
            "Choose a webcam that is plugged in, or give an address that starts with "
            "rtsp://, rtsps://, http:// or https://."
        )


def check_device(kind: object, stored: Mapping[str, Any], changes: Mapping[str, Any]) -> None:
    """``stored`` is the device as the file has it, and ``changes`` holds only the keys that will differ."""
    for key, value in changes.items():
        check_plain(value)
        plugged_in = _PATHS.get((str(kind), key))
        if plugged_in and value not in (device.address for device in plugged_in()):
            raise UserError(f"Choose the {key} from those that are plugged in.")
        if key.endswith("_url") and value and not re.match(r"https?://", str(value), re.IGNORECASE):
            raise UserError("A relay's address starts with http:// or https://.")
    kept = sorted(SECRETS & stored.keys() - changes.keys())
    if kept and ADDRESS_KEYS & changes.keys():
        names = " and the ".join(name.replace("_url", " address") for name in kept)
        raise UserError(f"What is stored is never sent to a changed address. Type the {names} again.")
