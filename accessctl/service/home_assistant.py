"""Tells an MQTT broker about doors and events, in the form that Home Assistant discovers."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from accessctl.actor import Actor, Role
from accessctl.hardware.broker import Broker, Listener
from accessctl.service.alarms import Alarm
from accessctl.service.door import Door
from accessctl.site import log
from accessctl.store.events import Event, Kind, Outcome

UNLOCK, LOCKDOWN = "UNLOCK", "LOCKDOWN"

_BROKER = Actor("MQTT", Role.ADMIN)
"""The actor for orders over MQTT.

If ``remote_unlock`` or ``remote_lockdown`` is on, anybody who can publish on its topic may give that order.
"""
_DOOR_OUTCOMES = [outcome for outcome in Outcome if outcome not in (Outcome.ALARM, Outcome.UNCONFIRMED)]
_STATE = ("mode", "lock_state", "unlocked", "open", "camera_ok", "readers_ok")


class HomeAssistant:
    """Publishes the doors' entities, states and events, and takes those orders that are allowed."""

    def __init__(self, broker: Broker, site_id: str) -> None:
        self._broker = broker
        self._root = broker.settings.topic
        self._node = f"accessctl_{site_id[:8]}"
        self._doors: Mapping[str, Door] = {}
        self._commands: dict[Door, dict[str, Listener]] = {}
        """Each door's listeners for orders, by topic."""
        device = {"identifiers": [self._node], "name": "accessctl"}
        self._discover("binary_sensor", "problem", device, _problem(f"{self._root}/health"))
        self._discover("event", "alarm", device, _events("Alarm", f"{self._root}/alarm", "raised", "cleared"))
        topic, may_lock_down = f"{self._root}/lockdown", broker.settings.remote_lockdown
        button = _button("Lock down all doors", topic, LOCKDOWN) if may_lock_down else None
        self._discover("button", "lockdown", device, button)
        if may_lock_down:
            broker.listen(topic, partial(_commanded, LOCKDOWN, self._lock_down_all))

    def follow(self, doors: Mapping[str, Door]) -> None:
        """Announce the doors that are new or changed, and withdraw those that have gone."""
        before, self._doors = self._doors, doors
        # When a door's settings change, a new Door replaces it. The new one listens before the old one stops,
        # so that the topics stay subscribed and no order is missed.
        for door in doors.values():
            if before.get(door.id) is not door:
                self._discover_door(door)
                self._commands[door] = self._commands_of(door)
                for topic, command in self._commands[door].items():
                    self._broker.listen(topic, command)
        for door in before.values():
            if doors.get(door.id) is not door:
                for topic, command in self._commands.pop(door, {}).items():
                    self._broker.forget(topic, command)
            if door.id not in doors:
                self._discover_door(door, is_gone=True)
                self._broker.retain(f"{self._root}/doors/{door.id}/state", "")

    def tell(self, event: Event) -> None:
        if event.kind is Kind.ALARM:
            topic, event_type = "alarm", "raised" if event.outcome is Outcome.ALARM else "cleared"
        elif event.door is None:
            return
        else:
            topic, event_type = f"doors/{event.door}/event", event.outcome
        self._broker.announce(
            f"{self._root}/{topic}", json.dumps({"event_type": event_type, **log.as_row(event)})
        )

    def update(self, alarms: Sequence[Alarm]) -> None:
        """Publish the site's health and each door's state. The broker retains these, so they name nobody."""
        self._broker.retain(f"{self._root}/health", json.dumps(_health(alarms)))
        for door in self._doors.values():
            status = door.status()
            if door.lock.is_unlocking:
                continue  # Its answer is a moment away, and automations would trip over the unknown between.
            state = {name: getattr(status, name) for name in _STATE}
            state |= _health([alarm for alarm in alarms if alarm.door == door.id])
            self._broker.retain(f"{self._root}/doors/{door.id}/state", json.dumps(state))

    def _commands_of(self, door: Door) -> dict[str, Listener]:
        settings, topic = self._broker.settings, f"{self._root}/doors/{door.id}"
        orders = (
            (settings.remote_unlock, UNLOCK, door.request_unlock),
            (settings.remote_lockdown, LOCKDOWN, door.request_lockdown),
        )
        return {
            f"{topic}/{word.lower()}": partial(_commanded, word, obey)
            for is_on, word, obey in orders
            if is_on
        }

    def _lock_down_all(self, actor: Actor) -> None:
        """Ask every door to lock down the whole site.

        That way the order is carried out even if one door is stuck, and it reaches a door that is still being
        added.
        """
        for door in self._doors.values():
            door.request_lockdown(actor, everywhere=True)

    def _discover_door(self, door: Door, is_gone: bool = False) -> None:
        topic = f"{self._root}/doors/{door.id}"
        state = f"{topic}/state"
        device = {
            "identifiers": [f"{self._node}_{door.id}"],
            "name": door.status().name,
            "model": "accessctl door",
        }
        contact = _flag("Door", "door", state, "open") if door.settings.contact else None
        camera = _flag("Camera", "connectivity", state, "camera_ok") if door.settings.has_camera else None
        readers = _flag("Readers", "connectivity", state, "readers_ok") if door.settings.readers else None
        unlock = _button("Unlock", f"{topic}/unlock", UNLOCK)
        lockdown = _button("Lock down", f"{topic}/lockdown", LOCKDOWN)
        entities: list[tuple[str, str, dict[str, Any] | None]] = [
            (
                "event",
                "visit",
                _events("Visit", f"{topic}/event", *_DOOR_OUTCOMES),
            ),
            ("binary_sensor", "lock", _flag("Lock", "lock", state, "unlocked")),
            ("binary_sensor", "camera", camera),
            ("binary_sensor", "readers", readers),
            ("binary_sensor", "problem", _problem(state)),
            ("binary_sensor", "contact", contact),
            (
                "sensor",
                "mode",
                {"name": "Mode", "state_topic": state, "value_template": "{{ value_json.mode }}"},
            ),
            ("button", "unlock", unlock if self._broker.settings.remote_unlock else None),
            ("button", "lockdown", lockdown if self._broker.settings.remote_lockdown else None),
        ]
        for component, name, entity in entities:
            self._discover(component, f"{door.id}_{name}", device, None if is_gone else entity)

    def _discover(
        self, component: str, name: str, device: dict[str, Any], entity: dict[str, Any] | None
    ) -> None:
        """Announce one entity. If ``entity`` is None, remove any that was announced by this name before."""
        unique = f"{self._node}_{name}"
        common = {
            "unique_id": unique,
            "device": device,
            "availability_topic": self._broker.availability_topic,
        }
        topic = f"{self._broker.settings.discovery_prefix}/{component}/{unique}/config"
        self._broker.retain(topic, json.dumps(entity | common) if entity else "")


