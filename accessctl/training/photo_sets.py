"""Reads folders of labelled photos."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from accessctl.errors import UserError
from accessctl.site.sources import Source, is_clutter, sources_in
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Image
from accessctl.vision.photos import read_photo
from accessctl.vision.quality import find_flaw

Photos = Mapping[str, Sequence[Source]]
"""By person."""

_MAX_ENROLLED = 5


class Half(StrEnum):
    """Of the people in the order of their names, two go to one half, the next two to the other, and so on."""

    TUNING = "tuning"
    HELD_OUT = "held-out"


@dataclass(frozen=True)
class PhotoSet:
    """People seen by one camera."""

    name: str
    enroll: Photos
    probes: Mapping[str, Photos]
    """By condition."""

    def half(self, which: Half | None) -> "PhotoSet":
        if which is None:
            return self
        people = sorted({*self.enroll, *(person for photos in self.probes.values() for person in photos)})
        kept = {person for n, person in enumerate(people) if (n % 4 < 2) == (which is Half.TUNING)}
        return self._changed(lambda photos: {person: photos[person] for person in photos if person in kept})

    def thinned(self, most: int) -> "PhotoSet":
        """At most so many photos of a person in each condition, evenly spread."""
        return self._changed(
            lambda photos: {who: own[:: -(-len(own) // most)] for who, own in photos.items()}
        )

    def _changed(self, change: Callable[[Photos], Photos]) -> "PhotoSet":
        probes = {condition: change(photos) for condition, photos in self.probes.items()}
        return replace(self, enroll=change(self.enroll), probes=probes)


def read_sets(folder: Path) -> list[PhotoSet]:
    """A door set, a folder of door sets, or a folder with one subfolder a person."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.")
    if doors := [door for door in (folder, *_subfolders(folder)) if _is_door_set(door)]:
        return [
            PhotoSet(
                door.resolve().name,
                by_person(door / "enroll"),
                {condition.name: by_person(condition) for condition in _subfolders(door / "probe")},
            )
            for door in doors
        ]
    if not (photos := by_person(folder)):
        raise UserError(
            f"{folder} holds no labelled photos. Give one subfolder a person, "
            "or enroll/PERSON/ and probe/CONDITION/PERSON/."
        )
    cuts = {person: min(_MAX_ENROLLED, (len(own) + 1) // 2) for person, own in photos.items()}
    enroll = {person: own[: cuts[person]] for person, own in photos.items()}
    probes = {person: rest for person, own in photos.items() if (rest := own[cuts[person] :])}
    return [PhotoSet(folder.resolve().name, enroll, {"photos": probes})]


def describe_source(sets: Sequence[PhotoSet]) -> str:
    return ", ".join(f"{photos.name} ({len(photos.enroll)} people)" for photos in sets)


def by_person(folder: Path) -> Photos:
    return {person.name: photos for person in _subfolders(folder) if (photos := sources_in([person]))}


def face_in(photo: Source) -> Face | None:
    """None for a file that is no photo, too: at a door that would be a miss like any other."""
    try:
        with photo.open() as file:
            return usable_face(read_photo(file))
    except UserError:
        return None


def usable_face(image: Image) -> Face | None:
    faces = find_faces(image)
    return faces[0] if faces and not find_flaw(faces[0]) else None


def _is_door_set(folder: Path) -> bool:
    return (folder / "enroll").is_dir() and (folder / "probe").is_dir()


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and not is_clutter(path.name))
