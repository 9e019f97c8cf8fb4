"""Weighs the evidence that a visitor is alive, and not a photo or a screen."""

import math
from collections import Counter, deque
from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from statistics import fmean

from accessctl.recognition.match import Occlusion
from accessctl.vision.liveness.pair import Sign
from accessctl.visits.sighting import Background, Mark, Sighting

# Texture scores, which are log odds of a live face. tests/vision/calibrate.py chooses them.
CLEAR = 0.5
"""From here up, a head that moves against its background is enough."""
DOUBTFUL = -2.0
"""From here up, a blink is enough. Below it, nothing is."""
ATTACK = -3.8
"""Below this it is an attack."""

PROOF_SECONDS = 2.0
"""How long a proof of life waits for the name to be settled."""

LIKE_A_PICTURE = "like paper or a screen"
GREY = "a grey picture that is not known to be night vision"

MIN_SCORES, _RECENT_SCORES = 3, 5
_MIN_MARKED_FRAMES, _RECENT_MARKS = 3, 6
"""A mark in this many of the last few searches is an attack. In fewer, it only holds the visit back."""
_DISTRUST_SECONDS = 2.0
"""Nothing proves life for this long after a mark or a wrong background. A slammed door sways it too."""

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
        self._recent_marks: deque[frozenset[Mark]] = deque(maxlen=_RECENT_MARKS)
        self._marks: set[Mark] = set()
        self._signs: set[Sign] = set()
        self._backgrounds: set[Background] = set()
        self._has_head_moved = self._is_grey = False
        self._time = self._distrusted_until = -math.inf

    @property
    def score(self) -> float | None:
        """The lower of the means over the whole visit and over its last few frames."""
        if self._count < MIN_SCORES:
            return None
        return min(self._total / self._count, fmean(self._recent))

    def add(self, sighting: Sighting) -> None:
        self._signs |= sighting.signs
        self._has_head_moved |= sighting.head_moved
        self._is_grey |= sighting.is_grey
        self._time = sighting.time
        if sighting.background:
            self._backgrounds.add(sighting.background)
        if sighting.background or sighting.marks:
            self._distrusted_until = sighting.time + _DISTRUST_SECONDS
        if sighting.texture is not None:
            self._total, self._count = self._total + sighting.texture, self._count + 1
            self._recent.append(sighting.texture)
        if sighting.marks is not None:
            self._recent_marks.append(sighting.marks)
            counts = Counter(mark for marks in self._recent_marks for mark in marks)
            self._marks |= {mark for mark, count in counts.items() if count >= _MIN_MARKED_FRAMES}
        if not self.is_attack and (self._is_below(ATTACK) or self._marks):
            self.is_attack, self._attack_score = True, self.score

    def proofs_in(self, sighting: Sighting, occlusion: Occlusion) -> set[Proof]:
        """What this frame proves of whoever it shows."""
        proofs: set[Proof] = set()
        if self._is_distrusted:
            return proofs
        if sighting.signs - HIDDEN_SIGNS[occlusion]:
            proofs.add(Proof.SIGN)
        if sighting.head_moved and self.score is not None and self.score >= CLEAR:
            proofs.add(Proof.DEPTH)
        return proofs

    def is_proven(self, proofs: Mapping[Proof, float], since: float, needs_both: bool = False) -> bool:
        """Whether these proofs, each with its time, are enough. The latest may not precede ``since``."""
        if self.check is Check.OFF:
            return True
        if self._is_distrusted or (self.check.uses_networks and self.score is None):
            return False
        if (needs_both or self.check is Check.STRICT) and len(proofs) < len(Proof):
            return False
        return bool(proofs) and max(proofs.values(), default=-math.inf) >= since

    def describe(self) -> str:
        """The evidence in words, for the log."""
        if self.check in (Check.OFF, Check.UNAVAILABLE):
            return "not checked"
        findings: list[str] = []
        if (score := self._attack_score if self.is_attack else self.score) is not None:
            findings.append(f"texture {score:+.1f} ({_rating(score)})")
        findings += sorted([*self._marks, *self._backgrounds])
        if self._is_grey:
            findings.append(GREY)
        if self.check.uses_networks:
            findings.append("head moved" if self._has_head_moved else "no head movement seen")
        findings.append(f"{' and '.join(sorted(self._signs))} moved" if self._signs else "no blink seen")
        test = {Check.BLINK: "blink test: ", Check.INFRARED: "blink test in infrared: "}.get(self.check, "")
        return test + ", ".join(findings)

    @property
    def _is_distrusted(self) -> bool:
        return self.is_attack or self._is_below(DOUBTFUL) or self._time < self._distrusted_until

    def _is_below(self, threshold: float) -> bool:
        return self.score is not None and self.score < threshold


def _rating(score: float) -> str:
    if score >= CLEAR:
        return "like skin"
    return "doubtful" if score >= DOUBTFUL else LIKE_A_PICTURE