def _commanded(word: str, obey: Callable[[Actor], None], text: str, retained: bool) -> None:
    """Obey a message that is exactly ``word``.

    A retained message is ignored, because the broker would deliver it again on every new connection.
    """
    if text == word and not retained:
        obey(_BROKER)


def _button(name: str, topic: str, payload: str) -> dict[str, Any]:
    return {"name": name, "command_topic": topic, "payload_press": payload, "retain": False}


def _health(alarms: Sequence[Alarm]) -> dict[str, Any]:
    return {"problem": bool(alarms), "alarms": [alarm.message for alarm in alarms]}


def _events(name: str, topic: str, *event_types: str) -> dict[str, Any]:
    return {"name": name, "state_topic": topic, "event_types": event_types}


def _flag(name: str, device_class: str, topic: str, field: str) -> dict[str, Any]:
    # Home Assistant shows a binary sensor as unknown when its payload is None.
    value = f"value_json.{field}"
    template = f"{{{{ 'None' if {value} is none else 'ON' if {value} else 'OFF' }}}}"
    return {"name": name, "device_class": device_class, "state_topic": topic, "value_template": template}


def _problem(topic: str) -> dict[str, Any]:
    return _flag("Problem", "problem", topic, "problem") | {"json_attributes_topic": topic}
