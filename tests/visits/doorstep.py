"""Feeds made-up sightings and matches to a visit."""

from random import Random

from accessctl.recognition.match import Match
from accessctl.vision.liveness.pair import Sign
from accessctl.visits.life import Check
from accessctl.visits.sighting import Prompt, Sighting
from accessctl.visits.slowdown import Slowdown
from accessctl.visits.suspicion import Suspicion
from accessctl.visits.visit import Visit

ADA, BOB, NOBODY = (
    Match("ada", "ada", 0.8, decided_by="test"),
    Match("bob", "bob", 0.8),
    Match(None, "ada", 0.2, 0.5),
)
BLINK, WORD = frozenset({Sign.EYES}), frozenset({Sign.MOUTH})
GESTURES = {Prompt.TURN_LEFT: {"yaw": 30}, Prompt.TURN_RIGHT: {"yaw": -30}, Prompt.OPEN_MOUTH: {"gape": 0.15}}


class Doorstep:
    """One visit, fed at 20 frames a second."""

    def __init__(self, check="blink", slowdown=None, time=0.0, seed=0, suspicion=None, with_gestures=False):
        """``check`` may also be "challenge", which is the blink test with gestures."""
        gestures = Random(seed) if with_gestures or check == "challenge" else None
        check = Check.BLINK if check == "challenge" else Check(check)
        self.visit = Visit(time, check, slowdown or Slowdown(), suspicion or Suspicion(), gestures)
        self.time, self.looks, self.verdicts = time, [], []

    def show(self, match, seconds=0.05, **seen):
        for _ in range(round(seconds * 20)):
            sighting = Sighting(self.time, **seen)
            self._note(self.visit.advance(sighting, lambda: self.looks.append(match) or match))
            self.time += 0.05
        return self

    def leave(self):
        self._note(self.visit.leave())
        return self

    def obey(self, match=ADA, steps=20):
        for _ in range(steps):
            self.show(match, 0.4, signs=BLINK, **GESTURES.get(self.visit.prompt, {}))
        return self

    def _note(self, verdict):
        self.verdicts += [verdict] if verdict else []

    @property
    def reasons(self):
        return [verdict.reason for verdict in self.verdicts]

    @property
    def passed(self):
        return any(verdict.passed for verdict in self.verdicts)
