"""What each door of the site is like, whichever machine runs it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from accessctl.config.entry import Factor, Ways
from accessctl.config.file import name_from_id
from accessctl.site.hosts import status
from accessctl.site.hosts.reported import reported
from accessctl.site.hosts.status import HostStatus
from accessctl.site.site import Site, no_such_door

if TYPE_CHECKING:
    from accessctl.config.settings import Settings

_MAX_NAME = 80


@dataclass(frozen=True, slots=True)
class DoorProfile:
    """The part of a door's settings that the whole site may know. It holds no address and no secret.

    The defaults are those of a door whose host has not yet said what it is like.
    """

    id: str
    name: str
    host: str | None = None
    """The name of the door host that runs it. None for a door of this machine."""
    entry: str | None = None
    liveness: str | None = None
    lock: str | None = None
    """The kind of lock."""
    unlock_seconds: float | None = None
    opening_hours: tuple[str, ...] = ()
    """In words."""
    has_camera: bool = False
    has_readers: bool = False
    can_be_held_open: bool = False
    api_unlock: bool = False

    def __post_init__(self) -> None:
        if self.entry is not None:
            Ways.parse(self.entry)

    @property
    def is_described(self) -> bool:
        return self.entry is not None

    @property
    def ways(self) -> Ways | None:
        return Ways.parse(self.entry) if self.entry else None

    @property
    def takes_faces(self) -> bool:
        return self.ways is not None and self.ways.takes(Factor.FACE)


def of_own_doors(settings: "Settings") -> dict[str, DoorProfile]:
    return {
        door_id: DoorProfile(
            door_id,
            settings.door_name(door_id),
            entry=door.entry,
            liveness=door.visit.liveness,
            lock=door.lock.kind,
            unlock_seconds=door.unlock_seconds,
            opening_hours=tuple(hours.in_words() for hours in door.hold_open),
            has_camera=door.has_camera,
            has_readers=bool(door.readers),
            can_be_held_open=door.can_be_held_open,
            api_unlock=door.api_unlock,
        )
        for door_id, door in settings.doors.items()
    }


def of_hosts(hosts: Sequence[HostStatus], taken: Iterable[DoorProfile] = ()) -> dict[str, DoorProfile]:
    """Their doors, by id. A name that is used twice gets the id added, so that nobody opens the wrong one."""
    doors = {door: _unheard(door, found.host.name) for found in hosts for door in found.host.doors}
    for found in hosts:
        for said in reported(found, "profiles", DoorProfile):
            if said.id in found.host.doors:
                name = said.name.strip()[:_MAX_NAME] or doors[said.id].name
                doors[said.id] = replace(said, name=name, host=found.host.name)
    uses = Counter(door.name.casefold() for door in (*taken, *doors.values()))
    return {
        door_id: replace(door, name=f"{door.name} ({door_id})") if uses[door.name.casefold()] > 1 else door
        for door_id, door in sorted(doors.items())
    }


def of_site(site: Site, hosts: Sequence[HostStatus] | None = None) -> dict[str, DoorProfile]:
    """This machine's doors come first. A caller that has just read the ``hosts`` may pass them."""
    own = of_own_doors(site.settings)
    hosted = of_hosts(status.of_hosts(site) if hosts is None else hosts, own.values())
    return own | {door_id: door for door_id, door in hosted.items() if door_id not in own}


def of_doors(site: Site, door_ids: Collection[str]) -> list[DoorProfile]:
    known = of_site(site)
    if unknown := [door_id for door_id in door_ids if door_id not in known]:
        raise no_such_door(unknown[0], list(known))
    return [known[door_id] for door_id in door_ids]


def of_door(site: Site, door_id: str) -> DoorProfile:
    return of_doors(site, [door_id])[0]


def name_of(site: Site, door_id: str) -> str:
    """A door that is gone is named after its id."""
    door = None if door_id in site.settings.doors else of_site(site).get(door_id)
    return door.name if door else site.settings.door_name(door_id)


def _unheard(door_id: str, host: str) -> DoorProfile:
    return DoorProfile(door_id, name_from_id(door_id), host)
