"""A face warped to the front and described by its texture, before anything learned is applied."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.features.frontal import FrontalWarp, rotation_onto
from accessctl.recognition.features.pixels import Floats, unit_length
from accessctl.recognition.features.texture import CHANNELS, COLUMNS, ROWS, texture
from accessctl.recognition.match import Occlusion
from accessctl.vision.align import Points, fit_similarity, move
from accessctl.vision.face import Face
from accessctl.vision.frame import Image

THUMBNAIL_SIZE = (36, 48)

_TURN_WEIGHT = 0.03  # Per degree of yaw. The half that faces the camera counts for more.
_SHAPE_POINTS = np.s_[::3]
_OVERVIEW_ROWS = np.s_[2:15]


@dataclass(frozen=True, eq=False)
class Look:
    """One face as the features see it. Only the mean face was learned."""

    landmarks: Points
    frontal: Image
    cells: Floats
    """``(2, ROWS, channels, COLUMNS)``: the left half of the face and the mirrored right half."""
    mean_face: Points

    @classmethod
    def at(cls, image: Image, landmarks: Points, warp: FrontalWarp) -> Self:
        frontal = warp(image, landmarks)
        return cls(landmarks, frontal, texture(frontal), warp.mean_face)

    @cached_property
    def folded(self) -> Floats:
        """``(ROWS, COLUMNS, channels)``: both halves in one, so that a mirrored picture gives the same."""
        left = 0.5 + 0.5 * math.tanh(_TURN_WEIGHT * Face(self.frontal, self.landmarks).yaw)
        return np.ascontiguousarray((left * self.cells[0] + (1 - left) * self.cells[1]).swapaxes(1, 2))

    def shape(self) -> Floats:
        """The mesh with its place, size and pose taken out."""
        points = self.landmarks[_SHAPE_POINTS]
        points = points - points.mean(axis=0)
        return unit_length((points @ rotation_onto(points, self.mean_face[_SHAPE_POINTS])).ravel())

    def coarse(self) -> Floats:
        """``(2, ROWS / 2, CHANNELS, COLUMNS / 2)``: the coarser texture, in cells of twice the side."""
        coarse = self.cells[:, :, CHANNELS:]
        coarse = coarse[:, ::2] + coarse[:, 1::2]
        return coarse[..., ::2] + coarse[..., 1::2]

    def brightness(self) -> Floats:
        """``(2, ROWS, COLUMNS)``: the logarithm of each cell's level, less the mean of all."""
        levels = cv2.resize(self.frontal, (2 * COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        logarithms = np.log(levels + np.float32(8))
        return np.stack([logarithms[:, :COLUMNS], logarithms[:, : COLUMNS - 1 : -1]]) - logarithms.mean()

    def overview(self, occlusion: Occlusion) -> Floats:
        """What the networks that judge a picture's condition are shown: coarse texture, light and cover."""
        texture_cells, cover = self.folded[_OVERVIEW_ROWS, :, CHANNELS:], [occlusion is one for one in WIDEST]
        return np.concatenate(
            [texture_cells.ravel(), 0.2 * self.brightness().ravel(), cover], dtype=np.float32
        )

    def thumbnail(self) -> Image:
        return np.asarray(cv2.resize(self.frontal, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA), np.uint8)

    def to_mean_face(self) -> NDArray[np.float64]:
        return fit_similarity(self.landmarks, self.mean_face)

    def pose(self) -> Floats:
        return move(self.landmarks[_SHAPE_POINTS], self.to_mean_face())[:, :2].ravel()
