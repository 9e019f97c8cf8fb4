"""A door's readers: from the cards and keys that they read to access requests."""

import math
import queue
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from accessctl.config.entry import Factor
from accessctl.errors import UserError
from accessctl.hardware.readers import make_reader
from accessctl.hardware.readers.reader import Light, Reader, Reading
from accessctl.policy.decision import Refusal
from accessctl.policy.request import AccessRequest, Way
from accessctl.service.controller import LockController
from accessctl.service.factors import Factors, Shown
from accessctl.service.keypad import Keypad
from accessctl.service.shared import Shared
from accessctl.site.cards import cards, unknown
from accessctl.site.cards.numbers import clean_number

TAP_TIMEOUT = 3.0
"""A tap that could not be decided within this many seconds opens nothing."""
REPEAT_SECONDS = 1.5
"""Many readers repeat a card for as long as it is held to them. After a gap this long, it is a new tap."""
KEY_SECONDS = 10.0
"""Digits are forgotten if no key follows within this time."""

_MAX_WAITING, _MAX_DIGITS = 64, 20
_CHECK_SECONDS = 0.5
_GUESSING = "many unknown cards were tried, so the readers paused after each further one"


@dataclass(slots=True)
class _Typing:
    digits: str = ""
    at: float = -math.inf


class CardReaders:
    """The readers' threads only queue what they read. One thread of the door calls ``step`` and decides."""

    def __init__(
        self,
        door: str,
        shared: Shared,
        controller: LockController,
        factors: Factors,
        keypad: Keypad,
        ask_for_face: Callable[[str], None],
    ) -> None:
        self._door, self._shared, self._site = door, shared, shared.site
        self._controller, self._factors, self._keypad = controller, factors, keypad
        self._ask_for_face = ask_for_face
        settings = self._site.settings.doors[door]
        self._takes_cards = settings.ways.takes(Factor.CARD)
        self._waiting: queue.Queue[tuple[int, Reading]] = queue.Queue(_MAX_WAITING)
        self.readers = [
            make_reader(reader, shared.buses, shared.broker, partial(self._receive, index))
            for index, reader in enumerate(settings.readers)
        ]
        self._typing = [_Typing() for _ in self.readers]
        self._held: dict[str | None, float] = {}
        """When each card that may still be at a reader was last read."""
        self._checked_at = -math.inf
        self._has_logged_pause = False
        self.refused_at = -math.inf
        """When something was last turned down without a log entry."""

    @property
    def are_ok(self) -> bool | None:
        """None without any."""
        return not any(reader.fault for reader in self.readers) if self.readers else None

    def start(self) -> None:
        for reader in self.readers:
            reader.start()

    def stop(self) -> None:
        for reader in self.readers:
            reader.stop()

    def show(self, light: Light) -> None:
        for reader in self.readers:
            reader.light = light

    def step(self) -> None:
        try:
            index, reading = self._waiting.get(timeout=_CHECK_SECONDS)
        except queue.Empty:
            pass
        else:
            assert reading.since is not None
            if reading.is_keys:
                self._press(self._typing[index], reading.text, reading.since)
            else:
                self._tap(_number_of(reading.text, self.readers[index]), reading.since + TAP_TIMEOUT)
        if time.monotonic() - self._checked_at >= _CHECK_SECONDS:
            self._check()

    def _receive(self, index: int, reading: Reading) -> None:
        if reading.since is None:
            reading = replace(reading, since=self._shared.stalls.earliest_arrival())
        with suppress(queue.Full):
            self._waiting.put_nowait((index, reading))

    def _tap(self, number: str | None, deadline: float) -> None:
        now = time.monotonic()
        self._held = {held: at for held, at in self._held.items() if now - at < REPEAT_SECONDS}
        if number in self._held:
            self._held[number] = now
        elif unknown.guessing_at(self._site, self._door).is_paused:
            self.refused_at = now
            if not self._has_logged_pause:
                self._has_logged_pause = True
                self._controller.submit(AccessRequest(self._door, Way.CARD, deadline, Refusal.CARDS_PAUSED))
        else:
            self._has_logged_pause = False
            if now <= deadline:
                self._held[number] = now
            self._decide(number, deadline)

    def _decide(self, number: str | None, deadline: float) -> None:
        refusal = partial(AccessRequest, self._door, Way.CARD, deadline)
        if number is None:
            self._controller.submit(refusal(Refusal.UNREADABLE_CARD))
        elif not (card := cards.find(self._site, number)):
            self._controller.submit(refusal(Refusal.UNKNOWN_CARD, unknown_card=number))
        elif card.revoked_at or not self._takes_cards:
            reason = Refusal.REVOKED_CARD if card.revoked_at else Refusal.NO_CARDS_HERE
            self._controller.submit(refusal(reason, card.person_id))
        else:
            self._factors.present(Shown(card.person_id, card_id=card.id), deadline)
            if Factor.FACE in self._factors.awaited_of(card.person_id):
                self._ask_for_face(card.person_id)

    def _press(self, typing: _Typing, keys: str, since: float) -> None:
        """* starts again, and # sends."""
        if time.monotonic() - typing.at > KEY_SECONDS:
            typing.digits = ""
        typing.at = time.monotonic()
        for key in keys[: 2 * _MAX_DIGITS]:
            if key in "0123456789":
                typing.digits = (typing.digits + key)[:_MAX_DIGITS]
            elif key in "*#":
                pin, typing.digits = typing.digits, ""
                if key == "#" and pin:
                    self._enter(pin, since)

    def _enter(self, pin: str, since: float) -> None:
        self._keypad.tick()
        if not (self._keypad.is_offered and self._keypad.enter(pin, since).allowed):
            self.refused_at = time.monotonic()

    def _check(self) -> None:
        self._checked_at, alarms = time.monotonic(), self._shared.alarms
        for number, reader in enumerate(self.readers, 1):
            alarms.set(self._door, f"reader {number}", reader.fault and f"{reader.label}: {reader.fault}")
        opened = " and ".join(reader.label for reader in self.readers if reader.is_tampered)
        alarms.set(self._door, "tamper", opened and f"{opened}: it has been opened or taken off the wall")
        is_suspected = unknown.guessing_at(self._site, self._door).is_suspected
        alarms.set(self._door, "cards", _GUESSING if is_suspected else None)


def _number_of(text: str, reader: Reader) -> str | None:
    with suppress(UserError):
        return clean_number(text, reader.is_hexadecimal)
    return None
