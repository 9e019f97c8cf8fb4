"""Sparse representation-based classification.

Wright, Yang, Ganesh, Sastry and Ma, "Robust Face Recognition via Sparse Representation" (2009).
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from accessctl.recognition.contract import PRECOMPUTED, Faces, Labels, Method, Scores
from accessctl.recognition.features.pixels import (
    Features,
    Floats,
    Grid,
    Size,
    pixel_blocks,
    pixels,
    unit_length,
)
from accessctl.recognition.features.projections import Learner, Projection
from accessctl.recognition.inputs import InputError, check_pairs, features_of
from accessctl.recognition.methods.sparse_codes import RobustSparseCoder, SparseCoder

_PROBES_AT_ONCE = 96


def _small_pixels(faces: Faces) -> Floats:
    return pixels(faces, (20, 20))


@dataclass
class Src(Method):
    """Writes a probe as a sparse mix of all templates. A score is minus the residual of one person's part."""

    features: Features = _small_pixels
    """Turns faces into an array of ``(n, dims)``. The default is their pixels at 20x20."""
    learner: Learner | None = None
    """Learns a projection of the features from the gallery, such as ``eigenfaces(120)``."""
    extended: bool = False
    """Adds the identity matrix to the templates, to take up occluded or corrupt pixels."""
    tolerance: float = 0.05
    """How far the mix may lie from the probe, whose length is 1."""
    _project: Projection | None = field(init=False, repr=False, default=None)
    _atoms: Floats = field(init=False, repr=False)
    _people: list[slice] = field(init=False, repr=False)
    _coder: SparseCoder | RobustSparseCoder = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not 0 < self.tolerance < 1:
            raise InputError(f"tolerance must be above 0 and below 1, not {self.tolerance!r}.")

    def _fit(self, faces: Faces, labels: Labels) -> None:
        order = np.argsort(labels, kind="stable")
        vectors = features_of(faces[order], self.features, "dims")
        self._project = self.learner(vectors, labels[order]) if self.learner else None
        self._atoms = self._embed(vectors)
        counts = np.bincount(labels)
        self._people = [slice(end - count, end) for end, count in zip(np.cumsum(counts), counts, strict=True)]
        self._coder = (RobustSparseCoder if self.extended else SparseCoder)(self._atoms, self.tolerance)

    def _score(self, faces: Faces) -> Scores:
        return self._solve(faces)[0]

    def score_and_concentration(self, faces: Iterable[Any]) -> tuple[Scores, Floats]:
        """The scores, and each probe's sparsity concentration index, by which strangers are refused."""
        return self._solve(self._probes(faces))

    def _solve(self, faces: Faces) -> tuple[Scores, Floats]:
        scores, masses = np.empty((2, len(faces), len(self._people)), np.float32)
        for start in range(0, len(faces), _PROBES_AT_ONCE):
            batch = slice(start, start + _PROBES_AT_ONCE)
            codes, cleaned = self._coder.solve(self._embed(self.features(faces[batch])))
            for person, own in enumerate(self._people):
                scores[batch, person] = -np.linalg.norm(cleaned - codes[:, own] @ self._atoms[own], axis=1)
                masses[batch, person] = np.abs(codes[:, own]).sum(axis=1)
        return scores, concentration_index(masses)

    def _embed(self, vectors: Floats) -> Floats:
        # The mean face is left in, as in the paper. Without it, the same face in dimmer light would no
        # longer be a multiple of its template.
        return unit_length(vectors @ self._project.axes if self._project else vectors)


def concentration_index(masses: Floats) -> Floats:
    """From each person's l1 norm of the code: 1 if it is all one person's, and 0 if it is spread evenly.

    It is undefined for fewer than two people, and then 0, which refuses.
    """
    people = masses.shape[1]
    if people < 2:
        return np.zeros(len(masses), np.float32)
    largest_share = masses.max(axis=1) / np.maximum(masses.sum(axis=1), 1e-12)
    return np.maximum((people * largest_share - 1) / (people - 1), 0)


@dataclass
class PartitionedSrc(Method):
    """Extended SRC on each block, and a vote. The blocks' mean residual settles a tie."""

    size: Size | None = (40, 48)
    """The width and height to which faces are resized. None leaves them as they are."""
    grid: Grid = (4, 2)
    """The rows and columns of blocks."""
    _voters: list[Src] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_pairs(size=self.size, grid=self.grid)

    def _fit(self, faces: Faces, labels: Labels) -> None:
        self._voters = [Src(PRECOMPUTED, extended=True).fit(block, labels) for block in self._blocks(faces)]

    def _score(self, faces: Faces) -> Scores:
        blocks = zip(self._voters, self._blocks(faces), strict=True)
        scores = np.array([voter.score(block) for voter, block in blocks])
        votes = (scores == scores.max(axis=2, keepdims=True, initial=-np.inf)).sum(axis=0, dtype=np.float32)
        return votes + np.tanh(scores.mean(axis=0))

    def _blocks(self, faces: Faces) -> Floats:
        return pixel_blocks(faces, self.size, self.grid).swapaxes(0, 1)
