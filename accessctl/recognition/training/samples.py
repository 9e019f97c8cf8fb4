"""Turns each training photo into several samples: as it is, through other cameras, and in disguise."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from accessctl.recognition.match import Occlusion
from accessctl.recognition.training.cameras import reshoot
from accessctl.vision.align import Points, Square
from accessctl.vision.disguises import draw_glasses, draw_mask, draw_scarf, draw_sunglasses
from accessctl.vision.face import PORTRAIT_SIDE, Face
from accessctl.vision.finder import find_faces, networks, settle
from accessctl.vision.frame import Image

COPIES = (
    Occlusion.NONE,
    Occlusion.LOWER,
    Occlusion.EYES,
    Occlusion.NONE,
    Occlusion.LOWER,
    Occlusion.NONE,
    Occlusion.EYES,
)


@dataclass(frozen=True, slots=True)
class Sample:
    photo: Path
    """In a folder named after the person."""
    occlusion: Occlusion
    grey: Image
    landmarks: Points
    """As the mesh finds them in this picture."""
    true_landmarks: Points
    """As it found them before anything was drawn."""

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
    copies = (_altered(photo, face, copy) for copy in range(len(COPIES)))
    return [_original(photo, face), *filter(None, copies)]


def _original(photo: Path, face: Face) -> Sample:
    return Sample(photo, Occlusion.NONE, _grey(face.image), face.landmarks, face.landmarks)


def _altered(photo: Path, face: Face, copy: int) -> Sample | None:
    """Seeded by the photo's name, so that the order of photos does not matter. None if the mesh fails."""
    rng = np.random.default_rng([zlib.crc32(f"{photo.parent.name}/{photo.name}".encode()), copy])
    occlusion, image = COPIES[copy], face.image
    if occlusion is Occlusion.EYES:
        image = draw_sunglasses(face, rng)
    elif rng.random() < 0.25:
        image = draw_glasses(face, rng)
    if occlusion is Occlusion.LOWER:
        image = (draw_mask if rng.random() < 0.55 else draw_scarf)(Face(image, face.landmarks), rng)
    if occlusion is Occlusion.NONE or rng.random() < 0.5:
        image = reshoot(Face(image, face.landmarks), rng)
    around, (x, y, growth, turn) = face.surround, rng.normal(0, 0.04, 4)
    side = around.side
    place = Square(around.x + x * side, around.y + y * side, side * (1 + growth), around.angle + turn)
    found = settle(image, place) if occlusion is Occlusion.LOWER else networks().mesh(image, place)
    return Sample(photo, occlusion, _grey(image), found.landmarks, face.landmarks) if found else None


def _grey(image: Image) -> Image:
    return cast(Image, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
