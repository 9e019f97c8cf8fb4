"""Turns each training photo into several samples: as it is, through other cameras, and in disguise."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from accessctl.recognition.match import Occlusion
from accessctl.training.cameras import reshoot
from accessctl.training.inventions import draw_invention
from accessctl.training.make_up import draw_false_features, draw_make_up, draw_whiskers
from accessctl.training.marks import draw_marks
from accessctl.training.outfits import ADAPTATION_OUTFITS
from accessctl.training.surroundings import draw_surroundings
from accessctl.training.traits import darken_skin, draw_beard, draw_eye_shadows
from accessctl.vision.align import Points, Square
from accessctl.vision.disguises import draw_glasses, draw_mask, draw_scarf, draw_sunglasses
from accessctl.vision.face import PORTRAIT_SIDE, Face
from accessctl.vision.finder import find_faces, networks, settle
from accessctl.vision.frame import Image
from accessctl.vision.photos import decode_jpeg, encode_jpeg

Drawing = Callable[[Face, Generator], Image]
Recipe = tuple[tuple[Drawing, float], ...]
"""What is drawn, in order, each with its chance."""


def _draw_mask_or_scarf(face: Face, rng: Generator) -> Image:
    return (draw_mask if rng.random() < 0.55 else draw_scarf)(face, rng)


def _draw_outfit(face: Face, rng: Generator) -> Image:
    return list(ADAPTATION_OUTFITS.values())[rng.integers(len(ADAPTATION_OUTFITS))](face, rng)


_RELIT: Recipe = ((draw_glasses, 0.25), (draw_surroundings, 0.3), (reshoot, 1))
_FRAMED: Recipe = ((draw_glasses, 0.25), (draw_surroundings, 1), (reshoot, 0.5))
_MARKED: Recipe = ((draw_glasses, 0.15), (draw_surroundings, 0.3), (draw_marks, 1), (reshoot, 0.4))
_TRAITS: Recipe = (
    (darken_skin, 0.45),
    (draw_beard, 0.55),
    (draw_eye_shadows, 0.4),
    (draw_glasses, 0.4),
    (reshoot, 0.5),
)
_BEFORE_DISGUISE: Recipe = ((darken_skin, 0.15), (draw_surroundings, 0.35))
_AFTER_DISGUISE: Recipe = ((draw_marks, 0.15), (reshoot, 0.5))
_LOWER: Recipe = (*_BEFORE_DISGUISE, (draw_glasses, 0.25), (_draw_mask_or_scarf, 1), *_AFTER_DISGUISE)
_EYES: Recipe = (*_BEFORE_DISGUISE, (draw_beard, 0.1), (draw_sunglasses, 1), *_AFTER_DISGUISE)
_INVENTED: Recipe = ((draw_invention, 0.4), (reshoot, 0.6), (draw_invention, 1), (draw_invention, 0.25))

_DRESSED: tuple[Recipe, ...] = (
    *[((_draw_outfit, 1), (reshoot, 0.5))] * 4,
    ((reshoot, 0.4), (draw_make_up, 1)),
    ((reshoot, 0.4), (draw_false_features, 1)),
)

_COPIES = (
    *((Occlusion.NONE, recipe) for recipe in (_RELIT, _RELIT, _FRAMED, _MARKED, _TRAITS)),
    *[(Occlusion.LOWER, _LOWER), (Occlusion.EYES, _EYES)] * 2,
    *[(Occlusion.NONE, ((draw_glasses, 0.15), *_INVENTED))] * 4,
    (Occlusion.LOWER, ((_draw_mask_or_scarf, 1), (draw_invention, 0.7), (reshoot, 0.6))),
    (Occlusion.EYES, ((draw_sunglasses, 1), (draw_invention, 0.7), (reshoot, 0.6))),
)

_TO_RESTORE = (
    *[(Occlusion.NONE, ((draw_glasses, 0.5), (draw_surroundings, 0.2), (reshoot, 1)))] * 3,
    *[(Occlusion.NONE, ((reshoot, 0.4), (_draw_outfit, 1), (reshoot, 0.4)))] * 4,
    *((Occlusion.NONE, recipe) for recipe in (_TRAITS, _MARKED, _INVENTED, _INVENTED)),
    *(
        (Occlusion.NONE, ((reshoot, 0.4), (draw, 1), (reshoot, 0.2)))
        for draw in (draw_make_up, draw_false_features, draw_whiskers)
    ),
    (Occlusion.LOWER, _LOWER),
    (Occlusion.EYES, _EYES),
    (Occlusion.LOWER, ((reshoot, 0.5), (_draw_mask_or_scarf, 1), (draw_invention, 0.35), (reshoot, 0.3))),
    (Occlusion.EYES, ((reshoot, 0.5), (draw_sunglasses, 1), (draw_invention, 0.35), (reshoot, 0.3))),
)


@dataclass(frozen=True, slots=True)
class Sample:
    """One face to train on, with what was drawn on it."""

    photo: Path
    """In a folder named after the person."""
    occlusion: Occlusion
    jpeg: bytes
    landmarks: Points
    """As the mesh finds them in this picture."""
    true_landmarks: Points
    """As it found them before anything was drawn."""
    is_marked: bool = False
    """Whether something other than a disguise may lie over the inner face."""

    @property
    def person(self) -> str:
        return self.photo.parent.name

    @property
    def image(self) -> Image:
        return decode_jpeg(self.jpeg)

    @property
    def is_original(self) -> bool:
        return self.landmarks is self.true_landmarks


def samples_of(photo: Path, image: Image) -> list[Sample]:
    """Of the face in the middle of the photo; none if there is no such face."""
    height, width = image.shape[:2]
    face = next((face for face in find_faces(image) if face.holds(width / 2, height / 2)), None)
    if face is None:
        return []
    if max(height, width) > PORTRAIT_SIDE:
        face = face.portrait()
    original = Sample(photo, Occlusion.NONE, encode_jpeg(face.image, 97), face.landmarks, face.landmarks)
    copies = (_altered(photo, face, copy, *made) for copy, made in enumerate(_COPIES))
    return [original, *filter(None, copies)]


def with_dressed_copies(samples: Sequence[Sample]) -> list[Sample]:
    """The samples of each person's first photo, and further copies of that in named outfits and make-up."""
    first: dict[str, Sample] = {}
    for sample in samples:
        if sample.is_original:
            first.setdefault(sample.person, sample)
    originals = {sample.photo: sample for sample in first.values()}
    dressed = (
        _altered(photo, Face(original.image, original.landmarks), copy, Occlusion.NONE, recipe)
        for photo, original in originals.items()
        for copy, recipe in enumerate(_DRESSED, len(_COPIES))
    )
    return [*(sample for sample in samples if sample.photo in originals), *filter(None, dressed)]


