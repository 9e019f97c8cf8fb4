"""Finds the axes along which one kind of variation is large and another small."""

import numpy as np
from scipy import linalg, sparse

from accessctl.recognition.contract import Labels
from accessctl.recognition.features.pixels import Floats


def lda(vectors: Floats, labels: Labels, dimensions: int, shrinkage: float) -> Floats:
    """The axes along which people differ most, in units of how much each differs from themselves.

    The result is laid out for `affine`.
    """
    mean = vectors.mean(axis=0)
    labels = np.unique(labels, return_inverse=True)[1]
    centres = means_by_label(vectors, labels)
    between = (centres - mean) * np.sqrt(np.bincount(labels), dtype=np.float32)[:, None]
    wanted = between.T @ between / len(vectors)
    ratios, axes = _most_against(wanted, scatter(vectors - centres[labels]), dimensions, shrinkage)
    return _about(mean, axes * (ratios / (1 + ratios)) ** 0.1)


def contrast(unusual: Floats, usual: Floats, dimensions: int, shrinkage: float) -> Floats:
    """The axes along which the unusual vectors stray furthest, in units of the usual ones' spread."""
    mean = usual.mean(axis=0)
    return _about(
        mean, _most_against(scatter(unusual - mean), scatter(usual - mean), dimensions, shrinkage)[1]
    )


def means_by_label(vectors: Floats, labels: Labels) -> Floats:
    """One row for each label that occurs, in order."""
    labels = np.unique(labels, return_inverse=True)[1]
    shares = 1 / np.bincount(labels).astype(np.float32)
    return sparse.csr_array((shares[labels], (labels, np.arange(len(labels))))) @ vectors


def scatter(deviations: Floats) -> Floats:
    return deviations.T @ deviations / len(deviations)


def shrunk(spread: Floats, shrinkage: float) -> Floats:
    """With that share of the mean variance added to every axis, in place of a hard cut of the weak ones."""
    return spread + shrinkage * np.trace(spread) / len(spread) * np.eye(len(spread))


def _most_against(wanted: Floats, noise: Floats, dimensions: int, shrinkage: float) -> tuple[Floats, Floats]:
    strongest = (len(noise) - dimensions, len(noise) - 1)
    ratios, axes = linalg.eigh(wanted.astype(np.float64), shrunk(noise, shrinkage), subset_by_index=strongest)
    return np.maximum(ratios[::-1], 0), axes[:, ::-1]


def _about(mean: Floats, axes: Floats) -> Floats:
    return np.vstack([axes, -mean @ axes]).astype(np.float32)
