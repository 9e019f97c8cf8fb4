"""A set of cropped faces in memory, and the reading that all loaders share."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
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
from accessctl.vision.face import LEFT_EYE_OUTER, RIGHT_EYE_OUTER, Face
from accessctl.vision.frame import Image
from accessctl.vision.photos import read_photo

MAX_FILES = 500_000
PICTURE_ENDING = r"\.(?:pgm|bmp|png|jpe?g|jfif|gif|tiff?|ppm|webp|hei[cf])"
CROP_SIZE = (96, 120)

GALLERY, OTHER_STRANGERS = 0, -1
"""Groups in a folder of people. Strangers who have a folder of their own join every set of probes."""

_LIPS = 13
_CROP_POINTS = {LEFT_EYE_OUTER: (18, 42), RIGHT_EYE_OUTER: (78, 42), _LIPS: (48, 88)}
_MAX_NAMED = 5


@dataclass(frozen=True)
class Database:
    faces: Faces
    labels: Labels
    groups: NDArray[np.intp]
    """What protocols choose by: the lighting subset in Yale B, the picture's number in AR, or the split."""
    names: Sequence[str] = ()
    """Each person's name, by label."""
    files: Sequence[str] = ()
    """Where each face came from."""
    notes: tuple[str, ...] = ()
    """What the user should know about this copy, such as files left out."""
    complete: bool = True
    """Whether results on it may be set beside published ones."""
    probe_sets: tuple[str, ...] = ()
    """The names of groups 1, 2 and so on, if the user's folders are split into a gallery and probes."""

    @property
    def people(self) -> int:
        return int(self.labels.max()) + 1

    def describe(self) -> str:
        """How many photos and people there are, in all and in each split."""
        sentences = [f"Loaded {self._count(np.ones(len(self.labels), bool))}."]
        if self.probe_sets:
            gallery = self.groups == GALLERY
            members = np.isin(self.labels, self.labels[gallery])
            sentences.append(f"The gallery has {self._count(gallery)}.")
            for group, name in enumerate(self.probe_sets, 1):
                sentences.append(
                    f"{name} has {self._count(members & (self.groups == group))} of the gallery."
                )
            if not members.all():
                strangers = some_of(self.names[label] for label in np.unique(self.labels[~members]))
                sentences.append(f"The probes also have {self._count(~members)} not in it: {strangers}.")
        return " ".join(sentences)

    def without_duplicates(self) -> "Database":
        """Keeps the first of equal pictures, since any method can name a probe that is in its gallery."""
        firsts = {face.tobytes(): index for index, face in reversed(list(enumerate(self.faces)))}
        kept = sorted(firsts.values())
        repeats = [self.files[index] for index in np.setdiff1d(range(len(self.faces)), kept)]
        if not repeats:
            return self
        people, labels = np.unique(self.labels[kept], return_inverse=True)
        return replace(
            self,
            faces=self.faces[kept],
            labels=labels,
            groups=self.groups[kept],
            names=[self.names[person] for person in people],
            files=[self.files[index] for index in kept],
            notes=(*self.notes, f"Left out pictures that repeat others: {some_of(repeats, 2)}."),
        )

    def _count(self, chosen: NDArray[np.bool_]) -> str:
        photos, people = int(chosen.sum()), len(np.unique(self.labels[chosen]))
        return f"{photos:,} photo{'s' * (photos != 1)} of {people:,} {'person' if people == 1 else 'people'}"


class Entry(NamedTuple):
    path: Path
    person: str
    group: int = 0


Cropper = Callable[[Image], Image]


def list_files(folder: Path) -> list[Path]:
    """Everything below a folder, in a fixed order, without hidden files and archivers' leftovers."""
    if folder.is_file():
        return [folder.absolute()]
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    files: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder.absolute(), followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX", "@eaDir")))
        files += (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        if len(files) > MAX_FILES:
            raise UserError(f"{folder} holds more than {MAX_FILES:,} files. Name a folder nearer the faces.")
    return files


def some_of(names: Iterable[str], most: int = _MAX_NAMED) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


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
    if len(problems) > _MAX_NAMED:
        problems[_MAX_NAMED:] = [f"Left out {len(problems) - _MAX_NAMED} more files."]
    if not faces:
        raise UserError(" ".join(["None of the pictures can be used.", *problems]))
    names, labels = np.unique([entry.person for entry in read], return_inverse=True)
    groups, files = np.array([entry.group for entry in read]), [str(entry.path) for entry in read]
    return Database(np.array(faces), labels, groups, names.tolist(), files, tuple(problems))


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
    from accessctl.vision.finder import find_faces

    faces = find_faces(picture)
    if not faces:
        raise UserError("no face was found in it")
    return crop_face(faces[0])


def crop_face(face: Face, zoom: float = 1) -> Image:
    """From the forehead to the chin, with the eyes level. A `zoom` below 1 shows more of the head."""
    centre = np.array(CROP_SIZE) / 2
    places = (centre + zoom * (np.array(list(_CROP_POINTS.values())) - centre)).astype(np.float32)
    return warp(face.image, fit_similarity(face.landmarks[list(_CROP_POINTS), :2], places), *CROP_SIZE)
