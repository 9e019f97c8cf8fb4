"""Refuses a change that would have two devices share one line or topic."""

from collections import defaultdict
from itertools import combinations

from accessctl.config.devices import GpioLine, MqttInput, MqttLock, MqttOutput
from accessctl.config.door import DoorSettings
from accessctl.config.locks import Wiring
from accessctl.config.section import Section
from accessctl.config.settings import Settings
from accessctl.errors import UserError


def check_wiring(before: Settings, after: Settings) -> None:
    """A clash that was in the file already is left to whoever wrote it there."""
    if clashes := sorted(_clashes(after) - _clashes(before)):
        one, other = (f"the {role} of {after.door_name(door)}" for door, role in clashes[0])
        raise UserError(f"That would give {one} and {other} the same connection. Each needs its own.")
    if _lights_among_commands(after) - _lights_among_commands(before):
        raise UserError("A light cannot use accessctl's own topics, where a message can be an order.")


def _lights_among_commands(settings: Settings) -> set[str]:
    lights = (light for door in settings.doors.values() for light in door.feedback.outputs.values())
    topics = {light.topic for light in lights if isinstance(light, MqttOutput)}
    return {topic for topic in topics if settings.mqtt and topic.startswith(f"{settings.mqtt.topic}/")}


def _clashes(settings: Settings) -> set[tuple[tuple[str, str], ...]]:
    users: defaultdict[object, list[tuple[str, str, Section]]] = defaultdict(list)
    for door_id, door in settings.doors.items():
        for role, device in door.devices:
            if address := _address(door, device):
                users[address].append((door_id, role, device))
        if isinstance(lock := door.lock, MqttLock) and lock.state_topic and lock.state_topic != lock.topic:
            # A button that heard the relay's reports would be pressed by each unlock.
            report = MqttInput(kind="mqtt", topic=lock.state_topic, field=lock.state_field, on=lock.on)
            users[report.topic].append((door_id, "lock", report))
    return {
        (one[:2], other[:2])
        for sharing in users.values()
        for one, other in combinations(sharing, 2)
        if not _can_share(one[2], other[2]) and not (one[:2] == other[:2] and one[1] == "light")
    }


def _address(door: DoorSettings, device: Section) -> object:
    if isinstance(device, GpioLine):
        return device.chip, device.line
    if topic := getattr(device, "topic", None):
        return topic
    if device is not door.lock or door.lock.kind == "simulated":
        return None
    return door.lock.unlock_url if door.lock.kind == "http" else Wiring(lock=door.lock).address


def _can_share(one: Section, other: Section) -> bool:
    """One MQTT device may report several switches on its topic."""
    if isinstance(one, MqttInput) and isinstance(other, MqttInput):
        return (one.field, one.on) != (other.field, other.on)
    return False
