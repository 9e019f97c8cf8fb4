"""One door: its camera, readers, keypad, inputs and lock, wired together. Doors share no thread."""

import logging
import math
import time
from collections.abc import Callable

from accessctl.actor import Actor, Role
from accessctl.config.devices import GpioLine, InputSettings
from accessctl.config.entry import Factor
from accessctl.hardware import inputs
from accessctl.hardware.camera import Camera
from accessctl.hardware.lock import LockState
from accessctl.hardware.video import door_source
from accessctl.policy.records import Mode
from accessctl.policy.request import AccessRequest, Way
from accessctl.service import liveness
from accessctl.service.card_readers import CardReaders
from accessctl.service.controller import LockController
from accessctl.service.door_status import DoorStatus as DoorStatus
from accessctl.service.door_status import Heard
from accessctl.service.factors import Factors, Shown
from accessctl.service.feedback import REFUSED_SECONDS, Feedback, choose_light, choose_signal
from accessctl.service.keypad import Keypad
from accessctl.service.lookout import Lookout
from accessctl.service.pass_scanner import SCAN_SECONDS, PassScanner
from accessctl.service.shared import Shared
from accessctl.service.trace import VisitTrace
from accessctl.service.worker import Worker
from accessctl.site import portraits
from accessctl.site.doors import decisions, modes, remote
from accessctl.site.doors.memory import DoorMemory
from accessctl.site.models.gallery import LiveGallery
from accessctl.store.events import CREDENTIALS, Event, Kind, Outcome
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.visits.watcher import Visitor, Watcher

PRESS_TIMEOUT = 3.0
"""A press of a button, real or on a screen, that could not be decided within this time opens nothing."""
_COACHING_SECONDS = 2

logger = logging.getLogger(__name__)


