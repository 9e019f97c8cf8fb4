"""One tracked face from arrival to departure, and the one verdict that it gets."""

from dataclasses import dataclass

from accessctl.recognition.match import Cover, Match

AGREEING_FRAMES = 3
MOST_FRAMES = 30


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the camera's evidence shows. Whether that person may enter now is for ``rules`` to say."""

    passed: bool
    """Recognized and, unless liveness is off, alive."""
    person: str | None
    """Who was recognized, if anybody. A member's photograph has a person but has not passed."""
    reason: str
    seconds: float
    """From the visit's first frame to its verdict."""
    candidate: str | None = None
    score: float | None = None
    decided_by: str = ""
    cover: Cover = Cover.NONE


class Visit:
    def __init__(self, time: float) -> None:
        self._arrived = self._seen = time
        self._matches: list[Match] = []
        self.verdict: Verdict | None = None

    def see(self, match: Match, time: float) -> None:
        self._seen = time
        self._matches.append(match)
        votes = sum(earlier.person == match.person for earlier in self._matches)
        if match.person and votes >= AGREEING_FRAMES and 2 * votes > len(self._matches):
            self._conclude(match.person, "recognized")
        elif len(self._matches) >= MOST_FRAMES:
            self._conclude(None, "unknown")

    def leave(self) -> None:
        if len(self._matches) >= AGREEING_FRAMES:
            self._conclude(None, "unknown")

    def _conclude(self, person: str | None, reason: str) -> None:
        last = self._matches[-1]
        seconds = self._seen - self._arrived
        self.verdict = Verdict(
            person is not None,
            person,
            reason,
            seconds,
            last.candidate,
            last.score,
            last.decided_by,
            last.cover,
        )
