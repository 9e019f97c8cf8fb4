"""Warps a face smoothly onto the mean face, so that each pixel shows the same place on everybody."""

import math
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.features.pixels import Floats
from accessctl.vision.align import Points
from accessctl.vision.frame import Image

WIDTH, HEIGHT = 96, 128

# The mean face has its eyes at x = -0.5 and x = 0.5 on y = 0. This takes in the hairline and the chin.
_LEFT, _TOP = -1.25, -1.4
_PIXEL = -2 * _LEFT / WIDTH
_STEP = 8  # The warp is worked out every so many pixels, and interpolated between.
_STIFFNESS = 0.3  # A warp that met every landmark would copy the mesh's noise and erase the face's shape.


class FrontalWarp:
    """A spline through the landmarks. It is linear in them, so each face costs one small product."""

    def __init__(self, mean_face: Points) -> None:
        self.mean_face = mean_face
        self._anchors = mean_face[:, :2].astype(np.float64)
        across, down = (np.arange(-_STEP / 2, length + _STEP, _STEP) for length in (WIDTH, HEIGHT))
        self._grid_shape = (len(down), len(across), 2)
        self._grid_weights = self.weights(np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2))

    def weights(self, pixels: Points) -> Floats:
        """The matrix that takes a face's landmarks to where these frontal pixels lie in its picture."""
        count = len(self._anchors)
        at_anchors = self._basis(self._anchors)
        system = np.vstack([at_anchors, np.hstack([at_anchors[:, count:].T, np.zeros((3, 3))])])
        system[:count, :count] += _STIFFNESS * np.eye(count)
        wanted = self._basis(pixels * _PIXEL + (_LEFT, _TOP))
        return np.ascontiguousarray(np.linalg.solve(system, wanted.T)[:count].T, np.float32)

    def __call__(self, image: Image, landmarks: Points) -> Image:
        """Grey, ``(HEIGHT, WIDTH)``."""
        grid = (self._grid_weights @ landmarks)[:, :2]
        x, y, width, height = cv2.boundingRect(np.ascontiguousarray(grid))
        left, top = min(max(x, 0), image.shape[1] - 1), min(max(y, 0), image.shape[0] - 1)
        part = image[top : max(y + height, top) + 1, left : max(x + width, left) + 1]
        grey = cv2.cvtColor(part, cv2.COLOR_BGR2GRAY) if part.ndim == 3 else part
        grid = (grid - np.array([left, top], np.float32)).reshape(self._grid_shape)
        middle = grid[:, grid.shape[1] // 2]
        scale = math.dist(middle[0], middle[-1]) / (HEIGHT + _STEP)
        while scale > 2.4:
            grey, grid, scale = cv2.pyrDown(grey), grid / 2, scale / 2
        if scale > 1.2:
            grey = cv2.GaussianBlur(grey, (5, 5), 0.42 * math.sqrt(scale**2 - 1))
        places = cv2.resize(grid, None, fx=_STEP, fy=_STEP)[_STEP:-_STEP, _STEP:-_STEP]
        frontal = cv2.remap(grey, places, np.empty(0), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return cast(Image, frontal)

    def _basis(self, places: NDArray[Any]) -> NDArray[np.float64]:
        distances = np.linalg.norm(places[:, None] - self._anchors, axis=2)
        return np.column_stack([-distances, np.ones(len(places)), places])


def rotation_onto(points: Points, target: Points) -> Floats:
    """The turn in space that best lays centred ``points`` on centred ``target``."""
    left, _, right = np.linalg.svd(points.T @ target)
    return left @ right
