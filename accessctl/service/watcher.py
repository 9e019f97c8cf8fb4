"""Turns one camera's frames into verdicts. The door, ``replay`` and the benchmarks all run this."""

from collections.abc import Callable
from dataclasses import dataclass

from accessctl.access.visit import Verdict, Visit
from accessctl.config.visit import VisitSettings
from accessctl.recognition.match import Match
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame
from accessctl.vision.quality import find_flaw
from accessctl.vision.tracker import Tracker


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
    """The visits that got their verdict in this frame, those that just left included."""


class Watcher:
    def __init__(self, settings: VisitSettings, match: Callable[[Face], Match]) -> None:
        self._settings = settings
        self._match = match
        self._tracker = Tracker(settings.smallest_face)
        self._visits: dict[int, Visit] = {}
        self._visitors: dict[int, Visitor] = {}

    def see(self, frame: Frame) -> Scene:
        faces = self._tracker.update(frame)
        concluded = self._depart(self._visits.keys() - faces.keys())
        for track, face in faces.items():
            visit = self._visits.setdefault(track, Visit(frame.time))
            flaw = find_flaw(face, self._settings.smallest_face)
            match = None if flaw or visit.verdict else self._match(face)
            if match:
                visit.see(match, frame.time)
            self._visitors[track] = Visitor(track, face, match, flaw or "", visit.verdict)
            if match and visit.verdict:
                concluded.append(self._visitors[track])
        return Scene(tuple(self._visitors.values()), tuple(concluded))

    def finish(self) -> Scene:
        """End every visit, as when the clip ends or the camera is lost. Later frames start afresh."""
        self._tracker = Tracker(self._settings.smallest_face)
        return Scene(concluded=tuple(self._depart(set(self._visits))))

    def _depart(self, tracks: set[int]) -> list[Visitor]:
        concluded = []
        for track in sorted(tracks):
            visit, visitor = self._visits.pop(track), self._visitors.pop(track)
            if not visit.verdict:
                visit.leave()
                if visit.verdict:
                    concluded.append(Visitor(track, visitor.face, verdict=visit.verdict))
        return concluded
