"""Tries a door's readers and gives them their keys, while the service is stopped."""

import time
from contextlib import ExitStack

from accessctl.actor import Actor, Role
from accessctl.config.readers import MqttReaderSettings, OsdpReaderSettings
from accessctl.errors import UserError
from accessctl.hardware.readers import make_reader
from accessctl.hardware.readers.osdp_bus import Buses
from accessctl.hardware.readers.osdp_link import install_key
from accessctl.site import audit
from accessctl.site.site import Site

_TRY_TIMEOUT = 10.0


def try_readers(site: Site, door: str) -> dict[str, str | None]:
    """For each of the door's wired readers, why it cannot be heard, or None. What they read is dropped."""
    wired = [one for one in site.settings.doors[door].readers if not isinstance(one, MqttReaderSettings)]
    buses, give_up = Buses(), time.monotonic() + _TRY_TIMEOUT
    readers = [make_reader(settings, buses, None, lambda reading: None) for settings in wired]
    with ExitStack() as running:
        for reader in readers:
            reader.start()
            running.callback(reader.stop)
        while time.monotonic() < give_up and not all(r.is_working or r.fault for r in readers):
            time.sleep(0.05)
        return {r.label: None if r.is_working else r.fault or "it does not answer" for r in readers}


def install_keys(site: Site, actor: Actor, door: str) -> dict[str, str | None]:
    """For each of the door's OSDP readers that has a key, why it could not be given it, or None."""
    actor.require(Role.ADMIN)
    site.check_own_door(door)
    readers = [r for r in site.settings.doors[door].readers if isinstance(r, OsdpReaderSettings) and r.key]
    if not readers:
        raise UserError(f"config.toml gives {door} no OSDP reader with a key.")
    faults: dict[str, str | None] = {}
    with site.exclusive("Stop it before installing a key."):
        for reader in readers:
            try:
                install_key(reader)
            except UserError as error:
                faults[reader.label] = str(error)
            else:
                faults[reader.label] = None
                audit.note(site, actor, "installed a reader's key", detail=f"{door}: {reader.label}")
    return faults
