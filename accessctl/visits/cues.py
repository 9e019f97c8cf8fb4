"""Measures one track's frames for the evidence that its liveness test needs."""

import math
from dataclasses import replace

from accessctl.vision.face import Face
from accessctl.vision.liveness.border import has_border
from accessctl.vision.liveness.parallax import Motion, ParallaxWatch
from accessctl.vision.liveness.signs import SignWatch
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.vision.quality import find_flaw
from accessctl.visits.life import Check
from accessctl.visits.sighting import Sighting

_UPPER_LIP, _LOWER_LIP = 13, 14
_FIRST_FRAMES, _STEP_SECONDS = 4, 0.25
"""The costly cues are measured on the first frames, on any that shows life, and at this interval."""


def sight(face: Face, time: float) -> Sighting:
    """The face's place, pose and flaw, with no evidence of life."""
    gape = math.dist(face.landmarks[_UPPER_LIP], face.landmarks[_LOWER_LIP]) / face.size
    centre = face.surround
    return Sighting(time, face.size, face.yaw, face.pitch, gape, find_flaw(face), x=centre.x, y=centre.y)


class Cues:
    def __init__(self) -> None:
        self._signs, self._parallax = SignWatch(), ParallaxWatch()
        self._measured, self._measured_at = 0, -math.inf

    def measure(self, face: Face, time: float, check: Check, networks: TextureNetworks | None) -> Sighting:
        sighting = sight(face, time)
        if check in (Check.OFF, Check.UNAVAILABLE):
            return sighting
        sighting = replace(sighting, signs=self._signs.observe(face, time))
        if check is Check.BLINK:
            return sighting
        if check.uses_networks:
            sighting = replace(sighting, motion=self._parallax.measure(face, time) or Motion.UNCLEAR)
        is_due = self._measured < _FIRST_FRAMES or time - self._measured_at >= _STEP_SECONDS
        if sighting.flaw or not (is_due or sighting.signs or sighting.motion is Motion.HEAD):
            return sighting
        self._measured, self._measured_at = self._measured + 1, time
        texture = networks.score(face) if networks and check.uses_networks else None
        return replace(sighting, texture=texture, is_on_screen=has_border(face))
