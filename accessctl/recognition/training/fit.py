"""Fits every learned part of the descriptor to samples of background people."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from accessctl.recognition.blocks import BLOCKS
from accessctl.recognition.contract import Labels
from accessctl.recognition.descriptor import Descriptor, Look, affine, steadied
from accessctl.recognition.features.frontal import FrontalWarp, rotation_onto
from accessctl.recognition.features.light import light_pattern
from accessctl.recognition.features.pixels import Floats, unit_length
from accessctl.recognition.features.projections import pca
from accessctl.recognition.features.texture import ROWS
from accessctl.recognition.match import Occlusion
from accessctl.recognition.training.samples import Sample
from accessctl.vision.align import Points, move
from accessctl.vision.disguises import LEFT_EYE, RIGHT_EYE
from accessctl.vision.face import CHIN, FOREHEAD

_ROW_DIMENSIONS, _SHAPE_DIMENSIONS, _BLOCK_DIMENSIONS = 64, 32, 512
_SLIP_MODES = 24
_STEPS = {Occlusion.LOWER: 2, Occlusion.EYES: 1}
_JUDGE_UNITS = 48
_COHORT_GROUPS = 256
_STRAY_COVERS = 0.1


def fit_descriptor(samples: Sequence[Sample]) -> Descriptor:
    labels = np.unique([sample.photo.parent.name for sample in samples], return_inverse=True)[1]
    covers = np.array([sample.occlusion for sample in samples])
    warp = FrontalWarp(_mean_face([sample.landmarks for sample in samples if sample.is_original]))
    looks = [Look.at(sample.grey, sample.landmarks, warp) for sample in samples]
    judge = _fit_judge(_stack(looks, Look.glance), covers, samples)

    covered = np.flatnonzero(covers != Occlusion.NONE)
    modes = pca(np.array([_slip(looks[index], samples[index]) for index in covered]), _SLIP_MODES).axes.T
    steps = {
        occlusion: [
            _steady(looks, samples, np.flatnonzero(covers == occlusion), modes, warp) for _ in range(count)
        ]
        for occlusion, count in _STEPS.items()
    }

    rows, shapes = _stack(looks, Look.rows), _stack(looks, Look.shape)
    originals = [look for look, sample in zip(looks, samples, strict=True) if sample.is_original]
    lights = np.array([light_pattern(look.thumbnail()) for look in originals])
    del looks
    row_axes = []
    for row in range(ROWS):
        clear = np.isin(covers, [block.survives for block in BLOCKS if row in block.rows])
        row_axes.append(lda(rows[clear, row], labels[clear], _ROW_DIMENSIONS, shrinkage=0.3))
    shape_axes = lda(shapes, labels, _SHAPE_DIMENSIONS, shrinkage=0.02)
    rows = unit_length(np.stack([affine(rows[:, row], axes) for row, axes in enumerate(row_axes)], axis=1))
    shapes = unit_length(affine(shapes, shape_axes))

    # Every block also sees a few of the other covers, so that one which the judge misses counts for little.
    always = (covers == Occlusion.NONE) | (np.random.default_rng(0).random(len(covers)) < _STRAY_COVERS)
    block_axes, cohort = [], []
    for block in BLOCKS:
        clear = always | (covers == block.survives)
        inputs = np.hstack([rows[clear][:, block.rows].reshape(clear.sum(), -1), shapes[clear]])
        block_axes.append(lda(inputs, labels[clear], _BLOCK_DIMENSIONS, shrinkage=0.1))
        cohort.append(_groups(unit_length(affine(inputs, block_axes[-1])), labels[clear]))
    return Descriptor(
        warp.mean_face,
        *judge,
        modes,
        np.array(steps[Occlusion.LOWER]),
        np.array(steps[Occlusion.EYES]),
        np.array(row_axes)[:, :-1],
        np.array(row_axes)[:, -1],
        shape_axes,
        tuple(block_axes),
        np.array(cohort),
        lights.mean(axis=0),
        lights.std(axis=0),
    )


def lda(vectors: Floats, labels: Labels, dimensions: int, shrinkage: float) -> Floats:
    """The axes along which people differ most, in units of how much each differs from themselves.

    ``shrinkage`` adds that share of the mean within-person variance to every axis, in place of a hard cut
    of the weak principal components. The result is laid out for `affine`.
    """
    mean = vectors.mean(axis=0)
    labels = np.unique(labels, return_inverse=True)[1]
    centres = _means(vectors, labels)
    within = vectors - centres[labels]
    between = (centres - mean) * np.sqrt(np.bincount(labels), dtype=np.float32)[:, None]
    noise = (within.T @ within).astype(np.float64)
    noise += shrinkage * np.trace(noise) / len(noise) * np.eye(len(noise))
    ratios, axes = linalg.eigh((between.T @ between).astype(np.float64) / len(vectors), noise / len(vectors))
    ratios, axes = np.maximum(ratios[: -dimensions - 1 : -1], 0), axes[:, : -dimensions - 1 : -1]
    axes = axes * (ratios / (1 + ratios)) ** 0.1
    return np.vstack([axes, -mean @ axes]).astype(np.float32)


def _means(vectors: Floats, labels: Labels) -> Floats:
    shares = 1 / np.bincount(labels).astype(np.float32)
    return sparse.csr_array((shares[labels], (labels, np.arange(len(labels))))) @ vectors


def _stack(looks: Sequence[Look], feature: Callable[[Look], Floats]) -> Floats:
    return np.array([feature(look) for look in looks])


def _mean_face(meshes: list[Points]) -> Points:
    """Procrustes analysis, then upright with the eyes at x = -0.5 and x = 0.5."""
    centred = [mesh - mesh.mean(axis=0) for mesh in meshes]
    centred = [mesh / np.linalg.norm(mesh) for mesh in centred]
    mean = np.mean(centred, axis=0)
    for _ in range(3):
        mean = np.mean([mesh @ rotation_onto(mesh, mean) for mesh in centred], axis=0)
    left, right = mean[LEFT_EYE].mean(axis=0), mean[RIGHT_EYE].mean(axis=0)
    across = unit_length(right - left)
    away = unit_length(np.cross(across, mean[CHIN] - mean[FOREHEAD]))
    upright = (mean - (left + right) / 2) @ np.column_stack([across, np.cross(away, across), away])
    return (upright / np.linalg.norm(right - left)).astype(np.float16).astype(np.float32)


def _fit_judge(glances: Floats, covers: NDArray[np.str_], samples: Sequence[Sample]) -> tuple[Floats, Floats]:
    mean, spread = glances.mean(axis=0), 3 * glances.std(axis=0)
    inputs = (glances - mean) / spread
    answers = np.column_stack([covers == Occlusion.EYES, covers == Occlusion.LOWER])

    def fitted(chosen: NDArray[np.bool_], rounds: int) -> MLPClassifier:
        network = MLPClassifier((_JUDGE_UNITS,), alpha=0.05, max_iter=rounds, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return network.fit(inputs[chosen], answers[chosen])

    # Some photos show real sunglasses, or a hand. Called bare, they would teach that only drawn covers count.
    guesses = fitted(np.ones(len(samples), bool), rounds=2).predict_proba(inputs).max(axis=1)
    doubtful = {s.photo for s, guess in zip(samples, guesses, strict=True) if s.is_original and guess > 0.3}
    network = fitted(np.array([sample.photo not in doubtful for sample in samples]), rounds=15)
    (hidden, output), (hidden_offset, output_offset) = network.coefs_, network.intercepts_
    hidden = hidden / spread[:, None]
    return np.vstack([hidden, hidden_offset - mean @ hidden]), np.vstack([output, output_offset])


def _slip(look: Look, sample: Sample) -> Floats:
    return move(sample.true_landmarks - look.landmarks, look.to_mean_face() * (1, 1, 0)).ravel()


def _steady(
    looks: list[Look], samples: Sequence[Sample], chosen: Labels, modes: Floats, warp: FrontalWarp
) -> Floats:
    """Fit one step of supervised descent (Xiong and De la Torre 2013), and take it on the chosen looks."""
    inputs = np.array([np.concatenate([looks[index].glance(), looks[index].pose()]) for index in chosen])
    slips = np.array([_slip(looks[index], samples[index]) for index in chosen]) @ modes.T
    mean = inputs.mean(axis=0)
    inputs -= mean
    weights = linalg.solve(inputs.T @ inputs + 5 * np.eye(len(mean)), inputs.T @ slips, assume_a="pos")
    step = np.vstack([weights, slips.mean(axis=0) - mean @ weights]).astype(np.float32)
    for index in chosen:
        looks[index] = Look.at(samples[index].grey, steadied(looks[index], step, modes), warp)
    return step


def _groups(vectors: Floats, labels: Labels) -> Floats:
    people = unit_length(_means(vectors, np.unique(labels, return_inverse=True)[1]))
    clusters = KMeans(min(_COHORT_GROUPS, len(people)), n_init=1, random_state=0).fit(people)
    return unit_length(clusters.cluster_centers_)
