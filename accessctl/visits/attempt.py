"""One try at the door: when to ask the recognizer, and what its answers and the signs of life add up to."""

import math
from collections.abc import Callable

from accessctl.recognition.match import Match, Occlusion
from accessctl.vision.liveness.pair import Sign
from accessctl.visits.challenge import Challenge
from accessctl.visits.sighting import Prompt, Reason, Sighting
from accessctl.visits.tally import AGREEING_LOOKS, Tally

LIFE_SECONDS = 2.0
"""How long a sign of life waits for the name to be settled."""

_HIDDEN = {
    Occlusion.NONE: set(),
    Occlusion.EYES: {Sign.EYES},
    Occlusion.LOWER: {Sign.MOUTH},
    Occlusion.BOTH: set(Sign),
}
"""Reflections move on sunglasses and cloth moves on a mask, whatever is behind them."""


class Attempt:
    def __init__(self, needs_life: bool, challenge: Challenge | None) -> None:
        self._needs_life, self._challenge = needs_life, challenge
        self._alive_until = -math.inf
        self.tally = Tally()
        self.views: list[Sighting] = []
        """The sightings in which the recognizer named nobody."""
        self.outcome: Reason | None = None

    @property
    def prompt(self) -> Prompt:
        """It is the same for a member and a stranger, up to the first gesture."""
        if self._challenge and not self._challenge.is_passed:
            return self._challenge.prompt
        if not self._needs_life or not self.tally.looks:
            return Prompt.LOOK
        return Prompt.SPEAK if self.tally.occlusion is Occlusion.EYES else Prompt.BLINK

    @property
    def shortfall(self) -> Reason | None:
        """Why it has not passed so far, or None if too little was seen to say."""
        if self.tally.looks < AGREEING_LOOKS:
            return None
        if not self.tally.person:
            return Reason.COVERED if self.tally.occlusion is Occlusion.BOTH else Reason.UNKNOWN
        return Reason.CHALLENGE_FAILED if self.is_amid_challenge else Reason.NO_LIFE

    @property
    def is_amid_challenge(self) -> bool:
        return self._challenge is not None and self._challenge.has_begun and not self._challenge.is_passed

    def see(self, sighting: Sighting, look: Callable[[], Match]) -> None:
        if self._challenge:
            self._challenge.see(sighting)
        if self._wants_look(sighting):
            self._take(look(), sighting)
        self.outcome = self._judge(sighting.time)

    def _wants_look(self, sighting: Sighting) -> bool:
        if sighting.flaw or not self.tally.is_rested(sighting.time):
            return False
        if self._challenge and not self._challenge.is_passed:
            if self._challenge.is_ready(sighting):
                return True
            if self._challenge.has_begun and self._challenge.prompt is Prompt.LOOK:
                return False
        is_new_sign = (
            bool(sighting.signs - _HIDDEN[self.tally.occlusion]) and sighting.time > self._alive_until
        )
        return not self.tally.person or is_new_sign

    def _take(self, match: Match, sighting: Sighting) -> None:
        self.tally.add(match, sighting.time)
        challenge = self._challenge
        if challenge and challenge.is_ready(sighting) and (match.person or not challenge.has_begun):
            challenge.advance(sighting, mouth_is_covered=Sign.MOUTH in _HIDDEN[self.tally.occlusion])
        if not match.person:
            self.views.append(sighting)
        elif sighting.signs - _HIDDEN[self.tally.occlusion]:
            # Life counts only when the very frame that shows it is recognized.
            self._alive_until = math.inf if challenge else sighting.time + LIFE_SECONDS

    def _judge(self, time: float) -> Reason | None:
        tally = self.tally
        if tally.is_mixed:
            return Reason.MIXED
        if tally.is_spent:
            return self.shortfall
        if self._needs_life and tally.occlusion is Occlusion.BOTH and tally.looks >= AGREEING_LOOKS:
            return Reason.COVERED
        if self._challenge and self._challenge.is_failed:
            return Reason.CHALLENGE_FAILED if tally.person else Reason.UNKNOWN
        has_answered = not self._challenge or self._challenge.is_passed
        is_alive = not self._needs_life or time <= self._alive_until
        return Reason.RECOGNIZED if tally.person and has_answered and is_alive else None
