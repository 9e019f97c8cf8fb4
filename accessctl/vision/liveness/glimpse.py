"""A face at one size and contrast, and the laying of one such picture exactly over another."""

import math
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from accessctl.vision.align import Points, Square, move
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.patches import Levels, cut_levels

SIDE = 112
FACE_WIDTH = 88
"""Pixels from cheek to cheek. All lengths in this package are on this scale, about 1.6 mm to a pixel."""

_BRIDGE = [33, 133, 362, 263, 168, 6, 197, 195]
_BRIDGE_ABOVE_CENTRE = 24
_MIDDLE = np.s_[16:92, 26:86]
# Brows, nose and cheeks: what neither a blink nor a word moves much.
_ANCHORS = [70, 105, 107, 9, 336, 334, 300, 168, 197, 5, 48, 98, 2, 327, 278, 101, 330, 205, 425]
_MAX_SLIP = 0.6
_MAX_STRAIN = 0.06


@dataclass(frozen=True, slots=True, eq=False)
class Glimpse:
    levels: Levels
    """In units of the face's own contrast."""
    texture: Image
    """The fine detail alone, which can be followed whatever the light does."""
    points: Points
    """The mesh in this picture's pixels, without depth."""

    @classmethod
    def of(cls, face: Face) -> "Glimpse":
        angle, scale = face.surround.angle, face.size / FACE_WIDTH
        x, y = face.landmarks[_BRIDGE, :2].mean(axis=0).tolist()
        drop = _BRIDGE_ABOVE_CENTRE * scale
        square = Square(x - drop * math.sin(angle), y + drop * math.cos(angle), SIDE * scale, angle)
        levels = cut_levels(face.image, square, SIDE)
        detail = levels - cv2.blur(levels, (15, 15))
        contrast = cv2.meanStdDev(detail[_MIDDLE])[1].item() + 1e-3
        texture = cv2.addWeighted(detail, 35 / contrast, detail, 0, 128, dtype=cv2.CV_8U)
        points = move(face.landmarks[:, :2], square.onto(SIDE))
        return cls(cast(Levels, levels / contrast), cast(Image, texture), points)

    def overlay(self, other: "Glimpse") -> Levels | None:
        """The other's levels brought onto this one's, unless the face bent, turned or jumped between them.

        The mesh is not trusted for this: it wobbles by more than an eyelid moves, on prints most of all.
        """
        here = self.points[_ANCHORS]
        there, _, _ = cv2.calcOpticalFlowPyrLK(
            self.texture,
            other.texture,
            here,
            here.copy(),
            winSize=(13, 13),
            maxLevel=2,
            criteria=(3, 8, 0.03),
        )
        transform, _ = cv2.estimateAffine2D(here, there, method=cv2.LMEDS, refineIters=3)
        if transform is None:
            return None
        slips = np.sort(np.hypot(*(here @ transform[:, :2].T + transform[:, 2] - there).T))
        strain = np.abs(transform[:, :2] - np.eye(2)).max()
        if slips[len(slips) // 2] > _MAX_SLIP or strain > _MAX_STRAIN:
            return None
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        laid = cv2.warpAffine(other.levels, transform, (SIDE, SIDE), None, flags, cv2.BORDER_REPLICATE)
        return cast(Levels, laid)
