"""Reads folders of labelled photos, and describes their faces as `enroll` and `identify` would."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.match import Occlusion
from accessctl.recognition.model import Model
from accessctl.recognition.templates import Probe
from accessctl.recognition.trials import Trials
from accessctl.site import portraits
from accessctl.site.sources import Source, in_parallel, is_clutter, sources_in
from accessctl.vision.disguises import draw_scarf, draw_sunglasses
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Image
from accessctl.vision.photos import read_photo
from accessctl.vision.quality import find_flaw

Photos = Mapping[str, Sequence[Source]]
"""By person."""

_MAX_ENROLLED = 5
_DISGUISES: dict[str, Callable[[Face, np.random.Generator], Image]] = {
    "scarf": draw_scarf,
    "sunglasses": draw_sunglasses,
}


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


def by_person(folder: Path) -> Photos:
    return {person.name: photos for person in _subfolders(folder) if (photos := sources_in([person]))}


def face_in(photo: Source) -> Face | None:
    """None for a file that is no photo, too: at a door that would be a miss like any other."""
    try:
        with photo.open() as file:
            return _usable_face(read_photo(file))
    except UserError:
        return None


def describe_set(
    photos: PhotoSet, model: Model, disguises: bool, progress: Progress = unwatched
) -> list[Trials]:
    """With ``disguises``, each condition of bare faces gives four more.

    Probes wear a scarf or sunglasses, each time different ones. Then everybody wears the very same scarf or
    sunglasses, at enrollment too.
    """
    seed = zlib.crc32(photos.name.encode())
    jobs = [
        (condition, person, photo)
        for condition, people in [(None, photos.enroll), *photos.probes.items()]
        for person, own in people.items()
        for photo in own
    ]

    def describe(job: tuple[str | None, str, Source]) -> dict[str, Probe | None]:
        enrolling, face = job[0] is None, face_in(job[2])
        own_seed = zlib.crc32(f"{job[1]}/{Path(job[2].label).name}".encode())

        def probe_of(shown: Face | None) -> Probe | None:
            return model.describe(_as_stored(shown) if enrolling else shown) if shown else None

        probes = {"": probe_of(face)}
        covered = not enrolling and (plain := probes[""]) and plain.occlusion is Occlusion.LOWER
        for name, draw in _DISGUISES.items() if disguises else ():
            seeds = {f", all in one {name}": seed} | ({} if enrolling else {f", drawn {name}": own_seed})
            for variant, chosen in seeds.items():
                drawn = draw(face, np.random.default_rng(chosen)) if face and not covered else None
                probes[variant] = None if drawn is None else probe_of(_usable_face(drawn))
        return probes

    described: dict[str | None, list[tuple[str, dict[str, Probe | None]]]] = {None: []}
    for done, (job, variants) in enumerate(zip(jobs, in_parallel(describe, jobs), strict=True), 1):
        described.setdefault(job[0], []).append((job[1], variants))
        progress(done, len(jobs))
    enrollments = described.pop(None)
    return [
        Trials(
            f"{condition}{variant}",
            _enrolled(enrollments, variant),
            [(who, own[variant]) for who, own in rows],
        )
        for condition, rows in described.items()
        for variant in (sorted(rows[0][1]) if _mostly_bare(rows) else [""])
    ]


def _enrolled(rows: list[tuple[str, dict[str, Probe | None]]], variant: str) -> dict[str, list[Probe]]:
    enrolled: dict[str, list[Probe]] = {}
    for person, variants in rows:
        if probe := variants.get(variant, variants[""]):
            enrolled.setdefault(person, []).append(probe)
    return enrolled


def _mostly_bare(rows: list[tuple[str, dict[str, Probe | None]]]) -> bool:
    return 2 * sum(not probe.occlusion for _, variants in rows if (probe := variants[""])) > len(rows)


def _as_stored(face: Face) -> Face:
    return portraits.unpack(portraits.pack(face))


def _usable_face(image: Image) -> Face | None:
    faces = find_faces(image)
    return faces[0] if faces and not find_flaw(faces[0]) else None


def _is_door_set(folder: Path) -> bool:
    return (folder / "enroll").is_dir() and (folder / "probe").is_dir()


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and not is_clutter(path.name))
