"""Generates as many people as a measurement needs, each a blend of two real ones.

They load the recognizer and the store as real people would. They say nothing about accuracy.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import cast

import cv2
import numpy as np
from sqlalchemy import Connection

from accessctl.errors import UserError
from accessctl.recognition.model import Model
from accessctl.site import portraits
from accessctl.site.enrollment import folders
from accessctl.site.models.models import load_model
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.store import faces, people
from accessctl.vision.align import fit_similarity, move, warp
from accessctl.vision.face import PORTRAIT_SIDE, Face
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Image
from accessctl.vision.photos import read_photo
from accessctl.vision.selection import subject_of

MAX_BLENDED = 1000

_ORIGINALS = 100
_PEOPLE_A_WRITE = 500
_MAX_PARENTS = 50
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
            found = faces_of(sources) if wanted and len(sources) >= _PHOTOS_A_PARENT else []
            if len(found) == _PHOTOS_A_PARENT:
                self._parents.append(found)
            else:
                self.spare_people.append((name, sources))
        self._couples = list(itertools.combinations(self._parents, 2))
        random.Random(0).shuffle(self._couples)

    @property
    def real_faces(self) -> list[Face]:
        return [face for parent in self._parents for face in parent]

    def faces(self, person: int) -> list[Face]:
        one, other = self._couple(person)
        return [_blend(one[first], other[second]) for first, second in _ENROLLED_PAIRS]

    def probe(self, person: int) -> Face:
        one, other = self._couple(person)
        return _blend(one[-1], other[-1])

    def fill(self, site: Site, count: int) -> None:
        """Store the first ``count`` people with templates of the site's model, unless an earlier run did.

        Making templates for thousands would take a quarter of an hour. So a larger site than
        ``MAX_BLENDED`` repeats the faces of a few people, with each copy's vectors shuffled its own way.
        """
        model = load_model(site)
        with site.db.read() as connection:
            last = [person.id for person in people.search(connection, member_id=f"G{count - 1}")]
            if any(
                template for _, _, template in faces.templates_of(connection, last, model.template_version)
            ):
                return
        originals = count if count <= MAX_BLENDED else _ORIGINALS

        @cache
        def original(person: int) -> tuple[list[bytes], list[bytes]]:
            stored = [portraits.pack(face) for face in self.faces(person)]
            return stored, [model.template(portraits.unpack(portrait)) for portrait in stored]

        for start in range(0, count, _PEOPLE_A_WRITE):
            with site.db.write() as connection:
                for person in range(start, min(start + _PEOPLE_A_WRITE, count)):
                    person_id = _person_id(connection, person)
                    held = faces.templates_of(connection, [person_id], model.template_version)
                    stored, templates = original(person % originals)
                    if person >= originals:
                        templates = _shuffled(model, templates, seed=person)
                    _store(connection, person_id, [face for _, face, _ in held], stored, templates, model)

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


def _person_id(connection: Connection, person: int) -> str:
    member_id = f"G{person}"
    if found := people.search(connection, member_id=member_id):
        return found[0].id
    return people.add(connection, f"Generated {person}", member_id)


def _store(
    connection: Connection,
    person_id: str,
    face_ids: Sequence[str],
    stored: Sequence[bytes],
    templates: Sequence[bytes],
    model: Model,
) -> None:
    """``face_ids`` are those of the faces that the person already has, if any."""
    if face_ids:
        faces.save_templates(connection, model.template_version, dict(zip(face_ids, templates, strict=True)))
        return
    for number, (portrait, template) in enumerate(zip(stored, templates, strict=True)):
        faces.add(connection, person_id, str(number), portrait, model.template_version, template)
    faces.note_change(connection, person_id)


def _shuffled(model: Model, templates: Sequence[bytes], seed: int) -> list[bytes]:
    """They are as like each other as before, and like nobody else's."""
    records, chance = np.frombuffer(b"".join(templates), model.layout).copy(), np.random.default_rng(seed)
    for vectors in (records["blocks"], records["embedding"]):
        vectors[:] = vectors[..., chance.permutation(vectors.shape[-1])]
    return [record.tobytes() for record in records]


def _blend(one: Face, other: Face) -> Face:
    frames = [one.surround.onto(PORTRAIT_SIDE)]
    frames.append(fit_similarity(other.landmarks, move(one.landmarks, frames[0])))
    images = [
        warp(face.image, to, PORTRAIT_SIDE, PORTRAIT_SIDE)
        for face, to in zip((one, other), frames, strict=True)
    ]
    landmarks = (move(one.landmarks, frames[0]) + move(other.landmarks, frames[1])) / 2
    return Face(cast(Image, cv2.addWeighted(images[0], 0.5, images[1], 0.5, 0)), landmarks)
