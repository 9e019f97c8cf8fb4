"""One tracked face from arrival to departure. It is reported at most once as refused, and once as passed.

Neither the prompts nor the moment of a refusal tell a stranger whether a photo is of a member.
"""

from collections.abc import Callable
from random import Random
from statistics import median

from accessctl.recognition.match import Match, Occlusion
from accessctl.vision.quality import Flaw
from accessctl.visits.attempt import Attempt
from accessctl.visits.challenge import Challenge
from accessctl.visits.life import Check, Life, Proof
from accessctl.visits.sighting import Prompt, Reason, Sighting
from accessctl.visits.slowdown import Slowdown
from accessctl.visits.suspicion import Suspicion
from accessctl.visits.verdict import Verdict

VISIT_TIMEOUT = 10.0
"""An undecided visit is reported as refused after this many seconds. It can still pass."""
MAX_ATTEMPTS = 3
BLINK_AFTER_SECONDS = 0.6
"""How long the passive test has before it asks for a blink."""

_ATTACK_SECONDS = 0.7
"""An attack is refused this long after the first look, which is time enough to say whose face it shows."""
# What makes a view better than the refused ones: times as large, or degrees less turned.
_CLOSER, _STRAIGHTER = 1.25, 12
_UNCOVER_SECONDS = 1.0
# Seconds that somebody who leaves undecided must have stayed to be reported: judged, or never fit to judge.
_JUDGED_STAY, _FLAWED_STAY = 0.6, 2.0


