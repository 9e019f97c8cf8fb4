"""A second opinion on one candidate, from a method that shares no features with the first.

Both methods learn from the members alone, so each needs several of them, and neither is trusted to name
anybody. They see the same clear part of the inner face as the first method did.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from accessctl.config.recognition import Fallback
from accessctl.recognition.blocks import BLOCKS, WIDEST
from accessctl.recognition.contract import Faces, Labels
from accessctl.recognition.features.binary_patterns import egvlbp
from accessctl.recognition.features.graphs import lcgs
from accessctl.recognition.features.pixels import Floats, flatten
from accessctl.recognition.features.texture import ROWS
from accessctl.recognition.look import THUMBNAIL_SIZE
from accessctl.recognition.match import Occlusion
from accessctl.recognition.member import Member
from accessctl.recognition.methods.elm import Elm
from accessctl.recognition.methods.fknn import Fknn
from accessctl.recognition.methods.neighbours import euclidean, squared_lengths
from accessctl.recognition.templates import Probe

MIN_PEOPLE, MAX_PEOPLE = 10, 200
"""Both stranger tests measure the face against the other members, and a few of them are too easy to beat."""
MIN_FACES, MAX_FACES = 3, 5

_INNER_COLUMNS = slice(3, -3)
_LCGS_BITS, _LCGS_CELL = 12, 3
_MIN_OUTPUT, _MIN_OUTPUT_LEAD = 0.5, 0.3
_MAX_DISTANCE_SHARE = 0.95


class _Examiner(Protocol):
    name: str

    def __init__(self, faces: Faces, labels: Labels) -> None: ...

    def confirms(self, face: Faces, label: int) -> bool: ...


class _LcgsElm:
    """Its stranger test: the candidate's output is near 1, and no other comes close."""

    name = "LCGS+ELM"

    def __init__(self, faces: Faces, labels: Labels) -> None:
        self._elm = Elm(_lcgs_bits, units=1000, variance=0.98).fit(faces, labels)

    def confirms(self, face: Faces, label: int) -> bool:
        outputs = self._elm.score(face)[0]
        return bool(outputs[label] >= max(_MIN_OUTPUT, np.delete(outputs, label).max() + _MIN_OUTPUT_LEAD))


class _EgvlbpFknn:
    """Its stranger test: the face is nearer to the candidate than any other member's is."""

    name = "E-GV-LBP+FKNN"

    def __init__(self, faces: Faces, labels: Labels) -> None:
        features = _egvlbp(faces)
        self._fknn = Fknn(np.asarray).fit(features, labels)
        apart = euclidean(features, features, squared_lengths(features))
        self._limits = [apart[labels == own][:, labels != own].min() for own in range(labels.max() + 1)]

    def confirms(self, face: Faces, label: int) -> bool:
        scores = self._fknn.score(_egvlbp(face))[0]
        return bool(scores.argmax() == label and -scores[label] <= _MAX_DISTANCE_SHARE * self._limits[label])


_EXAMINERS: dict[Fallback, type[_Examiner]] = {"lcgs-elm": _LcgsElm, "egvlbp-fknn": _EgvlbpFknn}


class SecondOpinion:
    """For faces of one kind, visible or infrared, under one occlusion."""

    def __init__(
        self, method: Fallback, members: Sequence[Member], infrared: bool, occlusion: Occlusion
    ) -> None:
        self._rows = np.isin(
            np.arange(THUMBNAIL_SIZE[1]) * ROWS // THUMBNAIL_SIZE[1], BLOCKS[WIDEST[occlusion]].rows
        )
        self._labels: dict[str, int] = {}
        self._examiner: _Examiner | None = None
        if method not in _EXAMINERS or len(members) > MAX_PEOPLE:
            return
        faces = {member.id: own for member in members if len(own := _faces(member, infrared))}
        if len(faces) >= MIN_PEOPLE:
            labels = np.repeat(np.arange(len(faces)), [len(own) for own in faces.values()])
            self._examiner = _EXAMINERS[method](self._clear(np.concatenate(list(faces.values()))), labels)
            self._labels = {name: n for n, name in enumerate(faces) if len(faces[name]) >= MIN_FACES}

    def ask(self, probe: Probe, candidate: str) -> tuple[str, bool] | None:
        """The method's name and whether it confirms the candidate; None if it has too little to go on."""
        if self._examiner is None or candidate not in self._labels:
            return None
        face = self._clear(probe.thumbnail[None])
        return self._examiner.name, self._examiner.confirms(face, self._labels[candidate])

    def _clear(self, thumbnails: Faces) -> Faces:
        return thumbnails[:, self._rows, _INNER_COLUMNS]


def _faces(member: Member, infrared: bool) -> Faces:
    bare = np.array([not occlusion for occlusion in member.occlusions])
    return member.records["thumbnail"][bare & (member.records["infrared"] == infrared)][-MAX_FACES:]


def _lcgs_bits(faces: Faces) -> Floats:
    """How often each edge of the graph rises in each small cell. Whole codes would not survive a turn."""
    count, height, width = faces.shape
    bits = (lcgs(faces)[..., None] >> np.arange(_LCGS_BITS, dtype=np.uint16) & 1).astype(np.uint8)
    cells = bits.reshape(count, height // _LCGS_CELL, _LCGS_CELL, width // _LCGS_CELL, _LCGS_CELL, _LCGS_BITS)
    return flatten(cells.sum(axis=(2, 4), dtype=np.uint8))


def _egvlbp(faces: Faces) -> Floats:
    """Square roots, so that the Euclidean distance between histograms is Hellinger's."""
    return np.sqrt(egvlbp(faces, (faces.shape[2], faces.shape[1]), grid=(6, 4)))
