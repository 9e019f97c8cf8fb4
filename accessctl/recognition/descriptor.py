"""From a face to its block vectors, by what was learned from the background people."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accessctl.recognition.blocks import BLOCKS, PATCHES, WIDEST
from accessctl.recognition.features.frontal import WIDTH, FrontalWarp
from accessctl.recognition.features.pixels import Floats, affine, unit_length
from accessctl.recognition.features.texture import CELL, ROWS
from accessctl.recognition.look import Look
from accessctl.recognition.match import Occlusion, Outline
from accessctl.recognition.nuisances import Nuisances
from accessctl.recognition.occlusion import OcclusionNetwork, steadied
from accessctl.recognition.perceptron import Perceptron
from accessctl.vision.align import Points
from accessctl.vision.face import Face

_BLOCK_PATCHES = [block.patches for block in BLOCKS]
_KINDRED_GROUPS, _KINDRED_WEIGHT = 16, 1.5
_NEAREST_GROUPS = 4


@dataclass(frozen=True, eq=False)
class Descriptor:
    """All that the embedded model has learned."""

    mean_face: Points
    occlusion: OcclusionNetwork
    slip_modes: Floats
    """``(modes, 468 * 3)``: the ways in which the mesh slips on a covered face."""
    lower_steps: Floats
    eyes_steps: Floats
    """``(steps, inputs, modes)``: a cascade of regressions that undoes the slip."""
    patch_axes: tuple[Floats, ...]
    """The LDA of each patch."""
    shape_axes: Floats
    block_axes: tuple[Floats, ...]
    """The LDA of each block, over its patches and the shape."""
    groups: Floats
    """``(blocks, groups, dimensions)``: averages of groups of background people who look alike."""
    nuisances: Nuisances
    damage: Perceptron
    """Estimates from a look's overview how far its blocks lie from those of a clean photo."""

    @property
    def dimensions(self) -> int:
        return self.groups.shape[2]

    def inspect(self, face: Face) -> tuple[Look, Occlusion]:
        look = Look.at(face.image, face.landmarks, self._warp)
        occlusion = self.occlusion(look)
        for step in {Occlusion.LOWER: self.lower_steps, Occlusion.EYES: self.eyes_steps}.get(occlusion, ()):
            look = Look.at(face.image, steadied(look, step, self.slip_modes), self._warp)
        return look, occlusion

    def blocks(self, look: Look) -> tuple[Floats, Floats]:
        """The ``(blocks, dimensions)`` vectors, each of length 1, and how common a face each of them shows.

        What the nearest background groups have in common is taken out of each vector, so that two people are
        not alike merely for their age, sex or origin.
        """
        cells = look.folded
        patches = unit_length(
            np.array(
                [affine(cells[at].ravel(), axes) for at, axes in zip(PATCHES, self.patch_axes, strict=True)]
            )
        )
        shape = unit_length(affine(look.shape(), self.shape_axes))
        inputs = (np.append(patches[own], shape) for own in _BLOCK_PATCHES)
        vectors = unit_length(np.array(list(map(affine, inputs, self.block_axes))))
        likeness = (self._group_directions @ vectors[..., None])[..., 0]
        blocks, nearest = np.arange(len(BLOCKS))[:, None], np.argsort(-likeness)[:, :_KINDRED_GROUPS]
        kindred = self.groups[blocks, nearest].mean(axis=1)
        commonness = likeness[blocks, nearest[:, :_NEAREST_GROUPS]].mean(axis=1)
        return unit_length(vectors - _KINDRED_WEIGHT * kindred), commonness

    def outlines(self, landmarks: Points, occlusion: Occlusion) -> tuple[Outline, ...]:
        """Where the clear blocks lie in the picture, as a left and a right part of each band of rows."""
        corners = (self._corner_weights @ landmarks)[:, :2].reshape(ROWS + 1, 3, 2).tolist()
        return tuple(
            tuple(
                (corners[row][column][0], corners[row][column][1])
                for row, column in ((band.start, side), (band.start, 1), (band.stop, 1), (band.stop, side))
            )
            for band in BLOCKS[WIDEST[occlusion]].bands
            for side in (0, 2)
        )

    @cached_property
    def _warp(self) -> FrontalWarp:
        return FrontalWarp(self.mean_face)

    @cached_property
    def _group_directions(self) -> Floats:
        return unit_length(self.groups)

    @cached_property
    def _corner_weights(self) -> Floats:
        corners = [(x, CELL * row) for row in range(ROWS + 1) for x in (CELL, WIDTH / 2, WIDTH - CELL)]
        return self._warp.weights(np.array(corners, np.float32))
