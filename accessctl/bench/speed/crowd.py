"""Generates as many people as a measurement needs, each a blend of two real ones.

They load the recognizer and the store as real people would. They say nothing about accuracy.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

import cv2

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UserError
from accessctl.site import portraits
from accessctl.site.enrollment import enrollment, folders
from accessctl.site.enrollment.samples import Examined, sample_of
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.site import Site
from accessctl.site.sources import Source, in_parallel
from accessctl.store import people
from accessctl.vision.align import fit_similarity, move, warp
from accessctl.vision.face import PORTRAIT_SIDE, Face
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Image
from accessctl.vision.photos import read_photo
from accessctl.vision.selection import subject_of

FACES_EACH = 5

_MAX_PARENTS = 300
_PHOTOS_A_PARENT = 4
"""Three for enrolled faces, and one that only probes are made from."""
_ENROLLED_PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (1, 2))


class Crowd:
    def __init__(self, folder: Path) -> None:
        self._parents: list[list[Face]] = []
        self.spare_people: list[tuple[str, list[Source]]] = []
        """The real people who went into no blend."""
        everybody = folders.people_in(folder)
        for name, sources in everybody:
            wanted = len(self._parents) < min(_MAX_PARENTS, len(everybody) // 2)
            faces = faces_of(sources) if wanted and len(sources) >= _PHOTOS_A_PARENT else []
            if len(faces) == _PHOTOS_A_PARENT:
                self._parents.append(faces)
            else:
                self.spare_people.append((name, sources))
        self._couples = list(itertools.combinations(self._parents, 2))
        random.Random(0).shuffle(self._couples)

    def faces(self, person: int) -> list[Face]:
        one, other = self._couple(person)
        return [_blend(one[first], other[second]) for first, second in _ENROLLED_PAIRS]

    def probe(self, person: int) -> Face:
        one, other = self._couple(person)
        return _blend(one[-1], other[-1])

    def fill(self, site: Site, count: int) -> None:
        """Enroll the first ``count``, going on from however many an earlier run left there."""
        with site.db.read() as connection:
            missing = range(people.count(connection, "generated"), count)
        if not missing:
            return
        gallery = LiveGallery(site)

        def examine(person: int) -> Examined:
            samples = [sample_of(gallery, portraits.pack(face)) for face in self.faces(person)]
            return Examined(f"Generated {person}", samples)

        for examined in in_parallel(examine, missing):
            enrollment.enroll_new(
                gallery,
                COMMAND_LINE,
                examined.file,
                [examined],
                assurances=Assurances(look_alike=True, same_person=True),
            )

    def _couple(self, person: int) -> tuple[list[Face], list[Face]]:
        if person >= len(self._couples):
            raise UserError(
                f"{len(self._parents)} people with {_PHOTOS_A_PARENT} good photos blend into only "
                f"{len(self._couples)}. Give a folder with more people, or a smaller --people."
            )
        return self._couples[person]


def faces_of(sources: Sequence[Source]) -> list[Face]:
    def usable() -> Iterator[Face]:
        for source in sources:
            try:
                with source.open() as file:
                    yield subject_of(find_faces(read_photo(file))).portrait()
            except UserError:
                continue

    return list(itertools.islice(usable(), _PHOTOS_A_PARENT))


def _blend(one: Face, other: Face) -> Face:
    frames = [one.surround.onto(PORTRAIT_SIDE)]
    frames.append(fit_similarity(other.landmarks, move(one.landmarks, frames[0])))
    images = [
        warp(face.image, to, PORTRAIT_SIDE, PORTRAIT_SIDE)
        for face, to in zip((one, other), frames, strict=True)
    ]
    landmarks = (move(one.landmarks, frames[0]) + move(other.landmarks, frames[1])) / 2
    return Face(cast(Image, cv2.addWeighted(images[0], 0.5, images[1], 0.5, 0)), landmarks)
