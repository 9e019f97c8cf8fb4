"""Members and strangers by the visit: clips are cut into stays at the door, each judged as a door would.

Liveness is off, so that recognition alone decides. Each visit meets a door that has seen no failures.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from accessctl.bench.door.outcomes import Outcomes, Templates
from accessctl.config.recognition import RecognitionSettings
from accessctl.config.visit import VisitSettings
from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.match import Match
from accessctl.recognition.model import Model
from accessctl.recognition.recognizer import Recognizer
from accessctl.site.sources import Source, sources_in
from accessctl.training.photo_sets import PhotoSet, face_in
from accessctl.vision.clips import read_clip
from accessctl.vision.face import Face
from accessctl.vision.tracker import Tracker
from accessctl.visits.cues import sight
from accessctl.visits.life import Check
from accessctl.visits.sighting import Sighting
from accessctl.visits.slowdown import Slowdown
from accessctl.visits.suspicion import Suspicion
from accessctl.visits.tally import AGREEING_LOOKS
from accessctl.visits.visit import Visit

STAY_SECONDS = 5.0
"""A longer track is cut into visits of this length."""
FULL_GALLERY = 1000

Stay = list[tuple[Sighting, Face]]


@dataclass
class VisitOutcomes:
    """What happened at the galleries of one size."""

    visits: Outcomes = field(default_factory=Outcomes)
    first_frames: Outcomes = field(default_factory=Outcomes)
    """The same visits, each decided on its first usable frame alone."""
    waits: list[float] = field(default_factory=list)

    def figures(self) -> dict[str, Any]:
        def rates(outcomes: Outcomes) -> dict[str, Any]:
            return {name: value for name, value in outcomes.figures().items() if not name.startswith("found")}

        wait = round(median(self.waits), 3) if self.waits else None
        return {**rates(self.visits), "median_seconds": wait, "first_frame": rates(self.first_frames)}


@dataclass(frozen=True)
class _Door:
    recognizer: Recognizer
    people: Sequence[str]
    outcomes: VisitOutcomes


def measure_visits(
    photos: PhotoSet,
    clips: Path,
    model: Model,
    settings: RecognitionSettings,
    fillers: Templates,
    progress: Progress = unwatched,
) -> list[dict[str, Any]]:
    """A row for each size of gallery: each person alone, each half of them, and each half among the fillers.

    A clip's name, up to its first underscore, is the person whose face is the largest in it.
    """
    enrolled = {
        person: [model.template(face) for photo in own if (face := face_in(photo))]
        for person, own in photos.enroll.items()
    }
    people = sorted(person for person, templates in enrolled.items() if templates)
    if not people:
        raise UserError(f"No usable face was found among the photos to enroll in {photos.name}.")
    halves = [half for half in (people[::2], people[1::2]) if half]
    extra = dict(islice(fillers.items(), FULL_GALLERY - len(halves[0])))
    plans: dict[int, tuple[list[list[str]], Templates]] = {
        len(halves[0]) + len(extra): (halves, extra),
        len(halves[0]): (halves, {}),
        1: ([[person] for person in people], {}),
    }
    outcomes, doors = {size: VisitOutcomes() for size in sorted(plans)}, []
    for size, (galleries, others) in plans.items():
        for gallery in galleries:
            recognizer = Recognizer(model, settings)
            recognizer.put_many({**others, **{person: enrolled[person] for person in gallery}})
            recognizer.train_fallback(lazily=True)
            doors.append(_Door(recognizer, gallery, outcomes[size]))
    sources = sources_in([clips])
    for done, source in enumerate(sources):
        progress(done, len(sources))
        for stay in _stays_in(source):
            _visit(doors, Path(source.label).stem.partition("_")[0], stay, model)
    return [{"set": photos.name, "people": size, **own.figures()} for size, own in outcomes.items()]


def _stays_in(source: Source) -> Iterator[Stay]:
    """Those with too few usable frames for any visit to pass are left out."""
    try:
        for stay in _tracks_in(source):
            if sum(not sighting.flaw for sighting, _ in stay) >= AGREEING_LOOKS:
                yield stay
    except UserError as problem:
        raise UserError(f"{source.label}: {problem}") from None


def _tracks_in(source: Source) -> Iterator[Stay]:
    smallest = VisitSettings().smallest_face
    tracker, stay, followed = Tracker(smallest), Stay(), None
    with source.open() as file:
        for frame in read_clip(file):
            faces = tracker.update(frame) or {}
            track, face = max(faces.items(), key=lambda found: found[1].size, default=(None, None))
            if not face or face.size < smallest:
                continue
            if stay and (track != followed or frame.time - stay[0][0].time >= STAY_SECONDS):
                yield stay
                stay = []
            stay.append((sight(face, frame.time), face))
            followed = track
    yield stay


def _visit(doors: Iterable[_Door], person: str, stay: Stay, model: Model) -> None:
    describe = cache(model.describe)
    first = next(face for sighting, face in stay if not sighting.flaw)
    for door in doors:

        def look(face: Face, recognizer: Recognizer = door.recognizer) -> Match:
            return recognizer.match_probe(describe(face))

        visit, named = Visit(stay[0][0].time, Check.OFF, Slowdown(), Suspicion()), Match()
        for sighting, face in stay:
            if (verdict := visit.advance(sighting, partial(look, face))) and verdict.passed:
                named = Match(verdict.person)
                door.outcomes.waits += [verdict.seconds] if verdict.person == person else []
                break
        for outcomes, match in ((door.outcomes.visits, named), (door.outcomes.first_frames, look(first))):
            if person in door.people:
                outcomes.members.append((person, match))
            else:
                outcomes.strangers.append(match)
