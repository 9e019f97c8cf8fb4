"""Measures one track's frames for the evidence that its liveness test needs."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.liveness.border import Border, find_border
from accessctl.vision.liveness.moire import Stripes, find_stripes
from accessctl.vision.liveness.neck import NeckWatch
from accessctl.vision.liveness.pair import Sign
from accessctl.vision.liveness.parallax import ParallaxWatch
from accessctl.vision.liveness.signs import SignWatch
from accessctl.vision.liveness.sway import SwayWatch
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.vision.night import is_colourless
from accessctl.vision.quality import find_flaw
from accessctl.vision.scene import EmptyScene, shrunk
from accessctl.visits.life import MIN_SCORES, Check
from accessctl.visits.sighting import Background, Mark, Sighting

_UPPER_LIP, _LOWER_LIP = 13, 14
_STEP_SECONDS = 0.25
"""How often the texture is scored, and how often at most the picture is searched for a screen."""
_FIRST_SEARCH_SECONDS, _SEARCH_SECONDS = 0.5, 1.0
"""A face that shows no life cannot pass, so it is searched only now and then, for the alarm's sake."""
_MEAN_FRAMES = 4
"""The faintest stripes are looked for in the mean of this many frames."""
_SIGNS_AFTER_SECONDS = 0.35
"""Most people pass the passive test sooner, so until then their frames are only kept for the blink test."""


def sight(face: Face, time: float) -> Sighting:
    """The face's place, pose and flaw, with no evidence of life."""
    gape = math.dist(face.landmarks[_UPPER_LIP], face.landmarks[_LOWER_LIP]) / face.size
    centre = face.surround
    return Sighting(time, face.size, face.yaw, face.pitch, gape, find_flaw(face), x=centre.x, y=centre.y)


class Cues:
    """Each cue is measured only when it can change the verdict, whoever the face turns out to be."""

    def __init__(self, check: Check, networks: TextureNetworks | None, scene: EmptyScene) -> None:
        self._check, self._networks, self._scene = check, networks, scene
        self._signs, self._sway = SignWatch(), SwayWatch()
        self._parallax, self._neck = ParallaxWatch(), NeckWatch()
        self._began: float | None = None
        self._unwatched: list[tuple[Face, float]] = []
        self._latest: deque[Image] = deque(maxlen=_MEAN_FRAMES)
        self._scores = 0
        self._scored_at = self._searched_at = -math.inf
        self._is_wary = self._saw_stripes = False

    def measure(self, face: Face, time: float, everybody: Sequence[Face]) -> Sighting:
        sighting = sight(face, time)
        if self._check in (Check.OFF, Check.UNAVAILABLE):
            return sighting
        self._began = time if self._began is None else self._began
        age = time - self._began
        sighting = replace(sighting, signs=self._watch_for_signs(face, time, age))
        if not (self._networks and self._check.uses_networks):
            return sighting
        self._sway.keep(face.image, time)
        self._latest.append(face.image)
        movements = self._parallax.has_head_moved(face, time), self._neck.has_head_turned(face, time)
        sighting = replace(sighting, head_moved=any(movements))
        if sighting.flaw:
            return sighting
        shows_life = bool(sighting.signs or sighting.head_moved)
        if shows_life or self._scores < MIN_SCORES or time - self._scored_at >= _STEP_SECONDS:
            self._scores, self._scored_at = self._scores + 1, time
            sighting = replace(sighting, texture=self._networks.score(face))
        pause = _STEP_SECONDS if shows_life or self._is_wary else _SEARCH_SECONDS
        if time - self._searched_at >= pause and (shows_life or age >= _FIRST_SEARCH_SECONDS):
            self._searched_at = time
            sighting = self._search(sighting, face, everybody)
        return sighting

    def _watch_for_signs(self, face: Face, time: float, age: float) -> frozenset[Sign]:
        self._unwatched.append((face, time))
        if self._check is Check.PASSIVE and age < _SIGNS_AFTER_SECONDS:
            return frozenset()
        frames, self._unwatched = self._unwatched, []
        *_, latest = (self._signs.observe(*frame) for frame in frames)
        return latest

    def _search(self, sighting: Sighting, face: Face, everybody: Sequence[Face]) -> Sighting:
        """A hatch's frame, or the stripes of blinds, are there without the visitor too, and do not count."""
        empty = self._scene.picture_for(face)
        *earlier, _ = self._latest
        border, stripes = find_border(face, empty), find_stripes(face, empty, self._saw_stripes, earlier)
        marks = {Mark.BORDER: border is Border.FOUND, Mark.MOIRE: stripes is Stripes.MOIRE}
        doubts = {
            Background.REPLACED: self._scene.is_replaced(everybody, face.image),
            Background.STRIPED: stripes is Stripes.SUSPECT,
            Background.FRAMED: border is Border.SUSPECT,
            Background.SWAYING: self._sway.has_swayed(face.image, everybody),
        }
        self._saw_stripes |= stripes is not Stripes.NONE
        self._is_wary |= any(marks.values()) or any(doubts.values())
        return replace(
            sighting,
            marks=frozenset(filter(marks.get, marks)),
            background=next(filter(doubts.get, doubts), None),
            is_grey=is_colourless(shrunk(face.image)),
        )
