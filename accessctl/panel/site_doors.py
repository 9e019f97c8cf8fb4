"""The site's doors as one request sees them. Each list is read once, however many rows name a door."""

from flask import g

from accessctl.panel.state import site
from accessctl.site.doors import profiles
from accessctl.site.doors.profiles import DoorProfile


def all_doors() -> dict[str, DoorProfile]:
    if "doors" not in g:
        g.doors = profiles.of_site(site)
    return g.doors


def door_name(door_id: str) -> str:
    """A door that is gone is named after its id."""
    door = None if door_id in site.settings.doors else all_doors().get(door_id)
    return door.name if door else site.settings.door_name(door_id)


GLOBALS = {function.__name__: function for function in (all_doors, door_name)}
