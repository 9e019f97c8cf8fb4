"""One try at the door: when to ask the recognizer, and what its answers and the proofs of life add up to."""

import math
from collections.abc import Callable

from accessctl.recognition.match import Match, Occlusion
from accessctl.vision.liveness.pair import Sign
from accessctl.visits.challenge import Challenge
from accessctl.visits.life import HIDDEN_SIGNS, PROOF_SECONDS, Check, Life, Proof
from accessctl.visits.sighting import Reason, Sighting
from accessctl.visits.suspicion import Suspicion
from accessctl.visits.tally import AGREEING_LOOKS, Tally


class Attempt:
    def __init__(self, life: Life, suspicion: Suspicion, challenge: Challenge | None) -> None:
        self._life, self._suspicion, self.challenge = life, suspicion, challenge
        self._proofs: dict[Proof, float] = {}
        """When each was last given in a frame that matched the member. No other frame counts for them."""
        self.tally = Tally()
        self.outcome: Reason | None = None

    @property
    def is_amid_challenge(self) -> bool:
        return self.challenge is not None and self.challenge.has_begun and not self.challenge.is_passed

    def shortfall(self, time: float) -> Reason | None:
        """Why it has not passed so far, or None if too little was seen to say."""
        tally = self.tally
        if len(tally.looks) < AGREEING_LOOKS:
            return None
        if not tally.person:
            return Reason.COVERED if tally.occlusion is Occlusion.BOTH else Reason.UNKNOWN
        if self.is_amid_challenge:
            return Reason.CHALLENGE_FAILED
        return Reason.AFTER_ATTACK if self._suspicion.is_wary_of(tally.person, time) else Reason.NO_LIFE

    def advance(self, sighting: Sighting, look: Callable[[], Match]) -> None:
        if self.challenge:
            self.challenge.observe(sighting)
        if self._wants_look(sighting):
            self._take(look(), sighting)
        self.outcome = self._judge(sighting.time)

    def _wants_look(self, sighting: Sighting) -> bool:
        if sighting.flaw or not self.tally.is_rested(sighting):
            return False
        if self.challenge and not self.challenge.is_passed:
            if self.challenge.is_ready(sighting):
                return True
            if self.challenge.has_begun and self.challenge.is_returning:
                return False
        if not self.tally.person:
            return self.tally.would_pool(sighting)
        proofs = self._life.proofs_in(sighting, self.tally.occlusion)
        return any(self._proofs.get(proof, -math.inf) < sighting.time - PROOF_SECONDS for proof in proofs)

    def _take(self, match: Match, sighting: Sighting) -> None:
        self.tally.add(match, sighting)
        if match.flaw:
            return
        challenge, occlusion = self.challenge, self.tally.occlusion
        if challenge and challenge.is_ready(sighting) and (match.person or not challenge.has_begun):
            challenge.advance(sighting, mouth_is_covered=Sign.MOUTH in HIDDEN_SIGNS[occlusion])
        if match.person:
            # The gestures take longer than a proof lasts, and the face is matched between them.
            time = math.inf if challenge else sighting.time
            self._proofs |= dict.fromkeys(self._life.proofs_in(sighting, occlusion), time)

    def _judge(self, time: float) -> Reason | None:
        tally, person = self.tally, self.tally.person
        if tally.is_mixed:
            return Reason.MIXED
        if tally.is_spent:
            return self.shortfall(time)
        is_covered = tally.occlusion is Occlusion.BOTH and len(tally.looks) >= AGREEING_LOOKS
        if is_covered and self._life.check is not Check.OFF:
            return Reason.COVERED
        if self.challenge and self.challenge.is_failed:
            return Reason.CHALLENGE_FAILED if person else Reason.UNKNOWN
        if (
            not person
            or self._suspicion.bars(person, time)
            or (self.challenge and not self.challenge.is_passed)
        ):
            return None
        needs_both = self._suspicion.is_wary_of(person, time)
        is_alive = self._life.is_proven(self._proofs, time - PROOF_SECONDS, needs_both)
        return Reason.RECOGNIZED if is_alive else None
