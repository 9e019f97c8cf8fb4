"""One door: its camera, keypad, inputs and lock, wired together. Doors share no thread."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from accessctl.access.rules import Mode
from accessctl.config.devices import GpioLine, InputSettings
from accessctl.hardware import inputs
from accessctl.hardware.camera import Camera
from accessctl.hardware.video import video_source
from accessctl.service import liveness
from accessctl.service.alarms import Alarms
from accessctl.service.feedback import REFUSED_SECONDS, Feedback, choose_signal
from accessctl.service.gate import Gate
from accessctl.service.keypad import Keypad
from accessctl.service.lookout import Lookout
from accessctl.service.worker import Worker
from accessctl.site import entry, portraits
from accessctl.site.gallery import LiveGallery
from accessctl.store.events import Event, Kind, Outcome, Relay
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.visits.watcher import Visitor, Watcher

if TYPE_CHECKING:
    from accessctl.hardware.broker import Broker

_PRESS_SECONDS = 2.0
"""A press that could not be acted on by then opens nothing."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class DoorStatus:
    id: str
    name: str
    mode: Mode
    entry: str
    lock: str
    """The kind of lock."""
    unlocked: bool
    held_open: bool
    open: bool | None
    """None without a contact."""
    camera_ok: bool
    frames_a_second: float
    scanning: bool
    awaiting_pin: bool
    liveness: str
    """The test that is in force now, in a few words."""


