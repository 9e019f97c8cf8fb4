"""Runs clips through a door's pipeline, on every frame and in the clip's own time."""

from dataclasses import dataclass

from accessctl.progress import Progress, unwatched
from accessctl.site import entry
from accessctl.site.gallery import LiveGallery
from accessctl.site.sources import Source
from accessctl.vision.clips import read_clip
from accessctl.visits.watcher import Scene, Watcher


@dataclass(frozen=True, slots=True)
class ReplayedVisit:
    file: str
    granted: bool
    person: str | None
    reason: str
    seconds: float
    """From the visit's start to its decision."""
    at: float
    """From the clip's start to the decision."""
    score: float | None
    decided_by: str
    cover: str


class Replay:
    def __init__(self, gallery: LiveGallery, door: str | None = None) -> None:
        self._gallery = gallery
        self._door = door or next(iter(gallery.site.settings.doors))
        gallery.site.check_door(self._door)
        self._settings = gallery.site.settings.doors[self._door]
        self.frames = 0

    def visits_in(self, source: Source, progress: Progress = unwatched) -> list[ReplayedVisit]:
        watcher = Watcher(self._settings.visit, self._gallery.match)
        visits, now = [], 0.0
        with source.open() as file:
            for frame in read_clip(file, progress):
                self.frames, now = self.frames + 1, frame.time
                visits += self._decided(source, watcher.see(frame), now)
        return visits + self._decided(source, watcher.finish(), now)

    def _decided(self, source: Source, scene: Scene, now: float) -> list[ReplayedVisit]:
        verdicts = [visitor.verdict for visitor in scene.concluded if visitor.verdict]
        events = [
            entry.rehearse(self._gallery.site, entry.claim_of(self._door, verdict)) for verdict in verdicts
        ]
        return [
            ReplayedVisit(
                source.label,
                event.granted,
                event.person,
                event.reason,
                round(event.seconds or 0, 3),
                round(now, 3),
                event.score and round(event.score, 4),
                event.decided_by,
                event.cover,
            )
            for event in events
        ]
