"""Loads anybody's own photos: a folder of people, or a gallery and its probes."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from accessctl.bench.papers.database import (
    CROP_SIZE,
    GALLERY,
    PICTURE_ENDING,
    Database,
    crop_largest_face,
    list_files,
    read_faces,
    some_of,
)
from accessctl.bench.papers.layout import Layout, PersonFolder, Photo, photos_below, read_layout, read_splits
from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.site.sources import is_clutter
from accessctl.vision.frame import Image

MAX_CROP_SIDE = 200
"""Pixels. Unless the caller says otherwise, a picture no larger than this is taken to be a crop already."""

_PICTURE = re.compile(PICTURE_ENDING, re.IGNORECASE)


def load_people(
    folder: Path,
    progress: Progress = unwatched,
    person_folder: PersonFolder | None = None,
    align: bool | None = None,
) -> Database:
    """A folder in any of the layouts that `read_layout` knows."""
    files = list_files(folder)
    return _load(read_layout(_photos(folder, files), person_folder), files, align, progress)


def load_gallery_and_probes(
    gallery: Path,
    probes: Sequence[Path],
    progress: Progress = unwatched,
    person_folder: PersonFolder | None = None,
    align: bool | None = None,
) -> Database:
    """Splits that the user has named, wherever they are and whatever they are called."""
    files = {folder: list_files(folder) for folder in (gallery, *probes)}
    for folder in probes:
        if folder.resolve().is_relative_to(gallery.resolve()) or gallery.resolve().is_relative_to(
            folder.resolve()
        ):
            raise UserError(f"The gallery {gallery} and the probes {folder} overlap. Keep them apart.")
    names = [folder.resolve().name for folder in probes]
    if len(set(names)) < len(names):
        names = list(map(str, probes))
    sets = {name: _photos(folder, files[folder]) for name, folder in zip(names, probes, strict=True)}
    layout = read_splits(_photos(gallery, files[gallery]), sets, person_folder)
    return _load(layout, [path for own in files.values() for path in own], align, progress)


def _photos(folder: Path, files: Sequence[Path]) -> list[Photo]:
    pictures = [path for path in files if _PICTURE.fullmatch(path.suffix)]
    if not pictures or not folder.is_dir():
        raise UserError(f"{folder} is not a folder with photos in it. Give one folder for each person.")
    return photos_below(folder, pictures)


def _load(layout: Layout, files: Sequence[Path], align: bool | None, progress: Progress) -> Database:
    aligned: list[bool] = []

    def crop(picture: Image) -> Image:
        wanted = max(picture.shape[:2]) > MAX_CROP_SIDE if align is None else align
        face = crop_largest_face(picture) if wanted else picture
        aligned.append(wanted)
        return face

    database = read_faces(layout.entries, crop, CROP_SIZE, progress).without_duplicates()
    database = replace(database, probe_sets=layout.probe_sets)
    if len(np.unique(database.labels[database.groups == GALLERY])) < 2:
        problem = "The gallery holds" if layout.probe_sets else "There are photos of"
        raise UserError(" ".join([f"{problem} only one person, or nobody. Two are needed.", *database.notes]))
    notes = [*database.notes, *_unused(layout, files)]
    if any(aligned) and not all(aligned):
        notes.append(
            f"{sum(aligned):,} photos were aligned on their face, but {aligned.count(False):,} of at most "
            f"{MAX_CROP_SIDE} pixels were taken as they are. To treat all alike, pass --align or --no-align."
        )
    return replace(database, notes=tuple(notes))


def _unused(layout: Layout, files: Sequence[Path]) -> list[str]:
    used = {entry.path for entry in layout.entries}
    unused = [path for path in files if path not in used and not is_clutter(path.name)]
    if not unused:
        return []
    root = os.path.commonpath(files)
    names = some_of(str(path.relative_to(root)) for path in unused)
    return [f"Passed over what is not a photo in the folder of a person to enroll or test: {names}."]
