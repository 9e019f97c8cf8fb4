"""Weighs the evidence that a visitor is alive, and not a photo or a screen."""

import math
from collections import deque
from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from statistics import fmean

from accessctl.recognition.match import Occlusion
from accessctl.vision.liveness.pair import Sign
from accessctl.vision.liveness.parallax import Motion
from accessctl.visits.sighting import Sighting

# Texture scores, which are log odds of a live face.
CLEAR = 1.0
"""From here up, a head that moves against its background is enough."""
DOUBTFUL = -2.0
"""From here up, a blink is enough. Below it, nothing is."""
ATTACK = -5.0

PROOF_SECONDS = 2.0
"""How long a proof of life waits for the name to be settled."""

_MIN_SCORES, _RECENT_SCORES = 3, 5
_MIN_SCREEN_FRAMES = 2

HIDDEN_SIGNS = {
    Occlusion.NONE: set(),
    Occlusion.EYES: {Sign.EYES},
    Occlusion.LOWER: {Sign.MOUTH},
    Occlusion.BOTH: set(Sign),
}
"""Reflections move on sunglasses and cloth moves on a mask, whatever is behind them."""


class Check(StrEnum):
    """The test that a visit must pass. It follows from the door's setting, its light and its networks."""

    OFF = "off"
    BLINK = "blink"
    INFRARED = "infrared"
    PASSIVE = "passive"
    STRICT = "strict"
    UNAVAILABLE = "unavailable"

    @property
    def uses_networks(self) -> bool:
        return self in (Check.PASSIVE, Check.STRICT)


class Proof(Enum):
    SIGN = auto()
    """The eyes or lips moved."""
    DEPTH = auto()
    """The head moved against its background, and the networks are sure that it is skin."""


class Life:
    """It lasts for the whole visit, so that evidence of an attack cannot be waited out."""

    def __init__(self, check: Check) -> None:
        self.check = check
        self.is_attack = False
        self._total, self._count = 0.0, 0
        self._recent: deque[float] = deque(maxlen=_RECENT_SCORES)
        self._attack_score: float | None = None
        self._screen_frames = 0
        self._signs: set[Sign] = set()
        self._motions: set[Motion] = set()

    @property
    def score(self) -> float | None:
        """The lower of the means over the whole visit and over its last few frames."""
        if self._count < _MIN_SCORES:
            return None
        return min(self._total / self._count, fmean(self._recent))

    def add(self, sighting: Sighting) -> None:
        self._signs |= sighting.signs
        self._motions.add(sighting.motion)
        self._screen_frames += bool(sighting.is_on_screen)
        if sighting.texture is not None:
            self._total, self._count = self._total + sighting.texture, self._count + 1
            self._recent.append(sighting.texture)
        if not self.is_attack and (self._is_below(ATTACK) or self._screen_frames >= _MIN_SCREEN_FRAMES):
            self.is_attack, self._attack_score = True, self.score

    def proofs_in(self, sighting: Sighting, occlusion: Occlusion) -> set[Proof]:
        """What this frame proves of whoever it shows."""
        proofs = set()
        if sighting.signs - HIDDEN_SIGNS[occlusion] and not self._is_below(DOUBTFUL):
            proofs.add(Proof.SIGN)
        if sighting.motion is Motion.HEAD and self.score is not None and self.score >= CLEAR:
            proofs.add(Proof.DEPTH)
        return proofs

    def is_proven(self, proofs: Mapping[Proof, float], since: float, needs_both: bool = False) -> bool:
        """Whether these proofs, each with its time, are enough. The latest may not precede ``since``."""
        if self.check is Check.OFF:
            return True
        if self.is_attack or self._is_below(DOUBTFUL) or (self.check.uses_networks and self.score is None):
            return False
        if (needs_both or self.check is Check.STRICT) and len(proofs) < len(Proof):
            return False
        return bool(proofs) and max(proofs.values(), default=-math.inf) >= since

    def describe(self) -> str:
        """The evidence in words, for the log."""
        if self.check in (Check.OFF, Check.UNAVAILABLE):
            return "not checked"
        moved = " and ".join(sorted(self._signs))
        findings = [f"{moved} moved" if moved else "no blink seen"]
        if Motion.HEAD in self._motions:
            findings.insert(0, "head moved against its background")
        elif Motion.SCENE in self._motions:
            findings.insert(0, "background moved with the head")
        elif self.check.uses_networks:
            findings.insert(0, "no head movement seen")
        if self._screen_frames:
            findings.insert(0, "marks of a screen or print")
        if (score := self._attack_score if self.is_attack else self.score) is not None:
            findings.insert(0, f"texture {score:+.1f} ({_rating(score)})")
        test = {Check.BLINK: "blink test: ", Check.INFRARED: "blink test in infrared: "}.get(self.check, "")
        return test + ", ".join(findings)

    def _is_below(self, threshold: float) -> bool:
        return self.score is not None and self.score < threshold


def _rating(score: float) -> str:
    if score >= CLEAR:
        return "like skin"
    return "doubtful" if score >= DOUBTFUL else "like paper or a screen"
