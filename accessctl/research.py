"""The library for researchers: methods by name, and faces from folders. See docs/methods.md."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from accessctl.bench.papers.database import GALLERY, Database, crop_largest_face, read_picture
from accessctl.bench.papers.folders import load_gallery_and_probes, load_people
from accessctl.bench.papers.layout import PersonFolder
from accessctl.errors import UserError
from accessctl.recognition.contract import Faces, Method
from accessctl.recognition.inputs import InputError, as_faces, check_choice
from accessctl.recognition.methods.catalog import METHODS, make_method

__all__ = [
    "METHODS",
    "InputError",
    "LabelledFaces",
    "Method",
    "align_face",
    "load_folder",
    "load_splits",
    "make_method",
]

PathName = str | os.PathLike[str]

_ARGUMENTS = {
    "--gallery DIR and --probes DIR": "load_splits(gallery, probes)",
    "--probes DIR": "load_splits(gallery, probes)",
    "--person-folder outer": 'person_folder="outer"',
    "--person-folder inner": 'person_folder="inner"',
    "--align": "align=True",
    "--no-align": "align=False",
}


@dataclass(frozen=True)
class LabelledFaces:
    faces: Faces
    """``(n, 120, 96)`` grey levels from 0 to 255."""
    labels: NDArray[np.str_]
    """The name of each face's person."""
    files: NDArray[np.str_]
    """The file that each face came from."""


def load_folder(
    folder: PathName, *, align: bool | None = None, person_folder: PersonFolder | None = None
) -> LabelledFaces:
    """The faces in a folder that has one subfolder for each person. A warning names whatever is left out.

    By default, photos of more than 200 pixels are aligned on their largest face, and smaller ones are taken
    to be crops. `align` decides it for all. `person_folder` settles whose a photo is in nested folders.
    """
    database = _load(folder, None, align, person_folder)
    if database.probe_sets:
        raise InputError(f"{folder} holds a gallery and probes. Load it with load_splits().")
    _warn(database)
    return _chosen(database, database.groups == GALLERY)


def load_splits(
    folder: PathName,
    probes: PathName | None = None,
    *,
    align: bool | None = None,
    person_folder: PersonFolder | None = None,
) -> tuple[LabelledFaces, LabelledFaces]:
    """The gallery and all the probes, from one folder that holds both or from a folder for each.

    A person has the same label in both, and a probe that repeats a picture of the gallery is left out.
    """
    database = _load(folder, probes, align, person_folder)
    if not database.probe_sets:
        raise InputError(f"{folder} is not split into a gallery and probes. Load it with load_folder().")
    _warn(database)
    return _chosen(database, database.groups == GALLERY), _chosen(database, database.groups != GALLERY)


def align_face(photo: PathName | Pillow.Image | NDArray[Any]) -> Faces:
    """The largest face in a photo, as `load_folder` crops it: grey, 96x120, and with the eyes level."""
    try:
        if isinstance(photo, str | os.PathLike):
            picture = read_picture(Path(photo).expanduser())
        else:
            picture = np.dstack([as_faces([photo])[0].round().astype(np.uint8)] * 3)
        return cv2.cvtColor(crop_largest_face(picture), cv2.COLOR_BGR2GRAY)
    except UserError as error:
        name = photo if isinstance(photo, str | os.PathLike) else "the photo"
        raise InputError(f"Cannot align {name}: {str(error).rstrip('.')}.") from None


def _load(
    folder: PathName, probes: PathName | None, align: bool | None, person_folder: PersonFolder | None
) -> Database:
    check_choice("person_folder", person_folder or "outer", get_args(PersonFolder))
    root = Path(folder).expanduser()
    try:
        if probes is None:
            return load_people(root, person_folder=person_folder, align=align)
        return load_gallery_and_probes(
            root, [Path(probes).expanduser()], person_folder=person_folder, align=align
        )
    except UserError as error:
        raise InputError(_in_python(str(error))) from None


def _in_python(message: str) -> str:
    """The loaders' messages name the command's options."""
    for option, argument in _ARGUMENTS.items():
        message = message.replace(option, argument)
    return message


def _warn(database: Database) -> None:
    for note in database.notes:
        warnings.warn(_in_python(note), stacklevel=3)


def _chosen(database: Database, mask: NDArray[np.bool_]) -> LabelledFaces:
    labels, files = np.array(database.names)[database.labels], np.array(database.files)
    return LabelledFaces(database.faces[mask], labels[mask], files[mask])
