"""Notices when the whole background moves, as it does on a screen that somebody holds before the lens."""

import math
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
_MIN_STEP_SECONDS, _RUN_SECONDS = 0.05, 1.0
_MAX_CORNERS, _MIN_CORNERS = 80, 10
_MIN_SHIFT = 0.5
_MAX_SLIP = 0.7
_MIN_MOVED, _MIN_TOGETHER = 0.8, 0.55
_MIN_SPAN = 0.5
"""The corners that move must span this share of the picture's width, which one passer-by does not."""


class SwayWatch:
    """Watches the corners behind one track."""

    def __init__(self) -> None:
        self._first: Image | None = None
        self._corners: Points | None = None
        self._began = self._seen_at = -math.inf

    def is_swaying(self, face: Face, time: float, others: Iterable[Face] = ()) -> bool:
        """``others`` are the people beside this one, who are no part of the background."""
        if time - self._seen_at < _MIN_STEP_SECONDS:
            return False
        self._seen_at, scale = time, _WIDTH / face.image.shape[1]
        small = cv2.resize(face.image, None, fx=scale, fy=scale)
        grey = cast(Image, cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), (3, 3), 0))
        has_moved = self._have_moved(grey)
        if time - self._began >= _RUN_SECONDS:
            mask = background_mask([face, *others], grey.shape, scale).astype(np.uint8)
            corners = cv2.goodFeaturesToTrack(grey, _MAX_CORNERS, 0.02, 10, mask=mask, blockSize=5)
            self._first, self._corners, self._began = grey, cast(Points | None, corners), time
        return has_moved

    def _have_moved(self, grey: Image) -> bool:
        """Whether most corners have moved, and all in the way that one flat thing would."""
        if self._first is None or self._corners is None or len(self._corners) < _MIN_CORNERS:
            return False
        here = self._corners[:, 0]
        there, _, _ = cv2.calcOpticalFlowPyrLK(
            self._first, grey, here, here.copy(), winSize=(11, 11), maxLevel=2
        )
        has_moved = np.hypot(*(there - here).T) >= _MIN_SHIFT
        if has_moved.mean() < _MIN_MOVED:
            return False
        _, fits = cv2.findHomography(here, there, cv2.RANSAC, _MAX_SLIP)
        if fits is None:
            return False
        together = has_moved & (fits.ravel() > 0)
        return bool(together.mean() >= _MIN_TOGETHER and np.ptp(here[together, 0]) >= _MIN_SPAN * _WIDTH)
