"""Says who a photo shows, at the door's thresholds but without liveness or schedules."""

from dataclasses import dataclass

from accessctl.errors import UserError
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people.people import name_of
from accessctl.site.sources import Source
from accessctl.vision.finder import find_faces
from accessctl.vision.photos import read_photo
from accessctl.vision.quality import find_flaw
from accessctl.vision.selection import NO_FACE


@dataclass(frozen=True, slots=True)
class Identification:
    file: str
    person: str | None = None
    """The name, only if the face was accepted."""
    candidate: str | None = None
    score: float | None = None
    reason: str = ""
    decided_by: str = ""
    cover: str = ""
    readable: bool = True


def identify(gallery: LiveGallery, source: Source) -> Identification:
    """Of several faces, the largest is the one meant."""
    try:
        with source.open() as file:
            faces = find_faces(read_photo(file))
    except UserError as problem:
        return Identification(source.label, reason=str(problem), readable=False)
    if flaw := (find_flaw(faces[0]) if faces else NO_FACE):
        return Identification(source.label, reason=str(flaw))
    match = gallery.match(faces[0])
    if match.flaw:
        return Identification(source.label, reason=str(match.flaw))
    candidate = name_of(gallery.site, match.candidate)
    person = candidate if match.person else None
    score = round(match.score, 4) if candidate else None
    reason = "recognized" if person else "unknown"
    return Identification(
        source.label, person, candidate, score, reason, match.decided_by, str(match.occlusion)
    )
