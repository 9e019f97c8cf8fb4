"""Each door's mode, and the arrival and departure of doors in config.toml."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import Connection

from accessctl.actor import SERVICE, Actor, Role
from accessctl.errors import UserError
from accessctl.policy.records import Mode
from accessctl.site import audit, log
from accessctl.site.hosts import registry
from accessctl.site.site import Site
from accessctl.store import doors
from accessctl.store.doors import DoorState as DoorState
from accessctl.store.events import Event, Kind, Outcome


def state_of(site: Site, door: str) -> DoorState:
    with site.db.read() as connection:
        return doors.get(connection, door)


def states_of(site: Site, door_ids: Iterable[str]) -> dict[str, DoorState]:
    with site.db.read() as connection:
        return doors.get_many(connection, door_ids)


def set_mode(site: Site, actor: Actor, door: str | None, mode: Mode) -> None:
    """With no door, set them all at once.

    That includes doors that have left config.toml, since a service keeps them until that edit is in force.
    """
    actor.require(Role.ADMIN)
    site.refuse_at_host("Set the mode")
    if door is not None:
        site.check_door(door)
    named = [door] if door else site.door_ids
    with site.db.write() as connection:
        states = {} if door else doors.stored(connection)
        states |= doors.get_many(connection, named)
        for state in states.values():
            if state.mode is mode:
                doors.put(connection, state)
            else:
                _change(site, connection, actor, replace(state, mode=mode), f"mode set to {mode}")


def register_doors(site: Site) -> None:
    """Note which doors the service runs from now on. A host's doors are registered by its server."""
    if site.is_host:
        return
    hosted = registry.door_hosts(site)
    for door in hosted.keys() & site.settings.doors.keys():
        raise UserError(
            f'config.toml has a door "{door}", and so has the host {hosted[door].name}. '
            "Give this machine's door another id."
        )
    wanted = hosted.keys() | site.settings.doors.keys()
    with site.db.read() as connection:
        configured = {state.id for state in doors.stored(connection).values() if state.is_configured}
    # Usually nothing is written, so that a full disk does not keep the service from starting.
    if configured == wanted:
        return
    with site.db.write() as connection:
        known = doors.stored(connection)
        for state in doors.get_many(connection, site.settings.doors).values():
            if state.mode is known.get(state.id, DoorState(state.id)).mode:
                doors.put(connection, state)
            else:
                why = f"mode set to {state.mode}, because this door is new and another is in that mode"
                _change(site, connection, SERVICE, state, why)
        for door in known.keys() - wanted:
            doors.put(connection, replace(known[door], is_configured=False))


def _change(site: Site, connection: Connection, actor: Actor, state: DoorState, reason: str) -> None:
    # A hold ends too, or lifting a lockdown would throw the door open.
    doors.put(connection, replace(state, mode_changes=state.mode_changes + 1, open_until=None))
    log.append(site, connection, Event(state.id, Kind.MODE, Outcome.NOTICE, reason, actor=actor.name))
    audit.record(connection, actor, "set a door's mode", detail=f"{state.id}: {state.mode}")
