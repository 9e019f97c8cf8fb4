"""What can be seen of a running door from outside."""

from dataclasses import dataclass
from datetime import datetime

from accessctl.hardware.lock import LockState
from accessctl.policy.records import Mode


@dataclass(frozen=True, slots=True)
class DoorStatus:
    """A door's state as the dashboard, the API, MQTT and the metrics show it.

    While ``known`` is false, everything that only the door itself can tell is None.
    """

    id: str
    name: str
    mode: Mode
    entry: str | None
    lock: str | None
    """The kind of lock."""
    lock_state: LockState
    unlocked: bool | None
    """None while the lock's state is unknown."""
    held_open: bool | None
    open: bool | None
    """None without a contact, or while it cannot be heard."""
    camera_ok: bool | None
    """None at a door that has no camera."""
    recognizer_ok: bool | None
    frames_a_second: float | None
    scanning: bool | None
    awaiting_pin: bool | None
    liveness: str | None
    """The test that is in force now, in a few words."""
    open_until: datetime | None
    """The end of the event for which an admin is holding the door open."""
    readers_ok: bool | None
    """None at a door that has no card reader."""
    host: str | None = None
    """The name of the door host that runs it. None for a door of this machine."""
    known: bool = True
    """False while its host is out of touch, or does not run it."""
    last_contact: datetime | None = None
    up_to_date: bool = True
    """False while a change has not reached its host."""
    mode_pending: bool = False
    """True while ``mode`` has been set and has not reached its host."""


@dataclass(frozen=True, slots=True)
class Heard:
    """What a contact or a button has reported since its door was started."""

    is_active: bool
    activations: int
