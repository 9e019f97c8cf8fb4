"""Follows several faces from frame to frame. A track is one face, seen without a break."""

import itertools
import math
from typing import cast

import cv2
import numpy as np

from accessctl.vision import finder
from accessctl.vision.align import Square
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame, Image

LONGEST_GAP = 1.0
"""Seconds between frames. After a longer gap a face in the same place may be somebody else's."""

_THUMBNAIL_WIDTH = 80
_CHANGED_LEVEL = 12
_CHANGED_CELLS = 3
# Seconds between searches of one window.
_WHILE_STILL = 2.0
_WHILE_TRACKING = 0.4


class Tracker:
    def __init__(self, smallest_face: float = finder.SMALLEST_FACE) -> None:
        self._smallest_face = smallest_face
        self._numbers = itertools.count(1)
        self._tracks: dict[int, Face] = {}
        self._windows: list[_Window] = []
        self._shape: tuple[int, ...] = ()
        self._time = -math.inf

    def update(self, frame: Frame) -> dict[int, Face]:
        """The faces in this frame by track number. A number that drops out never comes back."""
        if frame.image.shape != self._shape or not 0 <= frame.time - self._time <= LONGEST_GAP:
            self._start_over(frame.image)
        self._time = frame.time
        followed = self._follow(frame.image)
        if len(followed) < len(self._tracks):
            for window in self._windows:
                window.searched_at = -math.inf
        self._tracks = followed
        for face in finder.search(frame.image, self._windows_due(frame), list(followed.values())):
            self._tracks[next(self._numbers)] = face
        return dict(self._tracks)

    def _start_over(self, image: Image) -> None:
        height, width = image.shape[:2]
        squares = [finder.whole_window(width, height), *finder.tiles(width, height, self._smallest_face)]
        self._windows = [_Window(square, _THUMBNAIL_WIDTH / width) for square in squares]
        self._shape = image.shape
        self._tracks = {}

    def _follow(self, image: Image) -> dict[int, Face]:
        moved = {
            number: finder.networks().mesh(image, face.surround) for number, face in self._tracks.items()
        }
        found = {number: face for number, face in moved.items() if face}
        # When faces cross, nobody can say which track went with which, so both end.
        return {
            number: face
            for number, face in found.items()
            if not any(other is not face and finder.overlap(face, other) for other in found.values())
        }

    def _windows_due(self, frame: Frame) -> list[Square]:
        """Detection costs more than all else, so it runs where the scene changed, two windows at most."""
        pause = _WHILE_TRACKING if self._tracks else 0.0
        rested = [window for window in self._windows if frame.time - window.searched_at > pause]
        if not rested:
            return []
        thumbnail = _thumbnail(frame.image)
        due = [window for window in rested if window.is_due(thumbnail, frame.time)]
        chosen = sorted(due, key=lambda window: (window is not self._windows[0], window.searched_at))[:2]
        for window in chosen:
            window.searched_at, window.looked_like = frame.time, thumbnail
        return [window.square for window in chosen]


class _Window:
    """A part of the frame, and how the frame looked when that part was last searched."""

    def __init__(self, square: Square, scale: float) -> None:
        self.square = square
        self.searched_at = -math.inf
        self.looked_like: Image | None = None
        x, y, half = square.x * scale, square.y * scale, square.side * scale / 2
        self._cells = np.s_[
            max(0, int(y - half)) : int(y + half) + 1, max(0, int(x - half)) : int(x + half) + 1
        ]

    def is_due(self, thumbnail: Image, time: float) -> bool:
        if self.looked_like is None or time - self.searched_at >= _WHILE_STILL:
            return True
        change = cv2.absdiff(thumbnail[self._cells], self.looked_like[self._cells])
        return np.count_nonzero(change > _CHANGED_LEVEL) >= _CHANGED_CELLS


def _thumbnail(image: Image) -> Image:
    """Small and grey. Each cell averages sixteen samples, which keeps sensor noise from counting as change."""
    width = _THUMBNAIL_WIDTH
    height = max(1, round(width * image.shape[0] / image.shape[1]))
    samples = cv2.resize(image, (4 * width, 4 * height), interpolation=cv2.INTER_NEAREST)
    grey = cv2.cvtColor(samples, cv2.COLOR_BGR2GRAY)
    return cast(Image, cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA))
