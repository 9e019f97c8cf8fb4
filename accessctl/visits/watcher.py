"""Turns one camera's frames into verdicts. The door, ``replay`` and the benchmarks all run this."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random, SystemRandom

from accessctl.config.visit import VisitSettings
from accessctl.recognition.match import Match
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame
from accessctl.vision.liveness.signs import LifeWatch
from accessctl.vision.quality import find_flaw
from accessctl.vision.tracker import Tracker
from accessctl.visits.sighting import Sighting
from accessctl.visits.slowdown import Slowdown
from accessctl.visits.visit import Verdict, Visit

AWAY_SECONDS = 1.5
"""Somebody who is gone for less than this, behind a hand or over the zone's edge, has not left."""

_UPPER_LIP, _LOWER_LIP = 13, 14


@dataclass(frozen=True, slots=True)
class Visitor:
    track: int
    face: Face
    match: Match | None = None
    """The latest match. It may name a member, so it is not for the kiosk's eyes."""
    prompt: str = ""
    """What the person should do now, such as "blink". It says nothing about who they are."""
    verdict: Verdict | None = None


@dataclass(frozen=True, slots=True)
class Scene:
    visitors: tuple[Visitor, ...] = ()
    """The faces in the zone now."""
    concluded: tuple[Visitor, ...] = ()
    """The visits that got a verdict to report in this frame, those that just left included."""


@dataclass(slots=True)
class _Stay:
    visit: Visit
    visitor: Visitor
    arrived: float
    seen: float
    life: LifeWatch = field(default_factory=LifeWatch)


class Watcher:
    def __init__(
        self, settings: VisitSettings, match: Callable[[Face], Match], random: Random | None = None
    ) -> None:
        self._settings, self._match, self._random = settings, match, random or SystemRandom()
        self._tracker = Tracker(settings.smallest_face)
        self._slowdown = Slowdown()
        self._stays: dict[int, _Stay] = {}
        self._passed: dict[str | None, float] = {}
        """When each person who has passed was last in view."""
        self._visitors: tuple[Visitor, ...] = ()

    def see(self, frame: Frame) -> Scene:
        faces = self._tracker.update(frame)
        if faces is None:
            return Scene(self._visitors)
        gone = [
            t for t, stay in self._stays.items() if t not in faces or frame.time - stay.seen > AWAY_SECONDS
        ]
        concluded = self._depart(gone)
        present = {track: face for track, face in faces.items() if self._is_at_door(face)}
        for track, face in present.items():
            if track not in self._stays:
                visit = Visit(frame.time, self._settings.liveness, self._slowdown, self._random)
                self._stays[track] = _Stay(visit, Visitor(track, face), frame.time, frame.time)
            concluded += self._observe(self._stays[track], face, frame.time)
        self._visitors = tuple(self._stays[track].visitor for track in present)
        return Scene(self._visitors, tuple(concluded))

    def finish(self) -> Scene:
        """End every visit, as when the clip ends or the camera is lost. Later frames start afresh."""
        concluded = self._depart(list(self._stays))
        self._tracker.reset()
        self._passed.clear()
        self._visitors = ()
        return Scene(concluded=tuple(concluded))

    def _is_at_door(self, face: Face) -> bool:
        left, top, right, bottom = self._settings.zone
        height, width = face.image.shape[:2]
        is_in_zone = left <= face.surround.x / width <= right and top <= face.surround.y / height <= bottom
        return is_in_zone and face.size >= self._settings.smallest_face

    def _observe(self, stay: _Stay, face: Face, time: float) -> list[Visitor]:
        def look() -> Match:
            match = self._match(face)
            stay.visitor = replace(stay.visitor, match=match)
            return match

        visit = stay.visit
        verdict = None if visit.has_passed else visit.see(self._sight(stay, face, time), look)
        stay.seen = time
        stay.visitor = replace(stay.visitor, face=face, prompt=visit.prompt, verdict=visit.verdict)
        reports = self._report(stay, verdict)
        if visit.verdict and visit.verdict.passed:
            self._passed[visit.verdict.person] = time
        return reports

    def _sight(self, stay: _Stay, face: Face, time: float) -> Sighting:
        needs_signs = stay.visit.is_open and self._settings.liveness != "off"
        signs = stay.life.see(face, time) if needs_signs else frozenset()
        gape = math.dist(face.landmarks[_UPPER_LIP], face.landmarks[_LOWER_LIP]) / face.size
        return Sighting(time, face.size, face.yaw, face.pitch, gape, find_flaw(face), signs)

    def _depart(self, tracks: list[int]) -> list[Visitor]:
        stays = [self._stays.pop(track) for track in tracks]
        return [visitor for stay in stays for visitor in self._report(stay, stay.visit.leave())]

    def _report(self, stay: _Stay, verdict: Verdict | None) -> list[Visitor]:
        """A track that only carries on from one that passed is judged afresh, but opens nothing again."""
        if not verdict:
            return []
        if stay.arrived - self._passed.get(verdict.person, -math.inf) <= AWAY_SECONDS:
            self._passed[verdict.person] = stay.seen
            return []
        return [replace(stay.visitor, verdict=verdict)]
