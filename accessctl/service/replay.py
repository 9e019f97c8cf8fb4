"""Runs clips through a door's pipeline, on every frame and in the clip's own time."""

import math
from dataclasses import dataclass

from accessctl.progress import Progress, unwatched
from accessctl.service import liveness
from accessctl.service.trace import VisitTrace
from accessctl.site.doors import decisions
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.sources import Source
from accessctl.store.events import Event
from accessctl.vision.clips import read_clip
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.visits.advice import advise
from accessctl.visits.watcher import Scene, Watcher


@dataclass(frozen=True, slots=True)
class ReplayedVisit:
    file: str
    granted: bool
    person: str | None
    reason: str
    seconds: float
    """From the visit's first usable frame to its decision."""
    at: float
    """From the clip's start to the decision."""
    score: float | None
    threshold: float | None
    decided_by: str
    cover: str
    nearest: str | None
    """The member whom a face that was not recognized was most like."""
    liveness: str
    advice: str


class Replay:
    def __init__(self, gallery: LiveGallery, door: str | None = None) -> None:
        self._gallery = gallery
        self._door = door or next(iter(gallery.site.own_door_ids), "")
        gallery.site.check_own_door(self._door)
        self._settings = gallery.site.settings.doors[self._door]
        self._networks = TextureNetworks.load(gallery.site.network_folder)
        self._trace = VisitTrace(self._door)
        self.frames = 0

    @property
    def caveat(self) -> str | None:
        """How the liveness test differs from the one that the door's settings ask for."""
        if self._networks or not liveness.wants_networks(self._settings):
            return None
        real = (
            " The door itself will not open on a face alone." if self._settings.opens_on_a_face_alone else ""
        )
        return f"Note: {liveness.BLINK_ONLY}.{real} To mend it, {liveness.FETCH}"

    def visits_in(self, source: Source, progress: Progress = unwatched) -> list[ReplayedVisit]:
        watcher = Watcher(self._settings.visit, self._gallery.match, self._networks)
        visits, now = [], 0.0
        with source.open() as file:
            for frame in read_clip(file, progress):
                self.frames, now = self.frames + 1, frame.time
                visits += self._decided(source, watcher.process(frame), now)
        return visits + self._decided(source, watcher.finish(), now)

    def _decided(self, source: Source, scene: Scene, now: float) -> list[ReplayedVisit]:
        self._trace.follow(scene)
        verdicts = [visitor.verdict for visitor in scene.concluded if visitor.verdict]
        events = [
            decisions.rehearse(
                self._gallery.site, decisions.request_of(self._door, verdict, math.inf), verdict
            )
            for verdict in verdicts
        ]
        return [_replayed(source, event, now) for event in events]


def _replayed(source: Source, event: Event, now: float) -> ReplayedVisit:
    return ReplayedVisit(
        file=source.label,
        granted=event.allowed,
        person=event.person,
        reason=event.reason,
        seconds=round(event.seconds or 0, 3),
        at=round(now, 3),
        score=event.score and round(event.score, 4),
        threshold=event.threshold and round(event.threshold, 4),
        decided_by=event.decided_by,
        cover=event.cover,
        nearest=event.nearest,
        liveness=event.liveness,
        advice=advise(
            event.reason, event.score, event.threshold, event.cover, event.face_size, event.liveness
        ),
    )
