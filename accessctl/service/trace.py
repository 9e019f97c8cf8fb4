"""Logs the steps of each visit, for ``--verbose``. It gives ids, since erasure cannot reach a journal."""

import logging

from accessctl.recognition.match import Match
from accessctl.visits.advice import advise
from accessctl.visits.verdict import Verdict
from accessctl.visits.watcher import Scene, Visitor

logger = logging.getLogger(__name__)


class VisitTrace:
    """Compares each of a door's scenes with the last, and logs the differences."""

    def __init__(self, door: str) -> None:
        self._door = door
        self._visitors: dict[int, Visitor] = {}

    def follow(self, scene: Scene) -> None:
        """Log what has changed since the last scene."""
        if not logger.isEnabledFor(logging.DEBUG):
            return
        before, self._visitors = self._visitors, {visitor.track: visitor for visitor in scene.visitors}
        for track, visitor in self._visitors.items():
            last = before.get(track)
            if not last:
                self._log(track, f"came into view, {visitor.face.size:.0f} pixels wide")
            if visitor.match and not (last and last.match is visitor.match):
                self._log(track, _describe_match(visitor.match))
            if visitor.prompt and not (last and last.prompt == visitor.prompt):
                self._log(track, f"is told: {visitor.prompt}")
        for track in before.keys() - self._visitors.keys():
            self._log(track, "left")
        for visitor in scene.concluded:
            if visitor.verdict:
                self._log(visitor.track, _describe_verdict(visitor.verdict))

    def _log(self, track: int, text: str) -> None:
        logger.debug("%s: face %d %s", self._door, track, text)


def _describe_match(match: Match) -> str:
    if match.flaw:
        return f"could not be matched: {match.flaw}"
    if not match.candidate:
        return "could not be matched: nobody is enrolled"
    relation = "matches" if match.person else "does not match its nearest"
    details = (
        f"score {match.score:.3f}",
        f"threshold {match.threshold:.3f}",
        match.decided_by,
        match.occlusion,
    )
    return f"{relation} member {match.candidate[:8]} ({', '.join(filter(None, details))})"


def _describe_verdict(verdict: Verdict) -> str:
    text = f"{'passed' if verdict.passed else 'failed'} after {verdict.seconds:.1f} s: {verdict.reason}"
    advice = advise(
        verdict.reason,
        verdict.score,
        verdict.threshold,
        verdict.occlusion,
        verdict.face_size,
        verdict.liveness,
    )
    return ". ".join(filter(None, (text, verdict.liveness and f"Liveness: {verdict.liveness}", advice)))
