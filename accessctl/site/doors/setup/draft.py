"""Gathers changes to config.toml, checks them, and saves them with their audit entry."""

import os
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from pydantic import SecretStr, ValidationError

from accessctl.actor import Actor, Role
from accessctl.config import editing
from accessctl.config.editing import Key
from accessctl.config.file import DEFAULT_DOORS, read_toml
from accessctl.config.hours import Hours
from accessctl.config.settings import Settings, explain, load_settings
from accessctl.errors import NotFoundError, UserError
from accessctl.hardware.certificates import certificate_of
from accessctl.hardware.video.address import StreamAddress
from accessctl.site import audit
from accessctl.site.doors.setup import limits
from accessctl.site.doors.setup.limits import PIN
from accessctl.site.doors.setup.wiring import check_wiring
from accessctl.site.site import Site, written_whole
from accessctl.store import doors
from accessctl.store.names import clean_name

_MAX_ID = 24


class InvalidSettingError(UserError):
    """A value that config.toml cannot have. ``key`` lets a form name the field in its own words."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}." if key else f"{problem[:1].upper()}{problem[1:]}.")
        self.key, self.problem = key, problem


def revision(site: Site) -> str:
    """Changes whenever the file does, so that a form which was left open can undo nobody's work."""
    status = site.config_file.stat()
    return f"{status.st_mtime_ns}-{status.st_size}"


def is_in_force(site: Site) -> bool:
    """Whether the running doors are those of the file. Raises ``UserError`` if the file has a mistake."""
    stored = load_settings(site.config_file)
    return (stored.doors, stored.mqtt) == (site.settings.doors, site.settings.mqtt)


