"""Gathers the factors that each member shows at a door, until they are enough to be decided."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from accessctl.config.entry import Factor, Ways
from accessctl.policy.decision import Refusal
from accessctl.policy.request import AccessRequest, Way
from accessctl.service.controller import LockController, Result
from accessctl.site.doors import decisions
from accessctl.visits.verdict import Verdict

WAIT_SECONDS = 20
"""How long a member has for the next factor, and for their PIN after a wrong one."""

_MISSED = {Factor.FACE: Refusal.NO_FACE, Factor.CARD: Refusal.NO_CARD, Factor.PIN: Refusal.NO_PIN}


@dataclass(frozen=True, slots=True)
class Shown:
    """The factors of one member that have been verified."""

    person_id: str
    verdict: Verdict | None = None
    card_id: str | None = None
    has_pin: bool = False

    @property
    def factors(self) -> tuple[Factor, ...]:
        given = {Factor.FACE: self.verdict, Factor.CARD: self.card_id, Factor.PIN: self.has_pin}
        return tuple(factor for factor, proof in given.items() if proof)

    def __or__(self, other: "Shown") -> "Shown":
        verdict, card_id = other.verdict or self.verdict, other.card_id or self.card_id
        return Shown(self.person_id, verdict, card_id, other.has_pin or self.has_pin)

    def as_request(self, door: str, deadline: float) -> AccessRequest:
        """It is logged as the kind of its first factor, with the others in its reason."""
        first, *others = self.factors
        if self.verdict:
            request = decisions.request_of(door, self.verdict, deadline)
        else:
            request = AccessRequest(door, Way(first), deadline, first.word, self.person_id, is_verified=True)
        also = ", with " + " and ".join(factor.word for factor in others) if others else ""
        return replace(request, reason=request.reason + also, card_id=self.card_id)


@dataclass(frozen=True, slots=True)
class _Wait:
    shown: Shown
    until: float
    has_mistyped: bool = False


class Factors:
    """Any thread may use it. Factors count together only if they name the same member."""

    def __init__(self, door: str, ways: Ways, controller: LockController) -> None:
        self._door, self._ways, self._controller = door, ways, controller
        self._changing = threading.Lock()
        self._waits: dict[str, _Wait] = {}
        """By member, since several may have begun before the first has finished. Replaced, never changed."""
        self.is_keypad_off = False

    @property
    def awaited(self) -> set[Factor]:
        """What the door would take next from those who have begun."""
        return {factor for person_id in self._waits for factor in self.awaited_of(person_id)}

    def awaited_of(self, person_id: str | None) -> set[Factor]:
        wait = self._waits.get(person_id or "")
        return self._next(wait.shown) if wait else set()

    @property
    def claimed(self) -> list[str]:
        """Those who have tapped their card and whose face is awaited, the latest first."""
        waits = sorted(self._waits.values(), key=lambda wait: -wait.until)
        return [wait.shown.person_id for wait in waits if Factor.FACE in self._next(wait.shown)]

    def present(
        self, new: Shown, deadline: float, portrait: Callable[[], bytes] | None = None
    ) -> Result | None:
        """Decide, or wait for more and return None. After ``deadline`` the new factor counts for nothing."""
        self.tick()
        with self._changing:
            wait = self._waits.get(new.person_id)
            shown = wait.shown | new if wait else new
            if time.monotonic() > deadline:
                return self._refuse(shown, Refusal.STALE, portrait)
            if self._ways.suffices(*shown.factors):
                self._waits = {who: other for who, other in self._waits.items() if other is not wait}
                return self._controller.submit(
                    shown.as_request(self._door, deadline), shown.verdict, portrait
                )
            if not self._next(shown):
                return self._refuse(shown, Refusal.PIN_LOCKED)
            # Tapping a card again must not keep a face from before alive.
            if not wait or wait.shown.factors != shown.factors or len(shown.factors) == 1:
                self._waits = self._waits | {new.person_id: _Wait(shown, time.monotonic() + WAIT_SECONDS)}
        return None

    def note_wrong_pin(self) -> list[str]:
        """Give those whose PIN is awaited time to try again, and return their ids."""
        with self._changing:
            until = time.monotonic() + WAIT_SECONDS
            typists = [who for who in self._waits if Factor.PIN in self.awaited_of(who)]
            self._waits = self._waits | {who: _Wait(self._waits[who].shown, until, True) for who in typists}
        return typists

    def tick(self) -> None:
        """Give up on those whose time has run out, or who need a keypad that is off."""
        with self._changing:
            for who, wait in self._waits.items():
                if not (awaited := self._next(wait.shown)):
                    refusal = Refusal.PIN_LOCKED
                elif time.monotonic() <= wait.until:
                    continue
                else:
                    refusal = Refusal.NO_RIGHT_PIN if wait.has_mistyped else _MISSED[min(awaited)]
                self._waits = {other: kept for other, kept in self._waits.items() if other != who}
                self._refuse(wait.shown, refusal)

    def _next(self, shown: Shown) -> set[Factor]:
        """A PIN comes last, so that nobody can guess at one without the other factors."""
        ways = self._ways.lacking(*shown.factors)
        usable = [lacking for lacking in ways if not (self.is_keypad_off and Factor.PIN in lacking)]
        return {factor for lacking in usable for factor in lacking - {Factor.PIN} or lacking}

    def _refuse(self, shown: Shown, refusal: Refusal, portrait: Callable[[], bytes] | None = None) -> Result:
        request = replace(shown.as_request(self._door, time.monotonic()), reason=refusal, is_verified=False)
        return self._controller.submit(request, shown.verdict, portrait)