def copies_to_restore(original: Sample) -> list[Sample]:
    """Copies of an untouched sample, for a network's adaptation to learn from."""
    face, first = Face(original.image, original.landmarks), len(_COPIES) + len(_DRESSED)
    copies = (_altered(original.photo, face, copy, *made) for copy, made in enumerate(_TO_RESTORE, first))
    return list(filter(None, copies))


def originals_of(samples: Sequence[Sample]) -> list[int]:
    """For each sample, the index of the one that shows its photo untouched."""
    originals = {sample.photo: index for index, sample in enumerate(samples) if sample.is_original}
    return [originals[sample.photo] for sample in samples]


def _altered(photo: Path, face: Face, copy: int, occlusion: Occlusion, recipe: Recipe) -> Sample | None:
    """Seeded by the photo's name, so that the order of photos does not matter. None if the mesh fails."""
    rng = np.random.default_rng([zlib.crc32(f"{photo.parent.name}/{photo.name}".encode()), copy])
    image = face.image
    drawings = [draw for draw, chance in recipe if rng.random() < chance]
    for draw in drawings:
        image = draw(Face(image, face.landmarks), rng)
    around, (x, y, growth, turn) = face.surround, rng.normal(0, 0.04, 4)
    side = around.side
    place = Square(around.x + x * side, around.y + y * side, side * (1 + growth), around.angle + turn)
    found = settle(image, place) if occlusion is Occlusion.LOWER else networks().mesh(image, place)
    if not found:
        return None
    is_marked = draw_marks in drawings or draw_invention in drawings
    return Sample(photo, occlusion, encode_jpeg(image, 97), found.landmarks, face.landmarks, is_marked)