class Draft:
    """Nothing is written before ``save``. Only keys whose values differ are, and the rest stay as typed."""

    def __init__(self, site: Site, actor: Actor, seen_revision: str | None = None) -> None:
        actor.require(Role.ADMIN, "Setting up doors")
        self._site, self._actor, self._revision = site, actor, revision(site)
        if not is_in_force(site):
            raise UserError("config.toml was edited by hand. Open Doors, and put that edit in force first.")
        if not os.access(site.config_file, os.W_OK):
            raise UserError("config.toml is read-only to accessctl, so it can be changed only by hand.")
        if seen_revision not in (None, self._revision):
            raise UserError("The settings have changed since this page was opened. Reload it, and try again.")
        self._text, self._config = site.config_file.read_bytes().decode(), read_toml(site.config_file)
        self._changes: dict[Key, Any] = {}
        self._action = "changed a door"

    @property
    def is_empty(self) -> bool:
        return not self._changes

    @property
    def summary(self) -> str:
        """The keys that change, and never their values."""
        return ", ".join(".".join(key).removeprefix("doors.") for key in self._changes)

    def add_door(self, name: str) -> str:
        """Gives its id, which no door has had before: it would inherit that door's rules and kiosks."""
        name, settings = clean_name(name), self._site.settings
        self._check_name(None, name)
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        stem = "-".join(re.findall(r"[a-z0-9]+", letters))[:_MAX_ID].rstrip("-") or "door"
        with self._site.db.read() as connection:
            taken = {*doors.stored(connection), *settings.doors}
        door = next(id for n in count(1) if (id := stem if n == 1 else f"{stem}-{n}") not in taken)
        if "doors" not in self._config:
            self._changes |= {("doors", implied): {} for implied in DEFAULT_DOORS}
        self._changes["doors", door] = {"name": name}
        self._action = "added a door"
        return door

    def remove_door(self, door: str) -> None:
        self._check_door(door)
        is_last = len(self._site.settings.doors) == 1
        if is_last and not self._site.database_url:
            raise UserError("A site needs one door. Add another before you remove this one.")
        self._changes["doors", door], self._action = None, "removed a door"
        if is_last:
            self._changes["doors",] = {}  # Without the empty table, the default door would come back.

    def set(self, door: str, values: Mapping[str, Any]) -> None:
        """Change plain settings, named as in ``limits.DOOR_KEYS``. None gives one its default."""
        self._check_door(door)
        for name, value in values.items():
            if name not in limits.DOOR_KEYS:
                raise UserError(f"{name} can be changed only by editing config.toml.")
            limits.check_plain(value)
            if name == "name" and value:
                self._check_name(door, value := clean_name(value))
            self._change(("doors", door, *name.split(".")), value)

    def set_camera(self, door: str, address: str, pins_certificate: bool = False) -> None:
        """The address is given whole, with any password, so no stored part of it goes to a new host."""
        self._check_door(door)
        limits.check_camera(address := address.strip())
        stream = StreamAddress.parse(address)
        key, pin_key, pin = ("doors", door, "camera"), ("doors", door, f"camera_{PIN}"), None
        if pins_certificate and stream and stream.is_encrypted:
            pin = _pin_for(address, self._running(key), self._running(pin_key))
        self._changes[key] = address
        self._change(pin_key, pin)

    def set_device(self, door: str, slot: str, values: Mapping[str, Any] | None) -> None:
        """Change the lock, an input or a light, or with None remove it.

        Keys that are not given stay, unless the kind changes. For the certificate's key, True pins the one
        that the device shows now, unless one is pinned already for the same host and port.
        """
        self._check_door(door)
        if slot not in limits.SLOTS:
            raise UserError(f"{slot} can be changed only by editing config.toml.")
        key = ("doors", door, *slot.split("."))
        stored = self._stored(key) or {}
        if values is None:
            self._change(key, None)
        elif values.get("kind") == stored.get("kind"):
            self._change_device(key, stored, values)
        else:
            self._change_device(key, {}, values)
            self._changes |= {(*key, name): None for name in stored if (*key, name) not in self._changes}

    def add_reader(self, door: str, values: Mapping[str, Any]) -> None:
        self._check_door(door)
        limits.check_device(values.get("kind"), {}, values)
        reader = {name: value for name, value in values.items() if value is not None}
        key = ("doors", door, "readers")
        self._changes[key] = [*(self._stored(key) or []), reader]

    def remove_reader(self, door: str, position: int) -> None:
        self._check_door(door)
        readers = self._stored(key := ("doors", door, "readers")) or []
        if not 0 <= position < len(readers):
            raise NotFoundError("There is no such reader.")
        self._changes[key] = readers[:position] + readers[position + 1 :] or None

    def set_broker(self, values: Mapping[str, Any]) -> None:
        if others := values.keys() - limits.BROKER_KEYS:
            raise UserError(f"{min(others)} can be changed only by editing config.toml.")
        self._change_device(("mqtt",), self._stored(("mqtt",)) or {}, values)
        self._action = "changed the MQTT broker"

    def remove_broker(self) -> None:
        settings = self._site.settings
        if users := [
            settings.door_name(door_id) for door_id, door in settings.doors.items() if door.uses_mqtt
        ]:
            raise UserError(f"MQTT devices need the broker. First remove those of {' and '.join(users)}.")
        self._change(("mqtt",), None)
        self._action = "removed the MQTT broker"

    def settings(self) -> Settings:
        """What the settings would be, if they are valid."""
        try:
            config = editing.changed(self._config, self._changes)
            settings = Settings.model_validate(config, context=self._site.folder)
        except ValidationError as error:
            fault = error.errors()[0]
            names = [str(part) for part in fault["loc"] if isinstance(part, str)]
            problem = explain(fault).partition(": ")[2] if names else explain(fault)
            problem = "this must be filled in" if fault["type"] == "missing" else problem
            raise InvalidSettingError(names[-1] if names[2:] or "mqtt" in names else "", problem) from None
        check_wiring(self._site.settings, settings)
        return settings

    def save(self) -> Settings:
        """The file and the audit log get the change together, or neither does."""
        settings, text = self.settings(), editing.edited(self._text, self._changes)
        is_written = False
        try:
            with self._site.db.write() as connection:
                if revision(self._site) != self._revision:
                    raise UserError("config.toml was edited just now. Reload the page, and try again.")
                audit.record(connection, self._actor, self._action, detail=self.summary)
                is_written = self._write(text)
        except BaseException:
            if is_written:
                self._write(self._text)
            raise
        return settings

    def _write(self, text: str) -> bool:
        try:
            with written_whole(self._site.config_file.resolve()) as partial:
                partial.write_bytes(text.encode())
        except OSError as error:
            raise UserError(f"config.toml cannot be written: {error.strerror}.") from None
        return True

    def _change_device(self, key: Key, stored: Mapping[str, Any], values: Mapping[str, Any]) -> None:
        # A secret that is typed again counts as changed, so that no answer tells whether it was guessed.
        changes = {
            name: value
            for name, value in values.items()
            if (name in limits.SECRETS and value is not None)
            or value not in (stored.get(name), self._running((*key, name)) if stored else None)
        }
        wants_pin = changes.get(PIN) is True
        if wants_pin and PIN in stored and not limits.ADDRESS_KEYS & changes.keys() - {PIN}:
            wants_pin = False
            del changes[PIN]
        limits.check_device(values.get("kind"), stored, changes)
        if wants_pin:
            host = changes.get("host") or stored.get("host")
            address = f"https://{host}" if host else changes.get("unlock_url", "")
            changes[PIN] = _pin_for(address, self._running((*key, "unlock_url")), self._running((*key, PIN)))
        self._changes |= {(*key, name): value for name, value in changes.items()}

    def _change(self, key: Key, value: Any) -> None:
        if value not in (self._stored(key), self._running(key)) or (value is None and self._stored(key)):
            self._changes[key] = value

    def _stored(self, key: Key) -> Any:
        found: Any = self._config
        for name in key:
            found = found.get(name) if isinstance(found, dict) else None
        return found

    def _running(self, key: Key) -> Any:
        """The value in force, which for a key that the file lacks is the default."""
        found: Any = self._site.settings
        for name in key:
            found = found.get(name) if isinstance(found, dict) else getattr(found, name, None)
        if isinstance(found, tuple):
            return [item.as_typed() if isinstance(item, Hours) else item for item in found]
        return found

    def _check_door(self, door: str) -> None:
        if door not in self._site.settings.doors and ("doors", door) not in self._changes:
            raise NotFoundError("There is no such door.")

    def _check_name(self, door: str | None, name: str) -> None:
        settings = self._site.settings
        if any(settings.door_name(id).casefold() == name.casefold() for id in settings.doors.keys() - {door}):
            raise UserError("Another door has that name.")


def _pin_for(address: str, former: SecretStr | None, pinned: str | None) -> str:
    """A new password or path keeps the pin. Otherwise typing one would trust whoever answers there now."""
    with suppress(UserError):
        old, new = (
            StreamAddress.parse(former.get_secret_value() if former else ""),
            StreamAddress.parse(address),
        )
        if pinned and old and new and old.endpoint == new.endpoint:
            return pinned
    return certificate_of(address)
