"""Tells whether a head turns or tilts on its shoulders, which needs no background.

A photo turns as a whole, so its shoulders turn as far as its head, or grow narrower as it does.
"""

import math
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.align import Affine, Points
from accessctl.vision.face import Face
from accessctl.vision.frame import Image

_FACE_PIXELS = 48
"""Larger faces are shrunk to this width. Distances in pixels are measured after that."""
_MIN_STEP_SECONDS, _RUN_SECONDS = 0.05, 1.0

_MIN_TILT, _MIN_TURN = 12, 25
"""Degrees. The mesh is less sure of a turn, which a print can also fake a little."""
_MAX_JUMP, _MAX_RETREAT = 0.8, 0.1
"""The shares of a movement that two steps may make up, and that one may go back."""
_MIN_TRAVEL = 0.12
"""In face widths: how far the face must go from where the shoulders would have taken it."""

_TORSO = np.array([[-1.7, 1.1], [1.7, 2.4]])
"""Two corners, in face widths from the face's centre."""
_MAX_CORNERS, _MIN_CORNERS = 60, 10
_MIN_TOGETHER, _MAX_SLIP = 0.5, 1.5
_PARTS, _MIN_A_PART = [-np.inf, -0.5, 0.5, np.inf], 2
"""Corners must lie on the chest and on both shoulders, or they may be those of the room around a card."""
_MAX_STRETCH = 0.08


@dataclass(frozen=True, eq=False)
class _Pose:
    time: float
    image: Image
    scale: float
    centre: NDArray[np.float64]
    width: float
    roll: float
    yaw: float

    @cached_property
    def grey(self) -> Image:
        small = cv2.resize(self.image, None, fx=self.scale, fy=self.scale)
        return cast(Image, cv2.cvtColor(small, cv2.COLOR_BGR2GRAY))


class NeckWatch:
    """Watches one track. The shoulders are looked at only once the head has moved far enough."""

    def __init__(self) -> None:
        self._poses: deque[_Pose] = deque()
        self._scale: float | None = None

    def has_head_turned(self, face: Face, time: float) -> bool:
        """Whether it did in the moments up to this frame."""
        poses = self._poses
        if poses and time - poses[-1].time < _MIN_STEP_SECONDS:
            return False
        poses.append(self._pose(face, time))
        while time - poses[0].time > _RUN_SECONDS:
            poses.popleft()
        for angles, least in (([p.roll for p in poses], _MIN_TILT), ([p.yaw for p in poses], _MIN_TURN)):
            if max(angles) - min(angles) < least:
                continue
            start = int(np.abs(np.subtract(angles, angles[-1])).argmax())
            if _is_gradual(angles[start:], least) and _left_the_shoulders(list(poses)[start:]):
                return True
        return False

    def _pose(self, face: Face, time: float) -> _Pose:
        scale = self._scale = self._scale or min(1, _FACE_PIXELS / face.size)
        square = face.surround
        centre = scale * np.array([square.x, square.y])
        return _Pose(time, face.image, scale, centre, scale * face.size, math.degrees(square.angle), face.yaw)


def _is_gradual(angles: list[float], least: float) -> bool:
    """Whether it went one way, in three steps or more. A cut between two photos takes two at most."""
    whole = angles[-1] - angles[0]
    if abs(whole) < least:
        return False
    steps = np.sort(np.diff(angles) / whole)
    return bool(steps[0] >= -_MAX_RETREAT and steps[-2:].sum() <= _MAX_JUMP)


def _left_the_shoulders(poses: list[_Pose]) -> bool:
    first, last = poses[0], poses[-1]
    if (torso := _torso_motion(poses)) is None:
        return False
    if math.dist(torso @ (*first.centre, 1), last.centre) < _MIN_TRAVEL * last.width:
        return False
    most, least = np.linalg.svd(torso[:, :2], compute_uv=False)
    if most > (1 + _MAX_STRETCH) * least:
        return False
    lean = math.degrees(math.atan2(torso[1, 0] - torso[0, 1], torso[0, 0] + torso[1, 1]))
    return abs(last.roll - first.roll - lean) >= _MIN_TILT or abs(last.yaw - first.yaw) >= _MIN_TURN


def _torso_motion(poses: list[_Pose]) -> Affine | None:
    """None unless most of it could be followed, and moved as one."""
    first = poses[0]
    corner, far_corner = (first.centre + first.width * _TORSO).astype(int).tolist()
    mask = cv2.rectangle(np.zeros_like(first.grey), corner, far_corner, (1,), cv2.FILLED)
    corners = cast(Points | None, cv2.goodFeaturesToTrack(first.grey, _MAX_CORNERS, 0.02, 5, mask=mask))
    if corners is None or len(corners) < _MIN_CORNERS:
        return None
    here = there = corners[:, 0]
    for before, after in pairwise(poses):
        found, _, _ = cv2.calcOpticalFlowPyrLK(
            before.grey, after.grey, there, there.copy(), winSize=(11, 11), maxLevel=2
        )
        there = cast(Points, found)
    motion, fits = cv2.estimateAffine2D(here, there, ransacReprojThreshold=_MAX_SLIP)
    if motion is None or fits.sum() < max(_MIN_CORNERS, _MIN_TOGETHER * len(here)):
        return None
    counts, _ = np.histogram((here[fits.ravel() > 0, 0] - first.centre[0]) / first.width, _PARTS)
    return cast(Affine, motion) if counts.min() >= _MIN_A_PART else None
