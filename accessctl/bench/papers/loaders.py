"""The papers' databases as their makers ship them, and anybody's folder of people."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from accessctl.bench.papers.database import (
    CROP_SIZE,
    PICTURE_ENDING,
    Database,
    Entry,
    already_cropped,
    crop_largest_face,
    list_files,
    read_faces,
)
from accessctl.bench.papers.folders import load_people
from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched

_YALE_B_SUBSET_DEGREES = (13, 30, 55, 77)
_TOLERATED_LOSS = 0.01  # Copies in circulation differ by a few damaged files.

Found = Sequence[tuple[Path, re.Match[str]]]


@dataclass(frozen=True)
class Source:
    title: str
    credit: str
    layout: str
    pattern: str
    """Matches the end of the path of each of its files, and of no stray one."""
    read: Callable[[Path, Found, Progress], Database]
    people: int | None = None
    faces: int | None = None

    @property
    def absence(self) -> str:
        """Why a search of a folder passes over this database."""
        if self.faces is None:
            return "name the folder of people with `bench run NAME --data DIR`."
        return f"{self.title} was not found. Expected {self.layout}."

    def find(self, files: Sequence[Path]) -> Found:
        ending = re.compile(f"/{self.pattern}$", re.IGNORECASE)
        return [(path, match) for path in files if (match := ending.search(path.as_posix()))]

    def load(self, folder: Path, progress: Progress = unwatched) -> Database:
        found = self.find(list_files(folder))
        if not found:
            raise UserError(f"{folder} does not hold {self.title}. Expected {self.layout}.")
        try:
            database = self.read(folder, found, progress)
        except UserError as error:
            if self.faces is None:  # The messages about a folder of people already say what to do.
                raise
            raise UserError(f"{error} Expected {self.layout}.") from None
        if database.people < 2:
            raise UserError(f"{folder} holds only one person. Expected {self.layout}.")
        if self.faces is None or (
            database.people == self.people and len(database.faces) >= self.faces * (1 - _TOLERATED_LOSS)
        ):
            return database
        note = (
            f"This copy of {self.title} has {len(database.faces)} faces of {database.people} people, "
            f"so published figures are not shown. Expected {self.layout}."
        )
        return replace(database, notes=(*database.notes, note), complete=False)


def _each_once(found: Found, key: Callable[[re.Match[str]], tuple[str | int, ...]]) -> Found:
    """One file for each picture, in the order of `key`, where a copy holds it in several formats."""
    chosen = {key(match): (path, match) for path, match in reversed(found)}
    return [chosen[picture] for picture in sorted(chosen)]


def yale_b_subset(azimuth: float, elevation: float) -> int:
    """1 to 5, by the angle between the light and the camera's axis."""
    angle = math.degrees(math.acos(math.cos(math.radians(azimuth)) * math.cos(math.radians(elevation))))
    return 1 + sum(angle > limit for limit in _YALE_B_SUBSET_DEGREES)


def _read_yale_b(folder: Path, found: Found, progress: Progress) -> Database:
    found = _each_once(found, lambda match: match.groups())
    entries = [
        Entry(path, f"yaleB{match[1]}", yale_b_subset(int(match[2]), int(match[3]))) for path, match in found
    ]
    return read_faces(entries, already_cropped, (84, 96), progress)


def _read_ar(folder: Path, found: Found, progress: Progress) -> Database:
    found = _each_once(found, lambda match: (match[1].lower(), int(match[2]), int(match[3])))
    entries = [Entry(path, f"{match[1].lower()}-{int(match[2]):03}", int(match[3])) for path, match in found]
    return read_faces(entries, already_cropped, (120, 165), progress)


def _read_orl(folder: Path, found: Found, progress: Progress) -> Database:
    found = _each_once(found, lambda match: (int(match[1]), int(match[2])))
    entries = [Entry(path, f"s{int(match[1]):02}", int(match[2])) for path, match in found]
    return read_faces(entries, already_cropped, (92, 112), progress)


def _read_yale(folder: Path, found: Found, progress: Progress) -> Database:
    entries = [Entry(path, f"subject{match[1]}") for path, match in found]
    return read_faces(entries, crop_largest_face, CROP_SIZE, progress).without_duplicates()


def _read_pie(folder: Path, found: Found, progress: Progress) -> Database:
    from scipy.io import loadmat, matlab

    path = found[0][0]
    try:
        contents = loadmat(path, variable_names=["fea", "gnd"])
        rows, people = contents["fea"], contents["gnd"].ravel()
        side = math.isqrt(rows.shape[1])
        faces = rows.reshape(len(people), side, side).swapaxes(1, 2)
    except (matlab.MatReadError, OSError, ValueError, KeyError, IndexError, NotImplementedError):
        raise UserError(f"{path} is damaged, or lacks square faces in fea and their labels in gnd.") from None
    faces = (faces * (255 if faces.max() <= 1 else 1)).round().astype(np.uint8)
    names, labels = np.unique(people, return_inverse=True)
    files = [f"{path}, row {row}" for row in range(1, len(faces) + 1)]
    return Database(faces, labels, np.zeros(len(faces), np.intp), list(map(str, names)), files)


YALE_B = Source(
    "Extended Yale B",
    "Georghiades, Belhumeur and Kriegman 2001; Lee, Ho and Kriegman 2005",
    "the 2,414 cropped faces of 38 people, named like yaleB01/yaleB01_P00A+000E+00.pgm",
    rf"yaleB(\d\d)_P00A([+-]\d{{3}})E([+-]\d\d){PICTURE_ENDING}",
    _read_yale_b,
    people=38,
    faces=2414,
)
AR = Source(
    "AR",
    "Martinez and Benavente 1998",
    "the 26 cropped faces (120x165) of each of 100 people, named m-001-01.bmp to w-050-26.bmp, or .pgm",
    rf"([mw])-(\d{{1,3}})-(\d\d?){PICTURE_ENDING}",
    _read_ar,
    people=100,
    faces=2600,
)
ORL = Source(
    "ORL",
    "AT&T Laboratories Cambridge",
    "10 faces of each of 40 people, named s1/1.pgm to s40/10.pgm",
    r"s(\d\d?)/(\d\d?)\.pgm",  # Other sets have folders of the same names.
    _read_orl,
    people=40,
    faces=400,
)
YALE = Source(
    "Yale",
    "Belhumeur, Hespanha and Kriegman 1997",
    "11 photos of each of 15 people, named like subject01.happy",
    r"subject(\d\d)\.[a-z.]+",
    _read_yale,
    people=15,
    faces=156,  # Nine of the 165 are duplicates.
)
PIE = Source(
    "CMU PIE",
    "Sim, Baker and Bsat 2003; crops by Cai and He",
    "PIE_pose27.mat, with 42 faces of each of 68 people",
    r"[^/]*pose27[^/]*\.mat",
    _read_pie,
    people=68,
    faces=2856,
)
PEOPLE = Source(
    "a folder of people",
    "supplied by the user",
    "one folder of photos for each of at least two people",
    rf"[^/]+{PICTURE_ENDING}",
    lambda folder, found, progress: load_people(folder, progress),
)
