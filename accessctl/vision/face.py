"""A face that was found: the picture it is in, and MediaPipe's 468 points on it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accessctl.vision.align import Points, Square, move, warp
from accessctl.vision.frame import Image

# Mesh points. Left and right are as the picture shows them.
LEFT_EYE_OUTER, RIGHT_EYE_OUTER = 33, 263
LEFT_CHEEK, RIGHT_CHEEK = 234, 454
FOREHEAD, CHIN = 10, 152

PORTRAIT_SIDE = 224


@dataclass(frozen=True, eq=False)
class Face:
    image: Image
    landmarks: Points
    """``(468, 3)``: x and y in the picture's pixels, and depth on the same scale, growing away."""
    presence: float = math.inf
    """The mesh's logit that this is a face: far above 0 for a bare one, and near 0 behind a mask."""

    @cached_property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        x, y = self.landmarks[:, 0], self.landmarks[:, 1]
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    @cached_property
    def size(self) -> float:
        """The width from cheek to cheek in pixels, whichever way the head is turned."""
        return math.hypot(*self._span(LEFT_CHEEK, RIGHT_CHEEK))

    @property
    def yaw(self) -> float:
        """Degrees that the head is turned towards the picture's right, which is the person's own left."""
        x, y, depth = self._span(LEFT_CHEEK, RIGHT_CHEEK)
        return math.degrees(math.atan2(depth, math.hypot(x, y)))

    @property
    def pitch(self) -> float:
        """Degrees that the head is tipped down."""
        x, y, depth = self._span(FOREHEAD, CHIN)
        return math.degrees(math.atan2(depth, math.hypot(x, y)))

    @cached_property
    def surround(self) -> Square:
        """The square, upright to the eyes and half again as large as the face, that the mesh model wants."""
        left, top, right, bottom = self.box
        x, y, _ = self._span(LEFT_EYE_OUTER, RIGHT_EYE_OUTER)
        side = 1.5 * max(right - left, bottom - top)
        return Square((left + right) / 2, (top + bottom) / 2, side, math.atan2(y, x))

    def holds(self, x: float, y: float) -> bool:
        left, top, right, bottom = self.box
        return left <= x <= right and top <= y <= bottom

    def portrait(self) -> "Face":
        """The same face cut out upright, never enlarged: all that is kept of an enrolled picture."""
        side = min(PORTRAIT_SIDE, round(self.surround.side))
        transform = self.surround.onto(side)
        return Face(warp(self.image, transform, side, side), move(self.landmarks, transform))

    def _span(self, start: int, end: int) -> list[float]:
        return np.subtract(self.landmarks[end], self.landmarks[start]).tolist()
