"""A set of cropped faces in memory, and the reading that all loaders share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.errors import UserError
from accessctl.progress import Progress
from accessctl.recognition.contract import Faces, Labels
from accessctl.recognition.features.pixels import Size, resize
from accessctl.vision.align import fit_similarity, warp
from accessctl.vision.face import LEFT_EYE_OUTER, RIGHT_EYE_OUTER
from accessctl.vision.frame import Image
from accessctl.vision.photos import read_photo

CROP_SIZE = (96, 120)
_LIPS = 13
_CROP_POINTS = {LEFT_EYE_OUTER: (18, 42), RIGHT_EYE_OUTER: (78, 42), _LIPS: (48, 88)}
_NOTES_SHOWN = 5


@dataclass(frozen=True)
class Database:
    faces: Faces
    labels: Labels
    groups: NDArray[np.intp]
    """What protocols choose by: the lighting subset in Yale B, the picture's number in AR."""
    notes: tuple[str, ...] = ()
    """What the user should know about this copy, such as files left out."""
    complete: bool = True
    """Whether results on it may be set beside published ones."""

    @property
    def people(self) -> int:
        return int(self.labels.max()) + 1


class Entry(NamedTuple):
    path: Path
    person: str
    group: int = 0


Cropper = Callable[[Image], Image]


def read_faces(entries: Sequence[Entry], crop: Cropper, size: Size, progress: Progress) -> Database:
    """Goes on past files that cannot be used, and names them in the notes."""
    faces, read, problems = [], [], []
    for done, entry in enumerate(entries):
        progress(done, len(entries))
        try:
            grey = cv2.cvtColor(crop(read_picture(entry.path)), cv2.COLOR_BGR2GRAY)
        except UserError as error:
            problems.append(f"Left out {entry.path}: {error}.")
            continue
        faces.append(resize(grey[None], size)[0].round().astype(np.uint8))
        read.append(entry)
    if len(problems) > _NOTES_SHOWN:
        problems[_NOTES_SHOWN:] = [f"Left out {len(problems) - _NOTES_SHOWN} more files."]
    if not faces:
        raise UserError(" ".join(["None of the pictures can be used.", *problems]))
    labels = np.unique([entry.person for entry in read], return_inverse=True)[1]
    return Database(np.array(faces), labels, np.array([entry.group for entry in read]), tuple(problems))


def read_picture(path: Path) -> Image:
    try:
        with path.open("rb") as file:
            return read_photo(file)
    except OSError as error:
        raise UserError(error.strerror or str(error)) from None


def already_cropped(picture: Image) -> Image:
    height, width = picture.shape[:2]
    if width > height:
        raise UserError(f"it is {width}x{height}, where an upright crop of the face was expected")
    return picture


def crop_largest_face(picture: Image) -> Image:
    """From the forehead to the chin, with the eyes level, much as the papers' own crops are."""
    from accessctl.vision.finder import find_faces

    faces = find_faces(picture)
    if not faces:
        raise UserError("no face was found in it")
    points = faces[0].landmarks[list(_CROP_POINTS), :2]
    return warp(
        picture, fit_similarity(points, np.array(list(_CROP_POINTS.values()), np.float32)), *CROP_SIZE
    )
