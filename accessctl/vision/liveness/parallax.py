"""Tells whether a head moves while its surroundings stay where they are.

A door's camera is fixed. A photo that fills its view moves as a whole or not at all, however it is
tilted or bent, while nobody can hold their head still against the wall behind them.
"""

import math
from enum import Enum, auto
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.align import Points
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.liveness.surroundings import Surroundings, detail_of
from accessctl.vision.patches import Levels

_FACE_PIXELS = 96
"""Larger faces are shrunk to this width. Distances in pixels are measured after that."""
_REACH = 2.4
"""How far the surroundings reach, in face widths from the face's centre."""
# Brows, eye corners, nose and lips.
_FACE_POINTS = [70, 105, 107, 336, 334, 300, 33, 133, 362, 263, 168, 48, 98, 2, 327, 278, 61, 291, 0, 17]

_MIN_STEP_SECONDS = 0.05
_RUN_SECONDS, _MIN_RUN_FRAMES = 1.0, 8
"""The same points are followed for this long, and for at least so many frames of a slow camera."""
_MIN_LIKENESS = 0.7

_MIN_SHIFT = 0.3
_MAX_JUMP = 0.85
"""Two steps may make up this share of a movement. A cut between two photos makes all of it in two."""
_MAX_RETREAT = 0.1
_MIN_SCENE_SHIFT = 0.7


class Motion(Enum):
    UNCLEAR = auto()
    """Nothing moved, or there is nothing around the head to compare it with."""
    HEAD = auto()
    """The head moved, and its surroundings did not."""
    SCENE = auto()
    """The surroundings moved with the head: this is a picture in somebody's hand, or the camera shakes."""


class ParallaxWatch:
    """Watches one track."""

    def __init__(self) -> None:
        self._run: _Run | None = None
        self._seen_at = -math.inf

    def measure(self, face: Face, time: float) -> Motion | None:
        """What moved in the moments up to this frame. None for a frame that was not measured."""
        if time - self._seen_at < _MIN_STEP_SECONDS:
            return None
        self._seen_at, run = time, self._run
        motion = run.motion() if run and run.follow(face.image) else None
        if not run or not motion or (time - run.began > _RUN_SECONDS and run.frames >= _MIN_RUN_FRAMES):
            self._run = _Run(face, time)
        return motion


class _Run:
    """Follows points on a face for a moment, through one fixed window on the camera's picture."""

    def __init__(self, face: Face, time: float) -> None:
        self.began = time
        centre, reach = np.array([face.surround.x, face.surround.y]), _REACH * face.size
        (left, top), (right, bottom) = np.maximum([centre - reach, centre + reach], 0).astype(int)
        self._window, self._scale = np.s_[top:bottom, left:right], min(1, _FACE_PIXELS / face.size)
        self._points = ((face.landmarks[_FACE_POINTS, :2] - (left, top)) * self._scale).astype(np.float32)
        self._centre, self._width = (centre - (left, top)) * self._scale, face.size * self._scale
        self._details = [self._cut(face.image)]
        self._first = _texture(self._details[0])
        self._shifts = [np.zeros_like(self._points)]
        """For each frame, how far each point is from where it began. NaN where it was hidden."""
        self._heads = [np.zeros(2)]
        """The same for the head as a whole."""

    @property
    def frames(self) -> int:
        return len(self._heads)

    def follow(self, image: Image) -> bool:
        """False once the face no longer looks as it did in the first frame."""
        detail = self._cut(image)
        latest, guess = _texture(detail), (self._points + self._heads[-1]).astype(np.float32)
        found, _, _ = cv2.calcOpticalFlowPyrLK(
            self._first,
            latest,
            self._points,
            guess,
            winSize=(13, 13),
            maxLevel=2,
            criteria=(3, 12, 0.01),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        is_same = _likeness(self._first, self._points, latest, found) > _MIN_LIKENESS
        if is_same.mean() < 0.5:
            return False
        shifts = np.where(is_same[:, None], found - self._points, np.float32("nan"))
        self._heads.append(self._heads[-1] + _median(shifts - self._shifts[-1]))
        self._shifts.append(shifts)
        self._details.append(detail)
        return True

    def motion(self) -> Motion:
        distances = np.hypot(*(self._heads[-1] - np.array(self._heads)).T)
        starts = np.argsort(-distances).tolist()
        if distances[starts[0]] >= _MIN_SCENE_SHIFT and self._surroundings(starts[0]).came_along:
            return Motion.SCENE
        start = next((at for at in starts if distances[at] >= _MIN_SHIFT and self._has_glided(at)), None)
        return Motion.HEAD if start is not None and self._surroundings(start).stayed else Motion.UNCLEAR

    def _has_glided(self, start: int) -> bool:
        """Whether the whole face has gone one way since that frame, in three steps or more."""
        path = np.array(self._heads[start:]) - self._heads[start]
        forward = path[-1] / (path[-1] @ path[-1])
        steps = np.sort(np.diff(path @ forward))
        if steps[0] < -_MAX_RETREAT or steps[-2:].sum() > _MAX_JUMP:
            return False
        # A hand or a glint that passes over a photo moves only some of the points.
        along = (self._shifts[-1] - self._shifts[start]) @ forward
        return bool(np.mean(np.abs(along - 1) < 0.7) >= 0.65)

    def _surroundings(self, start: int) -> Surroundings:
        shift, centre = self._heads[-1] - self._heads[start], self._centre + self._heads[-1]
        return Surroundings(self._details[start], self._details[-1], shift, centre, self._width)

    def _cut(self, image: Image) -> Levels:
        grey = cv2.cvtColor(image[self._window], cv2.COLOR_BGR2GRAY)
        return detail_of(cv2.resize(grey, None, fx=self._scale, fy=self._scale, interpolation=cv2.INTER_AREA))


def _median(shifts: Points) -> NDArray[np.float64]:
    known = shifts[~np.isnan(shifts[:, 0])]
    return np.median(known, axis=0) if len(known) else np.zeros(2)


def _texture(detail: Levels) -> Image:
    return cast(Image, cv2.addWeighted(detail, 60, detail, 0, 128, dtype=cv2.CV_8U))


def _likeness(first: Image, here: Points, latest: Image, there: cv2.typing.MatLike) -> Points:
    """The correlation of the patches around each pair of points."""
    grid = np.mgrid[-5:6, -5:6].reshape(2, -1).T.astype(np.float32)
    before, after = (
        cv2.remap(image, points[:, None] + grid, np.empty(0), cv2.INTER_LINEAR).astype(np.float32)
        for image, points in ((first, here), (latest, there))
    )
    before, after = (patches - patches.mean(axis=1, keepdims=True) for patches in (before, after))
    return (before * after).sum(axis=1) / (np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1) + 1)
