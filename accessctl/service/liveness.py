"""What a door's liveness test needs, and what admins are told about it."""

from accessctl.config.door import DoorSettings
from accessctl.config.entry import Factor
from accessctl.vision.frame import Frame
from accessctl.vision.scene import FIRST_SECONDS
from accessctl.visits.life import Check
from accessctl.visits.sighting import Sighting
from accessctl.visits.suspicion import LOCKOUT_SECONDS
from accessctl.visits.watcher import Watcher

NO_FACES = "the liveness networks are missing, so a face alone does not open this door in visible light"
BLINK_ONLY = "the liveness networks are missing, so the blink test is used, which a video can pass"
FETCH = "run: accessctl model fetch"
FETCH_OR_BLINK = f'{FETCH}; or set liveness = "blink" in config.toml, which a video can pass'

CHECKS = {
    Check.OFF: "off: a photo opens the door",
    Check.BLINK: "blink test",
    Check.INFRARED: "blink test (infrared)",
    Check.PASSIVE: "passive",
    Check.STRICT: "strict",
    Check.UNAVAILABLE: "networks missing",
}


def wants_networks(door: DoorSettings) -> bool:
    return door.ways.takes(Factor.FACE) and door.visit.liveness not in ("blink", "off")


def describe(door: DoorSettings, watcher: Watcher) -> str:
    """The test that is in force, in a few words."""
    if not door.ways.takes(Factor.FACE):
        return "not needed"
    words = CHECKS[check := watcher.check]
    if check is Check.BLINK and wants_networks(door):
        words += " (networks missing)"
    if door.visit.liveness == "challenge" and check is not Check.UNAVAILABLE:
        words += ", with gestures"
    if check.uses_networks and not watcher.scene.is_known:
        words += f" (weaker until the camera has seen nobody for {FIRST_SECONDS:.0f} seconds)"
    return words


def alarms(watcher: Watcher, time: float, frame: Frame) -> dict[str, str | None]:
    """Each alarm's message, or None while it is not raised."""
    attack = "a photo or screen showed a member's face; the log says whose"
    # The count makes each further attack a new alarm, also after an admin has acknowledged the last.
    if (attacks := watcher.suspicion.attacks_noted) > 1:
        attack += f" ({attacks} attacks since this door started)"
    lockout = (
        f"the challenge was failed too often, so faces were locked out for {LOCKOUT_SECONDS / 60:.0f} minutes"
    )
    missing = f"{NO_FACES}. To mend it, {FETCH_OR_BLINK}"
    nuisance = watcher.slowdown.nuisance(time)
    return {
        "liveness": missing if watcher.check is Check.UNAVAILABLE else None,
        "attack": attack if watcher.suspicion.is_under_attack(time) else None,
        "face lockout": lockout if watcher.suspicion.is_locked_out(time) else None,
        "zone": _zone_hint(nuisance, frame) if nuisance else None,
    }


def _zone_hint(place: Sighting, frame: Frame) -> str:
    height, width = frame.image.shape[:2]
    return (
        f"faces keep being refused at one place, {place.x / width:.1f} across and {place.y / height:.1f} "
        "down the picture. If a screen or poster is there, set the door's zone to leave it out"
    )
