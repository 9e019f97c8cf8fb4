"""What one frame shows of a visitor, and the words that go back to them and to the log."""

import math
from dataclasses import dataclass
from enum import StrEnum

from accessctl.vision.liveness.pair import Sign
from accessctl.vision.quality import Flaw

_AMPLE_SIZE = 110
"""Pixels from cheek to cheek, beyond which the recognizer sees no more."""


class Mark(StrEnum):
    """What only a screen or a print has."""

    BORDER = "a border around the face"
    MOIRE = "a screen's stripes"


class Background(StrEnum):
    """What a fixed camera should not see behind a visitor."""

    SWAYING = "the whole background moved"
    REPLACED = "the background is not the door's usual one"
    STRIPED = "faint stripes that may be a screen's"
    FRAMED = "a frame that may be a screen's"


@dataclass(frozen=True, slots=True)
class Sighting:
    time: float
    size: float = 100.0
    yaw: float = 0.0
    pitch: float = 0.0
    gape: float = 0.0
    """The gap between the lips, as a share of the face's width."""
    flaw: Flaw | None = None
    signs: frozenset[Sign] = frozenset()
    """The signs of life just given by the face in this frame."""
    texture: float | None = None
    """The networks' log odds that this frame shows a live face, if they were asked."""
    marks: frozenset[Mark] | None = None
    """None unless this frame was searched for them."""
    head_moved: bool = False
    """Whether the head has just moved against surroundings that stayed still, or turned on its shoulders."""
    background: Background | None = None
    is_grey: bool = False
    """Whether the networks were shown a picture without colour. It only explains a refusal."""
    x: float = 0.0
    y: float = 0.0
    """The face's centre, in pixels."""

    @property
    def turn(self) -> float:
        """Degrees away from facing the camera."""
        return math.hypot(self.yaw, self.pitch)

    @property
    def quality(self) -> float:
        """From 0 to 1: how good a view this is for recognition, whoever it shows."""
        return min(self.size / _AMPLE_SIZE, 1) * math.cos(math.radians(self.turn)) ** 2


class Prompt(StrEnum):
    NONE = ""
    WAIT = "please wait"
    LOOK = "look at the camera"
    BLINK = "blink"
    SPEAK = "open and close your mouth"
    TURN_LEFT = "turn left"
    TURN_RIGHT = "turn right"
    OPEN_MOUTH = "open your mouth"
    TRY_AGAIN = "step away and try again"
    UNAVAILABLE = "face entry is off just now"


class Reason(StrEnum):
    RECOGNIZED = "recognized"
    UNKNOWN = "unknown"
    MIXED = "looked like two different people"
    COVERED = "eyes and mouth both covered"
    NO_LIFE = "no sign of life"
    CHALLENGE_FAILED = "challenge failed"
    ATTACK = "photo or screen"
    AFTER_ATTACK = "too soon after an attack"
    LOCKED_OUT = "faces locked out"
    NO_NETWORKS = "liveness networks missing"
