"""Notices when the whole background moves, as it does on a screen that somebody holds before the lens."""

import math
from collections import deque
from collections.abc import Iterable
from typing import cast

import cv2
import numpy as np

from accessctl.vision.align import Points
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.scene import background_mask

_WIDTH = 320
"""The picture is shrunk to this. Distances in pixels are measured after that."""
_STEP_SECONDS, _KEPT_FRAMES = 0.3, 3
_MAX_CORNERS, _MIN_CORNERS = 80, 10
_MIN_SHIFT = 0.5
_MAX_SLIP = 0.7
_MIN_MOVED, _MIN_TOGETHER = 0.8, 0.55
_MAX_TRIES = 100
"""It is all but sure to find a motion that so many corners share."""
_MIN_SPAN = 0.5
"""The corners that move must span this share of the picture's width, which one passer-by does not."""


class SwayWatch:
    """Keeps a few of one track's frames, and looks into them only when it is asked."""

    def __init__(self) -> None:
        self._earlier: deque[Image] = deque(maxlen=_KEPT_FRAMES)
        self._kept_at = -math.inf

    def keep(self, image: Image, time: float) -> None:
        if time - self._kept_at >= _STEP_SECONDS:
            self._earlier.append(image)
            self._kept_at = time

    def has_swayed(self, image: Image, everybody: Iterable[Face]) -> bool:
        """Whether what is behind these people has moved in the last second or so."""
        grey = _shrunk(image)
        mask = background_mask(everybody, grey.shape, _WIDTH / image.shape[1]).astype(np.uint8)
        corners = cv2.goodFeaturesToTrack(grey, _MAX_CORNERS, 0.02, 10, mask=mask, blockSize=5)
        if corners is None or len(corners) < _MIN_CORNERS:
            return False
        others = (_shrunk(earlier) for earlier in self._earlier if earlier is not image)
        return any(_have_moved(cast(Points, corners[:, 0]), grey, other) for other in others)


def _shrunk(image: Image) -> Image:
    scale = _WIDTH / image.shape[1]
    small = cv2.cvtColor(cv2.resize(image, None, fx=scale, fy=scale), cv2.COLOR_BGR2GRAY)
    return cast(Image, cv2.GaussianBlur(small, (3, 3), 0))


def _have_moved(here: Points, grey: Image, other: Image) -> bool:
    """Whether most corners have moved, and all in the way that one flat thing would."""
    there, _, _ = cv2.calcOpticalFlowPyrLK(grey, other, here, here.copy(), winSize=(11, 11), maxLevel=2)
    has_moved = np.hypot(*(there - here).T) >= _MIN_SHIFT
    if has_moved.mean() < _MIN_MOVED:
        return False
    _, fits = cv2.findHomography(here, there, cv2.RANSAC, _MAX_SLIP, maxIters=_MAX_TRIES)
    if fits is None:
        return False
    together = has_moved & (fits.ravel() > 0)
    return bool(together.mean() >= _MIN_TOGETHER and np.ptp(here[together, 0]) >= _MIN_SPAN * _WIDTH)