class Visit:
    def __init__(
        self,
        time: float,
        check: Check,
        slowdown: Slowdown,
        suspicion: Suspicion,
        gestures: Random | None = None,
    ) -> None:
        """``gestures`` draws those of the challenge. Without it there is no challenge."""
        self._slowdown, self._suspicion, self._gestures = slowdown, suspicion, gestures
        self.life = Life(check)
        self._arrived = self._occlusion_seen_at = time
        self._usable_at: float | None = None
        self._looked_at: float | None = None
        self._last = Sighting(time)
        self._proofs: dict[Proof, float] = {}
        """Whoever gave them. They steer the prompts, and open nothing."""
        self._attempts = 0
        self._was_refused = False
        self._begin_attempt()

    @property
    def is_open(self) -> bool:
        """Whether evidence of life can still matter."""
        return not self._attempt.outcome or self.verdict is None

    @property
    def has_passed(self) -> bool:
        return self._attempt.outcome is Reason.RECOGNIZED

    @property
    def prompt(self) -> str:
        attempt = self._attempt
        if self.has_passed:
            return Prompt.NONE
        if self._closure:
            return Prompt.UNAVAILABLE
        if not self.is_open and (attempt.outcome is not Reason.UNKNOWN or not self._awaits_life):
            return Prompt.TRY_AGAIN
        if self._is_held:
            return Prompt.WAIT
        if (flaw := self._flaw) and not (attempt.is_amid_challenge and flaw is Flaw.TURNED):
            return flaw
        if attempt.challenge and not attempt.challenge.is_passed:
            return attempt.challenge.prompt
        patience = BLINK_AFTER_SECONDS if self.life.check is Check.PASSIVE else 0
        if self._looked_at is None or self._last.time - self._looked_at < patience:
            return Prompt.LOOK
        if self.life.is_proven(self._proofs, self._arrived) and not attempt.tally.person:
            return Prompt.LOOK
        if self.life.check is Check.OFF:
            return Prompt.LOOK
        return Prompt.SPEAK if attempt.tally.occlusion is Occlusion.EYES else Prompt.BLINK

    def advance(self, sighting: Sighting, look: Callable[[], Match]) -> Verdict | None:
        """The verdict, if there is one to report now. ``look`` recognizes this frame, if needed."""
        self._last, time = sighting, sighting.time
        if self._usable_at is None and not sighting.flaw:
            self._usable_at = time
        if self._deserves_another_attempt(sighting, look):
            self._begin_attempt()
        if not self.is_open:
            return None
        if closure := self._closure:
            return self._refuse(closure) if self._has_stayed else None
        self.life.add(sighting)
        if self._is_held:
            return None
        attempt = self._attempt
        self._proofs |= dict.fromkeys(self.life.proofs_in(sighting, attempt.tally.occlusion), time)
        if not attempt.outcome:
            attempt.advance(sighting, look)
            if attempt.outcome:
                self._note_outcome()
        if self._looked_at is None and attempt.tally.looks:
            self._looked_at = time
        return self._report()

    def leave(self) -> Verdict | None:
        attempt = self._attempt
        if not self.is_open:
            return None
        if self.life.is_attack and attempt.tally.looks:
            return self._refuse(Reason.ATTACK)
        if attempt.outcome:
            return self._conclude(attempt.outcome)
        # Leaving before the refusal must not be a way around the slowdown or the lockout.
        if attempt.is_amid_challenge or attempt.tally.misses or (attempt.tally.looks and self._has_stayed):
            self._note_outcome()
        return self._give_up()

    def _report(self) -> Verdict | None:
        attempt, time = self._attempt, self._last.time
        if self.life.is_attack and self._looked_at is not None:
            return self._refuse(Reason.ATTACK) if time - self._looked_at >= _ATTACK_SECONDS else None
        began = self._arrived if self._looked_at is None else self._looked_at
        is_overdue = time - began >= VISIT_TIMEOUT and not attempt.is_amid_challenge
        if attempt.outcome:
            # A member's photo would still be waiting for a blink, so a stranger's photo waits as long.
            must_wait = attempt.outcome is Reason.UNKNOWN and self._awaits_life and not is_overdue
            return None if must_wait else self._conclude(attempt.outcome)
        return self._give_up() if is_overdue and not self._was_refused else None

    @property
    def _awaits_life(self) -> bool:
        return not self._gestures and not self.life.is_proven(self._proofs, self._arrived)

    @property
    def _closure(self) -> Reason | None:
        """Why this door takes no faces at all just now."""
        if self.life.check is Check.UNAVAILABLE:
            return Reason.NO_NETWORKS
        return Reason.LOCKED_OUT if self._suspicion.is_locked_out(self._last.time) else None

    @property
    def _flaw(self) -> Flaw | None:
        return self._last.flaw or self._attempt.tally.flaw

    @property
    def _has_stayed(self) -> bool:
        return self._usable_at is not None and self._last.time - self._usable_at >= _JUDGED_STAY

    @property
    def _is_held(self) -> bool:
        return not self._attempt.tally.looks and self._slowdown.is_holding(self._last)

    def _begin_attempt(self) -> None:
        self._attempt = Attempt(
            self.life, self._suspicion, Challenge(self._gestures) if self._gestures else None
        )
        self._attempts += 1
        self.verdict: Verdict | None = None

    def _deserves_another_attempt(self, sighting: Sighting, look: Callable[[], Match]) -> bool:
        """A member may have been judged from afar, looking down or covered. Waiting alone earns nothing."""
        tally = self._attempt.tally
        if self._attempt.outcome not in (Reason.UNKNOWN, Reason.COVERED):
            return False
        if self._attempts >= MAX_ATTEMPTS or sighting.flaw:
            return False
        if (misses := tally.misses) and (
            sighting.size >= _CLOSER * median(miss.size for miss in misses)
            or sighting.turn <= median(miss.turn for miss in misses) - _STRAIGHTER
        ):
            return True
        if tally.occlusion is Occlusion.NONE or sighting.time - self._occlusion_seen_at < _UNCOVER_SECONDS:
            return False
        self._occlusion_seen_at = sighting.time
        match = look()
        is_less_covered = tally.occlusion is Occlusion.BOTH and match.occlusion is not Occlusion.BOTH
        return not match.flaw and (match.occlusion is Occlusion.NONE or is_less_covered)

    def _note_outcome(self) -> None:
        """Tell the door how an attempt ended."""
        named = self._named
        if named and self.has_passed:
            self._suspicion.note_pass(named)
            return
        self._slowdown.note_failure(self._last)
        if named and self._attempt.is_amid_challenge:
            self._suspicion.note_failed_challenge(named, self._last.time)

    @property
    def _named(self) -> str | None:
        """The member whom any look named, even if the name was never settled."""
        best = self._attempt.tally.best
        return best.match.person if best else None

    def _refuse(self, reason: Reason) -> Verdict | None:
        """End the visit for good, whatever the attempt has found."""
        if reason is Reason.ATTACK:
            if not self._attempt.outcome:
                self._note_outcome()
            if named := self._named:
                self._suspicion.note_attack(named, self._last.time)
                self._was_refused = False  # The alarm sends an admin to the log, so this must be in it.
        self._attempt.outcome = reason
        return self._conclude(reason)

    def _give_up(self) -> Verdict | None:
        """Somebody who only crossed the picture, or never faced it, is not reported."""
        if reason := self._attempt.shortfall(self._last.time):
            return self._conclude(reason) if self._has_stayed else None
        flaw, stay = self._flaw, self._last.time - self._arrived
        return self._conclude(flaw) if flaw and flaw is not Flaw.TURNED and stay >= _FLAWED_STAY else None

    def _conclude(self, reason: Reason | Flaw) -> Verdict | None:
        tally = self._attempt.tally
        best = tally.best
        scored = best.match if best and best.match.candidate else None
        self.verdict = Verdict(
            passed=self.has_passed,
            person=self._named if reason is Reason.ATTACK else tally.person,
            reason=reason,
            seconds=self._last.time - (self._arrived if self._usable_at is None else self._usable_at),
            candidate=scored.candidate if scored else None,
            score=scored.score if scored else None,
            threshold=scored.threshold if scored else None,
            decided_by=scored.decided_by if scored else "",
            occlusion=tally.occlusion,
            liveness=self.life.describe() if best else "",
            face_size=round((best.sighting if best else self._last).size),
        )
        is_news = self.has_passed or not self._was_refused
        self._was_refused |= not self.has_passed
        return self.verdict if is_news else None
