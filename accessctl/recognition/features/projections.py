"""Linear maps learned from the gallery: Eigen-, Fisher-, Laplacian- and random faces.

They use NumPy alone because the door, which cannot afford scikit-learn's memory, needs PCA.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.contract import Labels
from accessctl.recognition.features.pixels import Floats, unit_length

Doubles = NDArray[np.float64]

_NEGLIGIBLE_VARIANCE = 1e-6  # Of the largest; below it float32 products hold only rounding error.


@dataclass(frozen=True)
class Projection:
    mean: Floats
    axes: Floats
    """``(inputs, outputs)``."""

    def __call__(self, vectors: Floats) -> Floats:
        return (vectors - self.mean) @ self.axes

    def then(self, axes: Doubles) -> "Projection":
        return Projection(self.mean, self.axes @ axes.astype(np.float32))


Learner = Callable[[Floats, Labels], Projection]
"""Learns a projection from the gallery. Those below are partials so that they can be pickled."""


def pca(vectors: Floats, keep: int | float) -> Projection:
    """Principal components: `keep` of them, or that share of the variance if it is below 1.

    There are fewer where the vectors span fewer, and none for a single vector.
    """
    mean = vectors.sum(axis=0) / max(len(vectors), 1)
    centred = vectors - mean
    wide = centred.shape[0] < centred.shape[1]
    scatter = centred @ centred.T if wide else centred.T @ centred
    variances, axes = np.linalg.eigh(scatter.astype(np.float64))
    variances, axes = variances[::-1], axes[:, ::-1]
    count = int((variances > _NEGLIGIBLE_VARIANCE * variances.max(initial=1e-6)).sum())
    if keep < 1:
        keep = int(np.searchsorted(np.cumsum(variances[:count]), keep * variances[:count].sum())) + 1
    count = min(count, int(keep))
    if wide:
        return Projection(mean, centred.T @ (axes[:, :count] / np.sqrt(variances[:count])).astype(np.float32))
    return Projection(mean, axes[:, :count].astype(np.float32))


def eigenfaces(dims: int | float) -> Learner:
    """Turk and Pentland 1991."""
    return partial(_eigenfaces, dims)


def _eigenfaces(dims: int | float, vectors: Floats, labels: Labels) -> Projection:
    return pca(vectors, dims)


def fisherfaces(dims: int | None = None, pca_dims: int | None = None) -> Learner:
    """PCA, then LDA to at most one dimension fewer than there are people.

    By default PCA keeps (faces - people) components, as in Belhumeur, Hespanha and Kriegman 1997.
    With fewer it is subspace LDA.
    """
    return partial(_fisherfaces, dims, pca_dims)


def _fisherfaces(dims: int | None, pca_dims: int | None, vectors: Floats, labels: Labels) -> Projection:
    counts = np.bincount(labels)
    reduce = pca(vectors, pca_dims or max(len(vectors) - len(counts), len(counts) - 1, 1))
    reduced: Doubles = reduce(vectors).astype(np.float64)
    means = (np.eye(len(counts))[labels] / counts).T @ reduced
    within: Doubles = reduced - means[labels]
    axes = _best_ratio((means.T * counts) @ means, within.T @ within)
    return reduce.then(axes[:, : min(dims or len(counts), max(len(counts) - 1, 1))])


def laplacianfaces(dims: int, neighbours: int = 5) -> Learner:
    """Locality preserving projections (He, Yan, Hu, Niyogi and Zhang 2005).

    Each face is linked to its nearest neighbours by their cosine. PCA first keeps twice `dims`
    components, a reconstruction: with all of them the projection would fit the gallery alone.
    """
    return partial(_laplacianfaces, dims, neighbours)


def _laplacianfaces(dims: int, neighbours: int, vectors: Floats, labels: Labels) -> Projection:
    reduce = pca(vectors, 2 * dims)
    reduced = reduce(vectors)
    directions = unit_length(reduced)
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, 0)
    weakest = np.sort(cosines, axis=1)[:, -neighbours:][:, :1]
    links = np.where(cosines >= weakest, np.maximum(cosines, 0), 0).astype(np.float64)
    links = np.maximum(links, links.T)
    axes = _best_ratio(reduced.T @ links @ reduced, (reduced.T * links.sum(axis=1)) @ reduced)
    return reduce.then(axes[:, :dims] / np.linalg.norm(axes[:, :dims], axis=0))


def randomfaces(dims: int, seed: int = 0) -> Learner:
    """Gaussian random directions of unit length."""
    return partial(_randomfaces, dims, seed)


def _randomfaces(dims: int, seed: int, vectors: Floats, labels: Labels) -> Projection:
    rows = np.random.default_rng(seed).standard_normal((dims, vectors.shape[1]), np.float32)
    return Projection(np.zeros(vectors.shape[1], np.float32), unit_length(rows).T)


def _best_ratio(wanted: Doubles, unwanted: Doubles) -> Doubles:
    """The axes w by falling w'(wanted)w / w'(unwanted)w, scaled so that the denominator is 1."""
    variances, axes = np.linalg.eigh(unwanted)
    floor = _NEGLIGIBLE_VARIANCE * max(variances.max(initial=0), np.trace(wanted) / max(len(wanted), 1), 1e-6)
    whiten = axes / np.sqrt(np.maximum(variances, floor))
    return whiten @ np.linalg.eigh(whiten.T @ wanted @ whiten)[1][:, ::-1]
