"""Fast KNN: two spheres around each person's centre decide whose templates are worth searching.

After "Near-infrared face recognition by fusion of E-GV-LBP and FKNN". The radii are a reconstruction
from the paper's prose and its two thresholds.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.contract import Faces, Labels, Method, Scores
from accessctl.recognition.features.binary_patterns import egvlbp
from accessctl.recognition.features.pixels import Features, Floats
from accessctl.recognition.inputs import InputError, features_of
from accessctl.recognition.methods.neighbours import euclidean, squared_lengths, vote


@dataclass
class Fknn(Method):
    """A probe inside somebody's inner sphere is theirs; one outside their outer sphere is not.

    The nearest template settles the rest, among everybody if all were ruled out. People who were searched
    score minus the distance to their nearest template, and the others score below all of them.
    """

    features: Features = egvlbp
    """Turns faces into an array of ``(n, dims)``."""
    purity: float = 0.95
    """Of the templates within the inner radius, this share is the person's own."""
    outliers: float = 0.02
    """At most this share of the person's templates lies beyond the outer radius."""
    inner: Floats = field(init=False, repr=False)
    outer: Floats = field(init=False, repr=False)
    _templates: Floats = field(init=False, repr=False)
    _squares: Floats = field(init=False, repr=False)
    _labels: Labels = field(init=False, repr=False)
    _centres: Floats = field(init=False, repr=False)
    _centre_squares: Floats = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not (0 < self.purity <= 1 and 0 <= self.outliers < 1):
            raise InputError("purity and outliers must be shares between 0 and 1.")

    def _fit(self, faces: Faces, labels: Labels) -> None:
        order = np.argsort(labels, kind="stable")
        self._templates, self._labels = features_of(faces[order], self.features, "dims"), labels[order]
        self._squares = squared_lengths(self._templates)
        counts = np.bincount(labels)
        self._centres = np.empty((len(counts), self._templates.shape[1]), np.float32)
        for person, (end, count) in enumerate(zip(np.cumsum(counts), counts, strict=True)):
            self._centres[person] = self._templates[end - count : end].mean(axis=0)
        self._centre_squares = squared_lengths(self._centres)
        distances = euclidean(self._centres, self._templates, self._squares)
        radii = [self._radii(row, self._labels == person) for person, row in enumerate(distances)]
        self.inner, self.outer = np.array(radii, np.float32).reshape(-1, 2).T

    def _score(self, faces: Faces) -> Scores:
        probes = self.features(faces)
        to_centres = euclidean(probes, self._centres, self._centre_squares)
        searched = self._shortlist(to_centres)
        scores = vote(self._search(probes, np.asarray(searched.any(axis=0))), self._labels, k=1)
        worst = scores.min(axis=1, keepdims=True, where=searched, initial=0)
        return np.where(searched, scores, worst - to_centres)

    def _radii(self, distances: Floats, own: NDArray[np.bool_]) -> tuple[float, float]:
        count = own.sum()
        if count == 1:  # One template says nothing of the spread: always search it.
            return 0, np.inf
        # A template is n / (n - 1) times as far from the centre of the others as from the centre of all.
        distances = np.where(own, distances * count / (count - 1), distances)
        order = np.argsort(distances)
        pure = np.cumsum(own[order]) >= self.purity * np.arange(1, len(order) + 1)
        # The sphere grows until it meets the first template that would spoil it for good.
        inner = np.append(distances[order], np.inf)[np.flatnonzero(pure).max(initial=-1) + 1]
        outer = np.sort(distances[own])[count - 1 - int(self.outliers * count)]
        return min(inner, outer), max(inner, outer)

    def _shortlist(self, to_centres: Floats) -> NDArray[np.bool_]:
        inside, possible = to_centres <= self.inner, to_centres <= self.outer
        shortlist = np.where(inside.any(axis=1, keepdims=True), inside, possible)
        return shortlist | ~shortlist.any(axis=1, keepdims=True)

    def _search(self, probes: Floats, people: NDArray[np.bool_]) -> Floats:
        """Distances to the templates of `people`, taken in runs so that none is copied."""
        distances = np.full((len(probes), len(self._templates)), np.inf, np.float32)
        edges = np.flatnonzero(np.diff(people[self._labels], prepend=False, append=False))
        for start, end in edges.reshape(-1, 2):
            distances[:, start:end] = euclidean(probes, self._templates[start:end], self._squares[start:end])
        return distances
