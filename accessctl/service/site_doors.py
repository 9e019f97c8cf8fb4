"""A door of the site as the panel uses it, whichever machine runs it."""

from typing import Protocol

from pydantic import ValidationError

from accessctl.actor import Actor
from accessctl.service import door_pictures
from accessctl.service.door import Door
from accessctl.service.door_pictures import Sight
from accessctl.site import portraits
from accessctl.site.hosts import orders, pictures
from accessctl.site.log import Event
from accessctl.site.site import Site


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


class HostedDoor:
    """One that a door host runs. Orders and pictures pass through the database."""

    def __init__(self, site: Site, door_id: str) -> None:
        self._site, self._id = site, door_id

    def unlock(self, actor: Actor, sent_at: float) -> Event:
        return orders.unlock(self._site, actor, self._id, sent_at)

    def look(self, for_enrollment: bool = False) -> tuple[bytes, Sight] | None:
        if not (picture := pictures.latest(self._site, self._id, for_enrollment)):
            return None
        try:
            sight = door_pictures.SIGHT.validate_python(picture.scene)
        except ValidationError:
            return None
        if sight.subject and sight.subject.portrait and not portraits.is_sound(sight.subject.portrait):
            return None
        return picture.jpeg, sight

    def coach(self, prompt: str) -> None:
        pictures.latest(self._site, self._id, True, prompt)
