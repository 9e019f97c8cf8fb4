"""One tracked face from arrival to departure. It is reported at most once as refused, and once as passed."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from statistics import median

from accessctl.config.visit import Liveness
from accessctl.recognition.match import Match, Occlusion
from accessctl.vision.quality import Flaw
from accessctl.visits.attempt import Attempt
from accessctl.visits.challenge import Challenge
from accessctl.visits.sighting import Prompt, Reason, Sighting
from accessctl.visits.slowdown import Slowdown

PATIENCE_SECONDS = 30.0
"""An undecided visit is reported as refused after this long. It can still pass."""
MAX_ATTEMPTS = 3

# What makes a view better than the refused ones: times as large, or degrees less turned.
_CLOSER, _STRAIGHTER = 1.25, 12
_UNCOVER_SECONDS = 1.0
# Seconds that somebody who leaves undecided must have stayed to be reported: judged, or never fit to judge.
_JUDGED_STAY, _FLAWED_STAY = 0.6, 2.0


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the camera's evidence shows. Whether that person may enter now is for ``rules`` to say."""

    passed: bool
    """Recognized and, unless liveness is off, alive."""
    person: str | None
    """Who was recognized, if anybody. A member's photograph has a person but has not passed."""
    reason: str
    """A ``Reason``, or the ``Flaw`` that kept the face from being judged."""
    seconds: float
    """From the visit's first frame to its verdict."""
    candidate: str | None = None
    score: float | None = None
    decided_by: str = ""
    occlusion: Occlusion = Occlusion.NONE


class Visit:
    def __init__(self, time: float, liveness: Liveness, slowdown: Slowdown, random: Random) -> None:
        self._liveness, self._slowdown, self._random = liveness, slowdown, random
        self._arrived = self._occlusion_seen_at = time
        self._last = Sighting(time)
        self._attempts = 0
        self._was_refused = False
        self._begin_attempt()

    @property
    def is_open(self) -> bool:
        """Whether signs of life can still count."""
        return not self._attempt.outcome

    @property
    def has_passed(self) -> bool:
        return self._attempt.outcome is Reason.RECOGNIZED

    @property
    def prompt(self) -> str:
        if not self.is_open:
            return Prompt.NONE if self.has_passed else Prompt.TRY_AGAIN
        if self._is_held:
            return Prompt.WAIT
        is_asked_to_turn = self._attempt.is_amid_challenge and self._last.flaw is Flaw.TURNED
        return self._last.flaw if self._last.flaw and not is_asked_to_turn else self._attempt.prompt

    def see(self, sighting: Sighting, look: Callable[[], Match]) -> Verdict | None:
        """The verdict, if there is one to report now. ``look`` recognizes this frame, if needed."""
        self._last = sighting
        if self._deserves_another_attempt(sighting, look):
            self._begin_attempt()
        if not self.is_open or self._is_held:
            return None
        self._attempt.see(sighting, look)
        if outcome := self._attempt.outcome:
            if not self.has_passed:
                self._slowdown.note_failure(sighting.time)
            return self._conclude(outcome)
        is_overdue = sighting.time - self._arrived >= PATIENCE_SECONDS and not self._attempt.is_amid_challenge
        return self._give_up() if is_overdue and not self._was_refused else None

    def leave(self) -> Verdict | None:
        if not self.is_open:
            return None
        # Leaving before the refusal must not be a way around the slowdown.
        tally = self._attempt.tally
        if self._attempt.is_amid_challenge or (tally.misses and not tally.person):
            self._slowdown.note_failure(self._last.time)
        return self._give_up()

    @property
    def _is_held(self) -> bool:
        return not self._attempt.tally.looks and self._slowdown.is_holding(self._last.time)

    def _begin_attempt(self) -> None:
        challenge = Challenge(self._random) if self._liveness == "challenge" else None
        self._attempt = Attempt(self._liveness != "off", challenge)
        self._attempts += 1
        self.verdict: Verdict | None = None

    def _deserves_another_attempt(self, sighting: Sighting, look: Callable[[], Match]) -> bool:
        """A member may have been judged from afar, looking down or covered. Waiting alone earns nothing."""
        refused = self._attempt
        if refused.outcome not in (Reason.UNKNOWN, Reason.COVERED):
            return False
        if self._attempts >= MAX_ATTEMPTS or sighting.flaw:
            return False
        if refused.views and (
            sighting.size >= _CLOSER * median(view.size for view in refused.views)
            or sighting.turn <= median(view.turn for view in refused.views) - _STRAIGHTER
        ):
            return True
        if (
            refused.tally.occlusion is Occlusion.NONE
            or sighting.time - self._occlusion_seen_at < _UNCOVER_SECONDS
        ):
            return False
        self._occlusion_seen_at = sighting.time
        occlusion = look().occlusion
        return occlusion is Occlusion.NONE or (
            refused.tally.occlusion is Occlusion.BOTH and occlusion is not Occlusion.BOTH
        )

    def _give_up(self) -> Verdict | None:
        """Somebody who only crossed the picture, or never faced it, is not reported."""
        stay, flaw = self._last.time - self._arrived, self._last.flaw
        if reason := self._attempt.shortfall:
            return self._conclude(reason) if stay >= _JUDGED_STAY else None
        return self._conclude(flaw) if flaw and flaw is not Flaw.TURNED and stay >= _FLAWED_STAY else None

    def _conclude(self, reason: Reason | Flaw) -> Verdict | None:
        tally, best = self._attempt.tally, self._attempt.tally.best
        self.verdict = Verdict(
            self.has_passed,
            tally.person,
            reason,
            self._last.time - self._arrived,
            best.candidate,
            best.score if tally.looks else None,
            best.decided_by,
            tally.occlusion,
        )
        is_news = self.has_passed or not self._was_refused
        self._was_refused |= not self.has_passed
        return self.verdict if is_news else None
