"""Finds the faces in a picture, from a tight portrait to small faces in a large frame."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from accessctl.vision.align import Square
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.networks import Networks

MAX_FACES = 8
SMALLEST_FACE = 40
"""Pixels from cheek to cheek. Nothing smaller is searched for."""

_REACH = 16
"""The detector is reliable for faces down to this fraction of its window."""

_NEAR_REACH = 6
"""Beside a face of this fraction of the picture, the near detector misses no other of a similar size."""

_SURE = 5.0


@cache
def networks() -> Networks:
    return Networks()


def find_faces(image: Image) -> list[Face]:
    """The faces in a still picture, largest first. Faces far smaller than the largest may be left out."""
    height, width = image.shape[:2]
    whole = whole_window(width, height)
    faces = search(image, [whole], near=True)
    if surest(faces) < _SURE or all(face.size < whole.side / _NEAR_REACH for face in faces):
        # The far detector takes parts of a face that fills its window for faces, so it may need a wide one.
        wide = replace(whole, side=2 * whole.side)
        for window in (wide, whole) if wide.side <= SMALLEST_FACE * _REACH else (whole, wide):
            found = search(image, [window])
            if surest(found) >= _SURE:
                faces = found
                break
            faces = max(faces, found, key=surest)
    if all(face.size < 2 * whole.side / _REACH for face in faces):
        faces += search(image, tiles(width, height, SMALLEST_FACE), known=faces)
    return sorted(faces, key=lambda face: -face.size)


def search(
    image: Image, windows: Iterable[Square], known: Sequence[Face] = (), near: bool = False
) -> list[Face]:
    """The faces in these parts of a picture, other than those already known."""
    faces = list(known)
    for window in windows:
        for place in networks().detect(image, window, near)[:MAX_FACES]:
            if len(faces) >= MAX_FACES or any(face.holds(place.x, place.y) for face in faces):
                continue
            found = settle(image, place)
            if found and not any(overlap(found, face) for face in faces):
                faces.append(found)
    return faces[len(known) :]


def settle(image: Image, place: Square) -> Face | None:
    """A second pass is framed by the first, as a tracked face is. On a mask it may shrink and do worse."""
    rough = networks().mesh(image, place)
    if not rough or rough.presence < _SURE:
        closer = networks().mesh(image, replace(place, side=0.85 * place.side))
        rough = max(filter(None, (rough, closer)), key=lambda face: face.presence, default=None)
    elif _frames_alike(place, rough.surround):
        return rough
    fine = rough and networks().mesh(image, rough.surround)
    return fine if rough and fine and fine.presence >= min(rough.presence, _SURE) else rough


def _frames_alike(one: Square, other: Square) -> bool:
    moved = math.dist((one.x, one.y), (other.x, other.y)) / other.side
    return moved < 0.05 and abs(one.side / other.side - 1) < 0.1 and abs(one.angle - other.angle) < 0.1


def surest(faces: Iterable[Face]) -> float:
    """The highest presence among these faces."""
    return max((face.presence for face in faces), default=-math.inf)


def overlap(one: Face, other: Face) -> bool:
    """Whether either face has the other's centre in it."""
    return one.holds(other.surround.x, other.surround.y) or other.holds(one.surround.x, one.surround.y)


def whole_window(width: int, height: int) -> Square:
    return Square(width / 2, height / 2, max(width, height))


def tiles(width: int, height: int, smallest_face: float) -> list[Square]:
    """Overlapping windows for the faces that are too small to be seen in the whole picture."""
    longest = max(width, height)
    side = max(smallest_face * _REACH, longest / 4)
    if side >= longest:
        return []
    shared = 1.5 * longest / _REACH

    def centres(length: int) -> list[float]:
        count = math.ceil((length - shared) / (side - shared))
        return np.linspace(side / 2, length - side / 2, count).tolist() if count > 1 else [length / 2]

    return [Square(x, y, side) for y in centres(height) for x in centres(width)]
