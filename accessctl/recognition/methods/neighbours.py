"""Nearest neighbours: KNN itself, and with a projection Eigenfaces, Fisherfaces and subspace LDA."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from accessctl.recognition.contract import Faces, Labels, Method, Scores
from accessctl.recognition.features.pixels import Features, Floats, pixels, unit_length
from accessctl.recognition.features.projections import Learner, Projection
from accessctl.recognition.inputs import check_choice, check_counts, features_of

Distance = Literal["l1", "l2", "cosine"]


@dataclass
class Knn(Method):
    """Compares a probe with every template. By default it compares their pixels."""

    features: Features = pixels
    """Turns faces into an array of ``(n, dims)``."""
    learner: Learner | None = None
    """Learns a projection of the features from the gallery, such as ``eigenfaces(100)``."""
    distance: Distance = "l2"
    k: int = 1
    """With 1, a score is minus the distance to the person's nearest template. With more, it counts votes."""
    _project: Projection | None = field(init=False, repr=False, default=None)
    _templates: Floats = field(init=False, repr=False)
    _squares: Floats = field(init=False, repr=False)
    _labels: Labels = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_choice("distance", self.distance, get_args(Distance))
        check_counts(k=self.k)

    def _fit(self, faces: Faces, labels: Labels) -> None:
        order = np.argsort(labels, kind="stable")
        vectors, self._labels = features_of(faces[order], self.features, "dims"), labels[order]
        self._project = self.learner(vectors, self._labels) if self.learner else None
        self._templates = self._embed(vectors)
        self._squares = squared_lengths(self._templates)

    def _score(self, faces: Faces) -> Scores:
        return vote(self._distances(self._embed(self.features(faces))), self._labels, self.k)

    def _embed(self, vectors: Floats) -> Floats:
        vectors = self._project(vectors) if self._project else vectors
        return unit_length(vectors) if self.distance == "cosine" else vectors

    def _distances(self, probes: Floats) -> Floats:
        if self.distance == "cosine":
            return 1 - probes @ self._templates.T
        if self.distance == "l2":
            return euclidean(probes, self._templates, self._squares)
        distances = np.empty((len(probes), len(self._templates)), np.float32)
        for index, probe in enumerate(probes):
            distances[index] = np.abs(self._templates - probe).sum(axis=1)
        return distances


def squared_lengths(vectors: Floats) -> Floats:
    return np.einsum("nd,nd->n", vectors, vectors)


def euclidean(probes: Floats, templates: Floats, template_squares: Floats) -> Floats:
    squares = squared_lengths(probes)[:, None] + template_squares - 2 * (probes @ templates.T)
    return np.sqrt(np.maximum(squares, 0))


def vote(distances: Floats, labels: Labels, k: int) -> Scores:
    """Scores from the distances to templates whose `labels` are sorted.

    For ``k > 1`` a score is the person's votes, and the nearest template settles a tie.
    """
    firsts = np.flatnonzero(np.diff(labels, prepend=-1))
    nearest = np.minimum.reduceat(distances, firsts, axis=1)
    if k == 1:
        return -nearest
    voters = distances.argsort(axis=1).argsort(axis=1) < k
    votes = np.add.reduceat(voters, firsts, axis=1, dtype=np.float32)
    return votes - nearest / (nearest + nearest.min(axis=1, keepdims=True, initial=np.inf) + 1e-12) / 2
