"""Tells whether a head moves while its surroundings stay where they are.

A door's camera is fixed. A photo that fills its view moves as a whole or not at all, however it is
tilted or bent, while nobody can hold their head still against the wall behind them.
"""

import math
from collections import deque
from functools import cached_property
from statistics import median
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.align import Points, fit_similarity
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.liveness.surroundings import Around, Surroundings, detail_of
from accessctl.vision.patches import Levels

_FACE_PIXELS = 64
"""Larger faces are shrunk to this width. Distances in pixels are measured after that."""
_FACE_REACH, _REACH = 1.3, 5.0
"""How far the face is followed, and how far its surroundings reach, in face widths from the face's centre."""
# Brows, eye corners, nose and lips.
_FACE_POINTS = [70, 105, 107, 336, 334, 300, 33, 133, 362, 263, 168, 48, 98, 2, 327, 278, 61, 291, 0, 17]

_MIN_STEP_SECONDS = 0.05
_RUN_SECONDS, _MIN_RUN_FRAMES = 1.0, 8
"""The same points are followed for this long, and for at least so many frames of a slow camera."""
_MIN_LIKENESS = 0.7
_PATCH = np.mgrid[-5:6, -5:6].reshape(2, -1).T.astype(np.float32)

_MIN_SHIFT = 0.35
_MAX_JUMP = 0.88
"""Two steps may make up this share of a movement. A cut between two photos makes all of it in two."""
_MAX_RETREAT = 0.1
_MIN_FOLLOWERS = 0.65
"""The share of the face's points that must go along. A hand or a glint over a photo moves only some."""
_MEMORY_SECONDS = 2.0
"""Each movement is weighed with those of this long before it, so that a photo cannot wait for a lucky one."""

_Area = tuple[slice, slice]


class ParallaxWatch:
    """Watches one track."""

    def __init__(self) -> None:
        self._run: _Run | None = None
        self._seen_at = -math.inf
        self._movements: deque[tuple[float, Around]] = deque()

    def has_head_moved(self, face: Face, time: float) -> bool:
        """Whether it did in the moments up to this frame."""
        if time - self._seen_at < _MIN_STEP_SECONDS:
            return False
        self._seen_at, run = time, self._run
        is_followed = run is not None and run.follow(face.image)
        if not run or not is_followed or (time - run.began > _RUN_SECONDS and run.frames >= _MIN_RUN_FRAMES):
            self._run = _Run(face, time)
        if not (run and is_followed and (surroundings := run.surroundings())):
            return False
        self._movements.append((time, latest := surroundings.judge()))
        while time - self._movements[0][0] > _MEMORY_SECONDS:
            self._movements.popleft()
        recent = [around for _, around in self._movements]
        is_outvoted = Around.TORE in recent or recent.count(Around.CAME_ALONG) > recent.count(Around.STAYED)
        return latest is Around.STAYED and not is_outvoted


class _Shot:
    """One frame. Its surroundings are prepared only if the head turns out to have moved."""

    def __init__(self, image: Image, window: _Area, face_area: _Area, scale: float) -> None:
        self._window, self._scale = image[window], scale
        detail = self._detail_of(image[face_area])
        self.face = cast(Image, cv2.addWeighted(detail, 60, detail, 0, 128, dtype=cv2.CV_8U))

    @cached_property
    def detail(self) -> Levels:
        return self._detail_of(self._window)

    def _detail_of(self, part: Image) -> Levels:
        grey = cv2.cvtColor(part, cv2.COLOR_BGR2GRAY)
        return detail_of(cv2.resize(grey, None, fx=self._scale, fy=self._scale, interpolation=cv2.INTER_AREA))


