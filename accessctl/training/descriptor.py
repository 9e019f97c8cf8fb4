"""Fits every learned part of the descriptor to samples of background people."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from accessctl.recognition import nuisances
from accessctl.recognition.blocks import BLOCKS, PATCHES
from accessctl.recognition.contract import Labels
from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.features.frontal import FrontalWarp, rotation_onto
from accessctl.recognition.features.pixels import Floats, affine, unit_length
from accessctl.recognition.look import Look
from accessctl.recognition.match import Occlusion
from accessctl.recognition.nuisances import Nuisances
from accessctl.training.damage import UNTRAINED, with_damage_network
from accessctl.training.marks import marked
from accessctl.training.occlusion import fit_and_take_step, fit_occlusion_network, fit_slip_modes
from accessctl.training.samples import Sample
from accessctl.training.subspaces import contrast, lda, means_by_label
from accessctl.vision.align import Points
from accessctl.vision.disguises import LEFT_EYE, RIGHT_EYE
from accessctl.vision.face import CHIN, FOREHEAD

_PATCH_DIMENSIONS, _SHAPE_DIMENSIONS, _BLOCK_DIMENSIONS = 48, 32, 320
_STEPS = {Occlusion.LOWER: 2, Occlusion.EYES: 1}
_GROUPS, _PATTERN_DIMENSIONS = 256, 64
_MARKED_SHARE = 0.35
_STRAY_OCCLUSIONS = 0.1


def fit_descriptor(samples: Sequence[Sample]) -> Descriptor:
    return with_damage_network(_fit_features(samples), samples)


def _fit_features(samples: Sequence[Sample]) -> Descriptor:
    rng = np.random.default_rng(0)
    warp = FrontalWarp(_mean_face([sample.landmarks for sample in samples if sample.is_original]))
    looks = [Look.at(sample.image, sample.landmarks, warp) for sample in samples]
    network, modes = fit_occlusion_network(looks, samples), fit_slip_modes(looks, samples)
    lower_steps, eyes_steps = (
        np.array([fit_and_take_step(looks, samples, occlusion, modes, warp) for _ in range(count)])
        for occlusion, count in _STEPS.items()
    )

    copied = [n for n, sample in enumerate(samples) if not sample.is_marked and rng.random() < _MARKED_SHARE]
    marked_looks = [marked(looks[index], rng) for index in copied]
    fitted_nuisances = _fit_nuisances(looks, samples, marked_looks)

    looks, samples = looks + marked_looks, [*samples, *(samples[index] for index in copied)]
    labels = np.unique([sample.person for sample in samples], return_inverse=True)[1]
    occlusions = np.array([sample.occlusion for sample in samples])
    patch_axes, patches = zip(*(_fit_patch(at, looks, labels, occlusions) for at in PATCHES), strict=True)
    shapes = np.array([look.shape() for look in looks])
    shape_axes = lda(shapes, labels, _SHAPE_DIMENSIONS, shrinkage=0.02)
    shapes = unit_length(affine(shapes, shape_axes))

    # Every block also sees a few of the other occlusions, so that one which goes unnoticed counts for little.
    always = (occlusions == Occlusion.NONE) | (rng.random(len(samples)) < _STRAY_OCCLUSIONS)
    block_axes, groups = [], []
    for block in BLOCKS:
        clear = always | (occlusions == block.survives)
        inputs = np.hstack([*(patches[index] for index in block.patches), shapes])[clear]
        block_axes.append(lda(inputs, labels[clear], _BLOCK_DIMENSIONS, shrinkage=0.02))
        groups.append(_groups(unit_length(affine(inputs, block_axes[-1])), labels[clear]))
    return Descriptor(
        warp.mean_face,
        network,
        modes,
        lower_steps,
        eyes_steps,
        patch_axes,
        shape_axes,
        tuple(block_axes),
        np.array(groups),
        fitted_nuisances,
        UNTRAINED,
    )


def _fit_patch(
    at: tuple[int, slice], looks: Sequence[Look], labels: Labels, occlusions: NDArray[np.str_]
) -> tuple[Floats, Floats]:
    """Its axes, and every look's vector."""
    cells = np.array([look.folded[at].ravel() for look in looks])
    clear = np.isin(occlusions, [block.survives for block in BLOCKS if at[0] in block.rows])
    axes = lda(cells[clear], labels[clear], _PATCH_DIMENSIONS, shrinkage=0.1)
    return axes, unit_length(affine(cells, axes))


def _fit_nuisances(
    looks: Sequence[Look], samples: Sequence[Sample], marked_looks: Sequence[Look]
) -> Nuisances:
    original = np.array([sample.is_original for sample in samples])
    bare = np.array([not sample.occlusion for sample in samples])
    unmarked = np.array([not sample.is_marked for sample in samples])
    inner = np.array([nuisances.inner_cells(look.folded) for look in looks])
    patterned = np.array([nuisances.inner_cells(look.folded) for look in marked_looks])
    around = np.array([nuisances.cells_around(look.folded) for look in looks])
    lights = np.array([nuisances.inner_light(looks[index]) for index in np.flatnonzero(original).tolist()])

    sizes = nuisances.DIMENSIONS
    pattern = contrast(patterned, inner[bare & unmarked], _PATTERN_DIMENSIONS, shrinkage=0.05)
    altered = np.vstack([inner[bare & ~original][::2], inner[~bare][::6], patterned[::2]])
    return Nuisances(
        pattern,
        contrast(altered, inner[original], sizes["accessories"], shrinkage=0.3),
        contrast(around[bare & ~original], around[original], sizes["surroundings"], shrinkage=0.2),
        np.vstack([np.diag(1 / lights.std(axis=0)), -lights.mean(axis=0) / lights.std(axis=0)]),
    )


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


def _groups(vectors: Floats, labels: Labels) -> Floats:
    people = unit_length(means_by_label(vectors, labels))
    # From a random start the groups are of similar size, and few are a single person.
    return (
        KMeans(min(_GROUPS, len(people)), init="random", n_init=1, random_state=0)
        .fit(people)
        .cluster_centers_
    )
