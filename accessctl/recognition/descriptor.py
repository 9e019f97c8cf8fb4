"""From a face to its block vectors, by what was learned from the background people."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import BinaryIO, Self

import cv2
import numpy as np

from accessctl.recognition.blocks import BLOCKS, WIDEST
from accessctl.recognition.features.frontal import WIDTH, FrontalWarp, rotation_onto
from accessctl.recognition.features.light import light_pattern
from accessctl.recognition.features.pixels import Floats, unit_length
from accessctl.recognition.features.texture import CELL, CHANNELS, COLUMNS, ROWS, texture
from accessctl.recognition.match import Occlusion, Outline
from accessctl.vision.align import Points, fit_similarity, inverse, move
from accessctl.vision.face import Face
from accessctl.vision.frame import Image

THUMBNAIL_SIZE = (36, 48)

_TURN_WEIGHT = 0.03  # Per degree of yaw. The half that faces the camera counts for more.
_SHAPE_POINTS = np.s_[::3]


@dataclass(frozen=True, eq=False)
class Look:
    """A face as the features see it, with nothing learned but the mean face."""

    landmarks: Points
    frontal: Image
    cells: Floats
    mean_face: Points

    @classmethod
    def at(cls, image: Image, landmarks: Points, warp: FrontalWarp) -> Self:
        frontal = warp(image, landmarks)
        return cls(landmarks, frontal, texture(frontal), warp.mean_face)

    def rows(self) -> Floats:
        """``(ROWS, n)``: both halves folded into one, so that a mirrored picture gives the same."""
        left = 0.5 + 0.5 * math.tanh(_TURN_WEIGHT * Face(self.frontal, self.landmarks).yaw)
        return (left * self.cells[0] + (1 - left) * self.cells[1]).reshape(ROWS, -1)

    def shape(self) -> Floats:
        """The mesh with its place, size and pose taken out."""
        points = self.landmarks[_SHAPE_POINTS]
        points = points - points.mean(axis=0)
        return unit_length((points @ rotation_onto(points, self.mean_face[_SHAPE_POINTS])).ravel())

    def glance(self) -> Floats:
        """Coarse texture and brightness: enough to see a occlusion, and whether the mesh has slipped."""
        coarse = self.cells[:, :, CHANNELS:]
        coarse = coarse[:, ::2] + coarse[:, 1::2]
        coarse = coarse[..., ::2] + coarse[..., 1::2]
        levels = cv2.resize(self.frontal, (2 * COLUMNS, ROWS), interpolation=cv2.INTER_AREA).ravel()
        brightness = np.log(levels + np.float32(8))
        return np.concatenate([coarse.ravel(), 0.3 * (brightness - brightness.mean())])

    def thumbnail(self) -> Image:
        return np.asarray(cv2.resize(self.frontal, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA), np.uint8)

    def to_mean_face(self) -> np.typing.NDArray[np.float64]:
        return fit_similarity(self.landmarks, self.mean_face)

    def pose(self) -> Floats:
        return move(self.landmarks[_SHAPE_POINTS], self.to_mean_face())[:, :2].ravel()


@dataclass(frozen=True, eq=False)
class CoverJudge:
    """A network of one hidden layer that tells skin, beards and clear glasses from cloth and dark lenses."""

    hidden: Floats
    output: Floats

    def odds(self, glance: Floats) -> Floats:
        """The log odds that the eyes are covered, and that the lower face is."""
        return affine(np.maximum(affine(glance, self.hidden), 0), self.output)

    def __call__(self, look: Look) -> Occlusion:
        eyes, lower = self.odds(look.glance()) > 0
        return (
            Occlusion.BOTH
            if eyes and lower
            else Occlusion.EYES
            if eyes
            else Occlusion.LOWER
            if lower
            else Occlusion.NONE
        )


def affine(values: Floats, weights: Floats) -> Floats:
    """The last row of ``weights`` is the offset."""
    return values @ weights[:-1] + weights[-1]


def steadied(look: Look, step: Floats, modes: Floats) -> Points:
    """Landmarks moved towards where the mesh would have put them on the bare face."""
    slip = (affine(np.concatenate([look.glance(), look.pose()]), step) @ modes).reshape(-1, 3)
    back = inverse(look.to_mean_face()) * (1, 1, 0)
    return look.landmarks + move(slip, back)


@dataclass(frozen=True, eq=False)
class Descriptor:
    mean_face: Points
    judge_hidden: Floats
    judge_output: Floats
    slip_modes: Floats
    """``(modes, 468 * 3)``: the ways in which the mesh slips on a covered face."""
    lower_steps: Floats
    eyes_steps: Floats
    """``(steps, inputs, modes)``: a cascade of regressions that undoes the slip."""
    row_axes: Floats
    """``(ROWS, inputs, outputs)``: the LDA of each row of cells."""
    row_offsets: Floats
    shape_axes: Floats
    block_axes: tuple[Floats, ...]
    """The LDA of each block, over its rows and the shape."""
    cohort: Floats
    """``(blocks, groups, dimensions)``: averages of groups of background people who look alike."""
    light_mean: Floats
    light_spread: Floats

    @classmethod
    def read(cls, file: BinaryIO) -> Self:
        with np.load(file) as stored:
            arrays = {name: stored[name].astype(np.float32) for name in stored.files}
        block_axes = tuple(arrays.pop(f"block_axes_{index}") for index in range(len(BLOCKS)))
        return cls(**arrays, block_axes=block_axes)

    def write(self, file: BinaryIO) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays |= {f"block_axes_{index}": axes for index, axes in enumerate(arrays.pop("block_axes"))}
        np.savez_compressed(file, **{name: array.astype(np.float16) for name, array in arrays.items()})

    def inspect(self, face: Face) -> tuple[Look, Occlusion]:
        look = Look.at(face.image, face.landmarks, self._warp)
        occlusion = CoverJudge(self.judge_hidden, self.judge_output)(look)
        for step in {Occlusion.LOWER: self.lower_steps, Occlusion.EYES: self.eyes_steps}.get(occlusion, ()):
            look = Look.at(face.image, steadied(look, step, self.slip_modes), self._warp)
        return look, occlusion

    @property
    def dimensions(self) -> int:
        return self.cohort.shape[2]

    def blocks(self, look: Look) -> Floats:
        """``(blocks, dimensions)``, each of length 1. Each row of cells has its own LDA, then each block."""
        rows = unit_length((look.rows()[:, None] @ self.row_axes)[:, 0] + self.row_offsets)
        shape = unit_length(affine(look.shape(), self.shape_axes))
        vectors = [
            affine(np.append(rows[block.rows], shape), axes)
            for block, axes in zip(BLOCKS, self.block_axes, strict=True)
        ]
        return unit_length(np.array(vectors))

    def odd_light(self, thumbnail: Image, occlusion: Occlusion) -> Floats:
        """How the light on the clear part differs from the usual. Its length is about 1 on a news photo."""
        odd = ((light_pattern(thumbnail) - self.light_mean) / self.light_spread)[
            BLOCKS[WIDEST[occlusion]].rows
        ]
        return (odd - odd.mean()).ravel() / np.float32(math.sqrt(odd.size))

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
    def _corner_weights(self) -> Floats:
        corners = [(x, CELL * row) for row in range(ROWS + 1) for x in (0, WIDTH / 2, WIDTH)]
        return self._warp.weights(np.array(corners, np.float32))