class _Run:
    """Follows points on a face for a moment, through one fixed window on the camera's picture."""

    def __init__(self, face: Face, time: float) -> None:
        self.began = time
        centre, self._scale = np.array([face.surround.x, face.surround.y]), min(1, _FACE_PIXELS / face.size)
        corner, self._window = _area(centre, _REACH * face.size)
        self._centre, self._width = (centre - corner) * self._scale, face.size * self._scale
        face_corner, self._face_area = _area(centre, _FACE_REACH * face.size)
        self._face_corner = (face_corner - corner) * self._scale
        self._points = ((face.landmarks[_FACE_POINTS, :2] - face_corner) * self._scale).astype(np.float32)
        self._shots = [self._cut(face.image)]
        self._shifts = [np.zeros_like(self._points)]
        """For each frame, how far each point is from where it began. NaN where it was hidden."""
        self._heads = [np.zeros(2)]
        """The same for the head as a whole."""

    @property
    def frames(self) -> int:
        return len(self._heads)

    def follow(self, image: Image) -> bool:
        """False once the face no longer looks as it did in the first frame."""
        first, latest = self._shots[0], self._cut(image)
        found, _, _ = cv2.calcOpticalFlowPyrLK(
            first.face,
            latest.face,
            self._points,
            (self._points + self._heads[-1]).astype(np.float32),
            winSize=(13, 13),
            maxLevel=2,
            criteria=(3, 12, 0.01),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        is_same = _likeness(first.face, self._points, latest.face, found) > _MIN_LIKENESS
        if is_same.mean() < 0.5:
            return False
        shifts = np.where(is_same[:, None], found - self._points, np.float32("nan"))
        self._heads.append(self._heads[-1] + _median(shifts - self._shifts[-1]))
        self._shifts.append(shifts)
        self._shots.append(latest)
        return True

    def surroundings(self) -> Surroundings | None:
        """Those of the head's longest glide up to the latest frame, if there is one."""
        distances = np.hypot(*(self._heads[-1] - np.array(self._heads)).T)
        starts = (at for at in np.argsort(-distances).tolist() if distances[at] >= _MIN_SHIFT)
        start = next(filter(self._has_glided, starts), None)
        if start is None:
            return None
        before, after = (self._points + self._face_corner + self._shifts[at] for at in (start, -1))
        is_known = ~np.isnan(before + after).any(axis=1)
        motion, centre = fit_similarity(before[is_known], after[is_known]), self._centre + self._heads[-1]
        return Surroundings(self._shots[start].detail, self._shots[-1].detail, motion, centre, self._width)

    def _has_glided(self, start: int) -> bool:
        """Whether the whole face has gone one way since that frame, in three steps or more."""
        path = np.array(self._heads[start:]) - self._heads[start]
        forward = path[-1] / (path[-1] @ path[-1])
        steps = np.sort(np.diff(path @ forward))
        if steps[0] < -_MAX_RETREAT or steps[-2:].sum() > _MAX_JUMP:
            return False
        along = (self._shifts[-1] - self._shifts[start]) @ forward
        return bool(np.mean(np.abs(along - 1) < 0.7) >= _MIN_FOLLOWERS)

    def _cut(self, image: Image) -> _Shot:
        return _Shot(image, self._window, self._face_area, self._scale)


def _area(centre: NDArray[np.float64], reach: float) -> tuple[NDArray[np.int_], _Area]:
    """The top left corner of the square around a point, and the square as an index."""
    corner, (right, bottom) = np.maximum([centre - reach, centre + reach], 0).astype(int)
    return corner, np.s_[corner[1] : bottom, corner[0] : right]


def _median(shifts: Points) -> NDArray[np.float64]:
    known = shifts[~np.isnan(shifts[:, 0])]
    return np.array([median(axis) for axis in known.T.tolist()]) if len(known) else np.zeros(2)


def _likeness(first: Image, here: Points, latest: Image, there: cv2.typing.MatLike) -> Points:
    """The correlation of the patches around each pair of points."""
    before, after = (
        cv2.remap(image, points[:, None] + _PATCH, np.empty(0), cv2.INTER_LINEAR).astype(np.float32)
        for image, points in ((first, here), (latest, there))
    )
    before, after = (patches - patches.mean(axis=1, keepdims=True) for patches in (before, after))
    return (before * after).sum(axis=1) / (np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1) + 1)