class Door:
    """Making one touches no device and no database. Its lock is started and stopped apart from the rest."""

    def __init__(self, door_id: str, shared: Shared, camera: Camera | None = None) -> None:
        site, alarms = shared.site, shared.alarms
        self.id, self._shared, self._site, self._alarms = door_id, shared, site, alarms
        self.settings = settings = site.settings.doors[door_id]
        self.camera = camera = camera or Camera(door_source(settings, site.folder))
        self.controller = LockController(site, door_id, alarms, shared.publish)
        self.lock = self.controller.lock
        self.factors = Factors(door_id, settings.ways, self.controller)
        self.keypad = Keypad(site, door_id, self.controller, self.factors, alarms)
        self.cards = CardReaders(
            door_id, shared, self.controller, self.factors, self.keypad, self._ask_for_face
        )
        self.watcher = Watcher(
            settings.visit,
            lambda face: shared.loader.match(face, self.factors.claimed),
            needs_networks=settings.opens_on_a_face_alone,
        )
        self._memory = DoorMemory(site, door_id, self.watcher)
        self.lookout = Lookout(
            settings, camera, self.watcher, self._conclude, self._can_judge, VisitTrace(door_id), shared.cores
        )
        self.scanner = PassScanner(site, door_id, self.controller, self.lookout)
        self._coached = -math.inf, ""
        self._concluded_at: dict[str | None, float] = {}
        self._feedback = Feedback(settings.feedback, shared.broker)
        self._inputs: dict[str, inputs.Input] = {}
        self.heard: dict[str, Heard] = {}
        """By the name of each input that has reported."""
        self._connect("contact", settings.contact, self._contact_changed)
        self._connect("exit button", settings.exit_button, self._exit_button_changed)
        self._connect("scan button", settings.scan_button, self._scan_button_changed)
        self._workers = self._make_workers()
        self._parts: list[Camera | CardReaders | Feedback | Worker | inputs.Input] = [
            *([camera] if settings.has_camera else []),
            self._feedback,
            *self._workers,
            self.cards,
            *self._inputs.values(),
        ]

    def start(self) -> None:
        self._remember()
        with self._alarms.guard(self.id, "liveness check"):
            self._load_networks()
        if self.lacks_networks and not self.settings.opens_on_a_face_alone:
            logger.warning("%s: %s. To mend it, %s", self.id, liveness.BLINK_ONLY, liveness.FETCH)
        for part in self._parts:
            part.start()

    def stop(self) -> None:
        # The lock first: once it has stopped, it is locked and takes no more orders.
        self.lock.stop()
        for part in reversed(self._parts):
            part.stop()
        with self._alarms.guard(self.id, "door control"):
            self.controller.finish_chores()
        if self._memory.is_recalled:
            self._remember()

    @property
    def is_turning(self) -> bool:
        """Whether all the door's loops still run, the one that relocks included."""
        return self.lock.is_turning and all(worker.is_turning for worker in self._workers)

    @property
    def has_recognizer(self) -> bool:
        return self._shared.loader.loaded is not None

    @property
    def gallery(self) -> LiveGallery:
        return self._shared.loader.gallery

    @property
    def coaching(self) -> str:
        """What a guided enrollment is asking of whoever stands here, for the kiosk to repeat."""
        at, prompt = self._coached
        return prompt if time.monotonic() - at < _COACHING_SECONDS else ""

    def coach(self, prompt: str) -> None:
        self._coached = time.monotonic(), prompt

    @property
    def lacks_networks(self) -> bool:
        return liveness.wants_networks(self.settings) and not self.watcher.networks

    def unlock(self, actor: Actor, sent_at: float | None = None) -> Event:
        """Decide on an admin's order, sent at this monotonic time, and wait for the lock's answer."""
        return self.controller.submit(self._order_of(actor, sent_at)).wait()

    def request_unlock(self, actor: Actor) -> None:
        """Like ``unlock``, for callers that must not wait."""
        self.controller.later(self.controller.submit, self._order_of(actor, None))

    def request_lockdown(self, actor: Actor, everywhere: bool = False) -> None:
        """For callers that must not wait."""
        door = None if everywhere else self.id
        self.controller.later(modes.set_mode, self._site, actor, door, Mode.LOCKDOWN)

    def decision_on(self, person_id: str | None) -> Event | None:
        """What came of the visit in which this person was last recognized, if it has been decided."""
        since = self._concluded_at.get(person_id)
        for result in reversed(self.controller.recent.copy()) if since else ():
            if result.event.kind is Kind.VISIT and result.event.person_id == person_id:
                return result.event if since and result.changed_at >= since else None
        return None

    def status(self) -> DoorStatus:
        state = self.lock.state
        return DoorStatus(
            id=self.id,
            name=self._site.settings.door_name(self.id),
            mode=self.controller.mode,
            entry=self.settings.entry,
            lock=self.settings.lock.kind,
            lock_state=state,
            unlocked=None if state is LockState.UNKNOWN else state is LockState.UNLOCKED,
            held_open=self.controller.is_held_open,
            open=self.controller.contact.is_open if self._hears_contact else None,
            camera_ok=bool(self.lookout.view and not self.lookout.fault)
            if self.settings.has_camera
            else None,
            recognizer_ok=self.has_recognizer,
            frames_a_second=round(self.lookout.frames_a_second, 1),
            scanning=self.lookout.is_scanning,
            awaiting_pin=self.keypad.awaits_pin,
            liveness=liveness.describe(self.settings, self.watcher),
            open_until=self.controller.open_until,
            readers_ok=self.cards.are_ok,
        )

    @property
    def _hears_contact(self) -> bool:
        contact, broker = self._inputs.get("contact"), self._shared.broker
        is_cut_off = isinstance(contact, inputs.TopicInput) and broker is not None and broker.fault
        return contact is not None and not contact.fault and not is_cut_off

    def _make_workers(self) -> list[Worker]:
        settings, has_camera = self.settings, self.settings.has_camera
        takes_faces = settings.ways.takes(Factor.FACE)
        loops: list[tuple[object, str, Callable[[], object], float]] = [
            (True, "door control", self._tick, 0),
            (has_camera, "recognition", self.lookout.step, 0),
            (takes_faces, "liveness check", self._watch_liveness, 0.5),
            (takes_faces, "attack memory", self._memory.synchronize, 0.2),
            (has_camera, "QR scanning", self.scanner.step, SCAN_SECONDS),
            (True, "PIN entry", self.keypad.tick, 0.5),
            (settings.readers, "card reading", self.cards.step, 0),
            (settings.readers or settings.feedback.outputs, "feedback", self._give_feedback, 0.03),
        ]
        return [
            Worker(self._alarms, self.id, name, step, pause) for wanted, name, step, pause in loops if wanted
        ]

    def _order_of(self, actor: Actor, sent_at: float | None) -> AccessRequest:
        actor.require(Role.ADMIN, "Unlocking")
        deadline = (self._shared.stalls.earliest_arrival() if sent_at is None else sent_at) + PRESS_TIMEOUT
        return AccessRequest(self.id, Way.REMOTE, deadline, remote.REASON, actor=actor)

    def _tick(self) -> None:
        self._alarms.set(self.id, "camera", self.lookout.fault)
        for name, line in self._inputs.items():
            self._alarms.set(self.id, name, line.fault and f"{name}: {line.fault}")
        self.controller.tick()

    def _remember(self) -> None:
        with self._alarms.guard(self.id, "attack memory"):
            self._memory.synchronize()

    def _can_judge(self) -> bool:
        return self.settings.ways.takes(Factor.FACE) and self.has_recognizer and self._memory.is_recalled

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
        latest, view = self.controller.latest, self.lookout.view
        was_just_refused = time.monotonic() - self.cards.refused_at < REFUSED_SECONDS or (
            latest is not None
            and time.monotonic() - latest.changed_at < REFUSED_SECONDS
            and latest.event.kind in CREDENTIALS
            and latest.event.outcome in (Outcome.REFUSED, Outcome.FAILED)
        )
        is_unlocked = self.lock.state is LockState.UNLOCKED
        self.cards.show(choose_light(is_unlocked, was_just_refused, bool(self.factors.awaited)))
        is_granted = is_unlocked and not self.controller.is_held_open
        self._feedback.show(choose_signal(is_granted, was_just_refused, view.scene.visitors if view else ()))

    def _conclude(self, visitor: Visitor, deadline: float) -> None:
        verdict, portrait = visitor.verdict, lambda: portraits.pack(visitor.face)
        assert verdict
        self._concluded_at[verdict.person] = time.monotonic()
        if verdict.passed and verdict.person:
            self.factors.present(Shown(verdict.person, verdict), deadline, portrait)
        else:
            self.controller.submit(decisions.request_of(self.id, verdict, deadline), verdict, portrait)

    def _ask_for_face(self, holder: str) -> None:
        """A card has been tapped. Before that, its holder may have been judged, or taken for a look-alike."""
        self.lookout.request_scan()
        visitors = view.scene.visitors if (view := self.lookout.view) else ()
        if any(visitor.verdict or (visitor.match and visitor.match.person != holder) for visitor in visitors):
            self.lookout.look_again()

    def _connect(self, name: str, settings: InputSettings | None, act: inputs.Listener) -> None:
        def listener(is_active: bool, just_now: bool) -> None:
            before = self.heard.get(name)
            self.heard[name] = Heard(is_active, just_now + (before.activations if before else 0))
            act(is_active, just_now)

        if isinstance(settings, GpioLine):
            self._inputs[name] = inputs.GpioInput(settings, listener)
        elif settings and self._shared.broker:
            self._inputs[name] = inputs.TopicInput(settings, self._shared.broker, listener, name == "contact")

    def _contact_changed(self, is_open: bool, just_now: bool) -> None:
        self.controller.later(self.controller.contact_changed, is_open, time.monotonic())

    def _exit_button_changed(self, is_down: bool, pressed: bool) -> None:
        if pressed:
            deadline = self._shared.stalls.earliest_arrival() + PRESS_TIMEOUT
            self.controller.later(
                self.controller.submit, AccessRequest(self.id, Way.EXIT, deadline, "exit button")
            )

    def _scan_button_changed(self, is_down: bool, pressed: bool) -> None:
        if pressed:
            self.lookout.request_scan()