class Door:
    def __init__(
        self,
        door_id: str,
        gallery: LiveGallery,
        alarms: Alarms,
        publish: Callable[[Event], None],
        broker: "Broker | None" = None,
        camera: Camera | None = None,
    ) -> None:
        self.id = door_id
        self._site = site = gallery.site
        self._alarms = alarms
        self.settings = settings = site.settings.doors[door_id]
        camera = camera or Camera(
            video_source(settings.camera.get_secret_value(), settings.camera_size, site.folder)
        )
        self.gate = Gate(site, door_id, alarms, publish)
        self.keypad = Keypad(site, door_id, self.gate)
        self.watcher = Watcher(settings.visit, gallery.match, needs_networks=settings.opens_on_a_face_alone)
        self.lookout = Lookout(settings, camera, self.watcher, self._conclude)
        self._feedback = Feedback(settings.feedback, broker)
        self._gpio_inputs: dict[str, inputs.GpioInput] = {}
        self._connect("contact", settings.contact, broker, self._contact_changed)
        self._connect("exit button", settings.exit_button, broker, self._exit_button_changed)
        self._connect("scan button", settings.scan_button, broker, self._scan_button_changed)
        self._workers = [
            Worker(alarms, door_id, "door control", self._tick),
            Worker(alarms, door_id, "recognition", self.lookout.step),
            Worker(alarms, door_id, "liveness check", self._watch_liveness, pause=0.5),
        ]
        if settings.feedback.outputs:
            self._workers.append(Worker(alarms, door_id, "feedback", self._give_feedback, pause=0.03))
        self.parts: list[Camera | Feedback | Worker | inputs.GpioInput] = [
            camera,
            self._feedback,
            *self._workers,
            *self._gpio_inputs.values(),
        ]

    def start(self) -> None:
        self.gate.lock.start()
        with self._alarms.guard(self.id, "liveness check"):
            self._load_networks()
        if self.lacks_networks and not self.settings.opens_on_a_face_alone:
            logger.warning("%s: %s. To mend it, %s", self.id, liveness.BLINK_ONLY, liveness.FETCH)
        for part in self.parts:
            part.start()

    def stop(self) -> None:
        # The lock first: once it has stopped, it is locked and takes no more orders.
        self.gate.lock.stop()
        for part in reversed(self.parts):
            part.stop()
        with self._alarms.guard(self.id, "door control"):
            self.gate.finish_chores()

    @property
    def is_turning(self) -> bool:
        return all(worker.is_turning for worker in self._workers)

    @property
    def lacks_networks(self) -> bool:
        return liveness.wants_networks(self.settings) and not self.watcher.networks

    def unlock(self, origin: str) -> Event:
        """On somebody's say-so, as from "the panel". It is logged first, and refused in a lockdown."""
        claim = Event(self.id, Kind.REMOTE, Outcome.GRANTED, f"unlocked from {origin}")
        return self.gate.attempt(claim, time.monotonic() + _PRESS_SECONDS)

    def status(self) -> DoorStatus:
        return DoorStatus(
            id=self.id,
            name=self._site.settings.door_name(self.id),
            mode=self.gate.mode,
            entry=self.settings.entry,
            lock=self.settings.lock.kind,
            unlocked=self.gate.lock.is_unlocked,
            held_open=self.gate.is_held_open,
            open=self.gate.contact.is_open,
            camera_ok=self.lookout.view is not None and not self.lookout.fault,
            frames_a_second=round(self.lookout.frames_a_second, 1),
            scanning=self.lookout.is_scanning,
            awaiting_pin=self.keypad.awaits_pin,
            liveness=liveness.describe(self.settings, self.watcher.check),
        )

    def _tick(self) -> None:
        self._alarms.set(self.id, "camera", self.lookout.fault)
        for name, line in self._gpio_inputs.items():
            self._alarms.set(self.id, name, line.fault and f"{name}: {line.fault}")
        self.gate.tick()
        self.keypad.expire()

    def _load_networks(self) -> None:
        if self.lacks_networks:
            self.watcher.networks = TextureNetworks.load(self._site.network_folder)

    def _watch_liveness(self) -> None:
        # Before its first picture, nobody knows whether a camera is in infrared and needs no networks.
        view = self.lookout.view
        try:
            self._load_networks()
        finally:
            if view:
                for name, message in liveness.alarms(self.watcher, time.monotonic(), view.frame).items():
                    self._alarms.set(self.id, name, message)

    def _give_feedback(self) -> None:
        shown, view = self.gate.shown, self.lookout.view
        was_just_refused = (
            shown is not None
            and time.monotonic() - shown[0] < REFUSED_SECONDS
            and shown[1].kind in (Kind.VISIT, Kind.PIN)
            and (not shown[1].granted or shown[1].relay is Relay.FAILED)
        )
        is_unlocked = self.gate.lock.is_unlocked and not self.gate.is_held_open
        self._feedback.show(choose_signal(is_unlocked, was_just_refused, view.scene.visitors if view else ()))

    def _conclude(self, visitor: Visitor, act_by: float) -> None:
        assert visitor.verdict
        claim = entry.claim_of(self.id, visitor.verdict)
        if claim.granted and self.settings.entry == "face_and_pin" and time.monotonic() <= act_by:
            self.keypad.await_pin(claim)
        else:
            self.gate.attempt(claim, act_by, lambda: portraits.pack(visitor.face))

    def _connect(
        self, name: str, settings: InputSettings | None, broker: "Broker | None", listener: inputs.Listener
    ) -> None:
        if isinstance(settings, GpioLine):
            self._gpio_inputs[name] = inputs.GpioInput(settings, listener)
        elif settings and broker:
            inputs.listen_to_topic(settings, broker, listener)

    def _contact_changed(self, is_open: bool, just_now: bool) -> None:
        self.gate.later(self.gate.contact_changed, is_open, time.monotonic())

    def _exit_button_changed(self, is_down: bool, pressed: bool) -> None:
        if pressed:
            self.request_unlock(Kind.EXIT, "exit button")

    def _scan_button_changed(self, is_down: bool, pressed: bool) -> None:
        if pressed:
            self.lookout.request_scan()

    def request_unlock(self, kind: Kind, reason: str) -> None:
        """Like ``unlock``, for callers that must not wait."""
        claim = Event(self.id, kind, Outcome.GRANTED, reason)
        self.gate.later(self.gate.attempt, claim, time.monotonic() + _PRESS_SECONDS)
