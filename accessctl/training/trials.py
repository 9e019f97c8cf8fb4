"""Labelled faces to try a recognizer on, for benchmarks and for calibration."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from accessctl.progress import Progress, unwatched
from accessctl.recognition.match import Occlusion
from accessctl.recognition.model import Model
from accessctl.recognition.templates import Probe
from accessctl.site import portraits
from accessctl.site.sources import Source, in_parallel
from accessctl.training.outfits import Outfit
from accessctl.training.photo_sets import PhotoSet, face_in, usable_face
from accessctl.vision.disguises import draw_scarf, draw_sunglasses
from accessctl.vision.face import Face

Enrolled = Mapping[str, Sequence[Probe]]
"""By person."""

_Variants = dict[str, Probe | None]
"""One photo as it is, under the key "", and with each thing drawn on it."""

_PHOTOS_A_CONDITION, _MIN_OF_A_PERSON = 100, 5
_DISGUISES: Mapping[str, Outfit] = {", drawn scarf": draw_scarf, ", drawn sunglasses": draw_sunglasses}


@dataclass(frozen=True)
class Trials:
    """One condition at one camera. Whoever is left out of a gallery is a stranger to it."""

    condition: str
    enrolled: Enrolled
    probes: Sequence[tuple[str, Probe | None]]
    """Each with the person whom it shows. None where no usable face was found."""
    without_outfit: Enrolled | None = None
    """If everybody was dressed alike: the same people, enrolled as they were photographed."""

    def from_one_photo(self) -> "Trials":
        return replace(self, enrolled={person: faces[:1] for person, faces in self.enrolled.items()})

    def without_embedding(self) -> "Trials":
        """The same faces as the embedded model describes them."""

        def plain(probe: Probe) -> Probe:
            return replace(probe, embedding=np.empty(0, np.float32), degradation=0.0)

        def all_plain(enrolled: Enrolled) -> Enrolled:
            return {person: list(map(plain, faces)) for person, faces in enrolled.items()}

        probes = [(who, probe and plain(probe)) for who, probe in self.probes]
        undressed = self.without_outfit and all_plain(self.without_outfit)
        return Trials(self.condition, all_plain(self.enrolled), probes, undressed)


def describe_set(
    photos: PhotoSet, model: Model, outfits: Mapping[str, Outfit], progress: Progress = unwatched
) -> list[Trials]:
    """Describe the faces as `enroll` and `identify` would.

    With ``outfits``, each condition of bare faces gives several more. In two, the probes wear a scarf or
    sunglasses, each time different ones. In the rest, everybody has the very same outfit, at enrollment too.
    """
    shared = {f", all in one {name}": draw for name, draw in outfits.items()}
    jobs = [
        (condition, person, photo)
        for condition, people in [(None, photos.enroll), *photos.probes.items()]
        for person, own in people.items()
        for photo in own
    ]

    def describe(job: tuple[str | None, str, Source]) -> _Variants:
        condition, person, photo = job
        drawings = {variant: (draw, photos.name) for variant, draw in shared.items()}
        if outfits and condition is not None:
            drawings |= {
                name: (draw, f"{person}/{Path(photo.label).name}") for name, draw in _DISGUISES.items()
            }
        return _variants(face_in(photo), model, drawings, enrolling=condition is None)

    described: dict[str | None, list[tuple[str, _Variants]]] = {None: []}
    for done, (job, variants) in enumerate(zip(jobs, in_parallel(describe, jobs), strict=True), 1):
        described.setdefault(job[0], []).append((job[1], variants))
        progress(done, len(jobs))
    enrollments = described.pop(None)
    as_photographed = _enrolled(enrollments, "")
    return [
        Trials(
            f"{condition}{variant}",
            _enrolled(enrollments, variant) if variant in shared else as_photographed,
            [(who, own[variant]) for who, own in rows],
            as_photographed if variant in shared else None,
        )
        for condition, rows in described.items()
        for variant in (sorted(rows[0][1]) if _mostly_bare(rows) else [""])
    ]


def calibration_trials(
    sets: Sequence[PhotoSet], model: Model, outfits: Mapping[str, Outfit], progress: Progress = unwatched
) -> list[Trials]:
    """Every set in every outfit. Large sets are thinned, since more photos of one person add little."""
    trials = []
    for index, photos in enumerate(sets):

        def within_set(done: int, total: int, sets_done: int = index) -> None:
            progress(100 * (sets_done * total + done) // (total * len(sets)), 100)

        most = max(_MIN_OF_A_PERSON, _PHOTOS_A_CONDITION // max(len(photos.enroll), 1))
        described = describe_set(photos.thinned(most), model, outfits, within_set)
        trials += [replace(own, condition=f"{photos.name}: {own.condition}") for own in described]
    return trials


def _variants(
    face: Face | None, model: Model, drawings: Mapping[str, tuple[Outfit, str]], enrolling: bool
) -> _Variants:
    """Each drawing comes with the text that seeds it."""

    def probe_of(shown: Face | None) -> Probe | None:
        if shown is None:
            return None
        return model.describe(portraits.unpack(portraits.pack(shown)) if enrolling else shown)

    plain = probe_of(face)
    if face is None or plain is None or plain.occlusion is Occlusion.LOWER:
        return {"": plain} | dict.fromkeys(drawings)
    return {"": plain} | {
        variant: probe_of(usable_face(draw(face, np.random.default_rng(zlib.crc32(seed.encode())))))
        for variant, (draw, seed) in drawings.items()
    }


def _enrolled(rows: list[tuple[str, _Variants]], variant: str) -> Enrolled:
    enrolled: dict[str, list[Probe]] = {}
    for person, variants in rows:
        if probe := variants[variant]:
            enrolled.setdefault(person, []).append(probe)
    return enrolled


def _mostly_bare(rows: list[tuple[str, _Variants]]) -> bool:
    return 2 * sum(not probe.occlusion for _, variants in rows if (probe := variants[""])) > len(rows)
