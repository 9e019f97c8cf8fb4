"""A door of the site as the panel uses it, whichever machine runs it."""

from typing import Protocol

from accessctl.actor import Actor
from accessctl.service import door_pictures
from accessctl.service.door import Door
from accessctl.service.door_pictures import Sight
from accessctl.site.log import Event


class SiteDoor(Protocol):
    def unlock(self, actor: Actor, sent_at: float) -> Event:
        """Decide on an order that was sent at this monotonic time, and wait for the lock's answer."""

    def look(self, for_enrollment: bool = False) -> tuple[bytes, Sight] | None:
        """The newest frame as a JPEG, and what is seen in it. None without a fresh picture."""

    def coach(self, prompt: str) -> None:
        """Have the door's kiosk repeat a prompt of a guided enrollment."""


class OwnDoor:
    """One that this service runs."""

    def __init__(self, door: Door) -> None:
        self._door = door

    def unlock(self, actor: Actor, sent_at: float) -> Event:
        return self._door.unlock(actor, sent_at)

    def look(self, for_enrollment: bool = False) -> tuple[bytes, Sight] | None:
        return door_pictures.look(self._door, for_enrollment)

    def coach(self, prompt: str) -> None:
        self._door.coach(prompt)
