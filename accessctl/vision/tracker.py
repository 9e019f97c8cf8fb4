"""Follows several faces from frame to frame. A track is one face, seen without a break."""

import itertools
import math
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from accessctl.config.visit import Zone
from accessctl.vision import finder
from accessctl.vision.align import Square
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame, Image
from accessctl.vision.strobe import Region, Strobe
from accessctl.vision.track import Track

LONGEST_GAP = 1.0
"""Seconds between frames. After a longer gap a face in the same place may be somebody else's."""

_MIN_FIRST_PRESENCE = 0.0
"""A masked face may sink lower once it is followed. A pattern on a wall starts there, and stays for ever."""

_ZONE_MARGIN = 0.1
_LARGER = 1.2
"""When all tracks are taken, a face this many times as large as the smallest takes its place."""

_THUMBNAIL_WIDTH = 80
_CHANGED_LEVEL = 12
_CHANGED_CELLS = 3
# Seconds between searches: of the whole frame while it changes and is empty, of any other window
# that changes, and of one window after another while nothing does.
_WHILE_EMPTY = 0.06
_WHILE_CHANGING = 0.5
_WHILE_STILL = 5.0
_WHILE_DESERTED = 20.0
"""The same, once a second search of every window has found nobody in a picture that has not changed."""


@dataclass(slots=True)
class _Window:
    """A part of the frame, and how the frame looked when that part was last searched."""

    square: Square
    searched_at: float = -math.inf
    looked_like: Image | None = None


class Tracker:
    """Faces outside ``zone`` are not followed, so pictures on a wall cannot use up the tracks."""

    def __init__(self, smallest_face: float = finder.SMALLEST_FACE, zone: Zone = (0, 0, 1, 1)) -> None:
        self._smallest_face, self._zone = smallest_face, zone
        self._numbers = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        """End every track."""
        self._tracks: dict[int, Track] = {}
        self._windows: list[_Window] = []
        self._strobe = Strobe()
        self._size = (0, 0)
        self._time = -math.inf
        self._fruitless_searches = 0

    def update(self, frame: Frame) -> dict[int, Face] | None:
        """The faces in this frame by track number, or None for a dark frame of a strobing emitter.

        A number that drops out never comes back.
        """
        height, width = frame.image.shape[:2]
        if (width, height) != self._size or not 0 <= frame.time - self._time <= LONGEST_GAP:
            self.reset()
            self._size = width, height
            tiles = finder.tiles(width, height, self._smallest_face)
            squares = [finder.whole_window(width, height), *(t for t in tiles if self._is_in_zone(t, 0.5))]
            self._windows = [_Window(square) for square in squares]
        thumbnail = _thumbnail(frame.image)
        lit = [self._cells(face.surround, 0.5) for face in self._faces()] or [np.s_[:, :]]
        if self._strobe.is_dark(thumbnail, frame.time, lit):
            return None
        self._time = frame.time
        self._follow(frame)
        for window in self._windows_due(thumbnail):
            self._search(frame, window)
        return {number: track.face for number, track in self._tracks.items()}

    def _search(self, frame: Frame, window: Square) -> None:
        """The largest faces come first, since they are nearest to the door."""
        found = finder.networks().detect(frame.image, window)
        places = sorted((p for p in found if self._is_in_zone(p, _ZONE_MARGIN)), key=lambda p: -p.side)
        for place in places[: finder.MAX_FACES]:
            faces = self._faces()
            is_full = len(faces) >= finder.MAX_FACES
            if any(face.holds(place.x, place.y) for face in faces):
                continue
            if is_full and place.side < _LARGER * min(face.surround.side for face in faces):
                return
            face = finder.settle(frame.image, place)
            if not face or face.presence < _MIN_FIRST_PRESENCE or any(finder.overlap(face, f) for f in faces):
                continue
            if is_full:
                del self._tracks[min(self._tracks, key=lambda number: self._tracks[number].face.size)]
            self._tracks[next(self._numbers)] = Track(face, frame.time)
            self._strobe.forget_the_past()

    def _is_in_zone(self, square: Square, margin: float) -> bool:
        """Whether the square's centre is in the zone, or within ``margin`` times its side of it."""
        (left, top, right, bottom), (width, height), reach = self._zone, self._size, margin * square.side
        return (
            left * width - reach <= square.x <= right * width + reach
            and top * height - reach <= square.y <= bottom * height + reach
        )

    def _faces(self) -> list[Face]:
        return [track.face for track in self._tracks.values()]

    def _follow(self, frame: Frame) -> None:
        found = [track for track in self._tracks.values() if track.follow(frame)]
        for number, track in list(self._tracks.items()):
            # When faces cross, nobody can say which track went with which, so both end.
            crossed = any(other is not track and finder.overlap(track.face, other.face) for other in found)
            if crossed or track not in found or not self._is_in_zone(track.face.surround, 2 * _ZONE_MARGIN):
                del self._tracks[number]
                for window in self._windows_over(track.face):
                    window.searched_at, window.looked_like = -math.inf, None

    def _windows_over(self, face: Face) -> list[_Window]:
        x, y = face.surround.x, face.surround.y
        return [w for w in self._windows if max(abs(w.square.x - x), abs(w.square.y - y)) < w.square.side / 2]

    def _windows_due(self, thumbnail: Image) -> list[Square]:
        """Detection costs more than all else, so it runs where the scene changed, two windows at most."""
        whole, *tiles = self._windows
        tiles.sort(key=lambda window: window.searched_at)
        due = [window for window in (whole, *tiles) if self._has_changed(window, thumbnail)][:2]
        if due or self._tracks:
            self._fruitless_searches = 0
        pause = _WHILE_DESERTED if self._fruitless_searches >= max(1, len(tiles)) else _WHILE_STILL
        if not due and all(self._time - window.searched_at >= pause for window in self._windows):
            due = [whole, *tiles[:1]]
            self._fruitless_searches += 1
        for window in due:
            window.searched_at, window.looked_like = self._time, thumbnail
        return [window.square for window in due]

    def _has_changed(self, window: _Window, thumbnail: Image) -> bool:
        if window.looked_like is None:
            return True
        pause = _WHILE_EMPTY if window is self._windows[0] and not self._tracks else _WHILE_CHANGING
        if self._time - window.searched_at < pause:
            return False
        changed = cv2.absdiff(thumbnail, window.looked_like) > _CHANGED_LEVEL
        for face in self._faces():
            changed[self._cells(face.surround, 1.1)] = False
        return int(np.count_nonzero(changed[self._cells(window.square)])) >= _CHANGED_CELLS

    def _cells(self, square: Square, share: float = 1.0) -> Region:
        """Where the middle ``share`` of a square is in a thumbnail."""
        scale = _THUMBNAIL_WIDTH / self._size[0]
        x, y, half = square.x * scale, square.y * scale, share * square.side * scale / 2
        top, bottom, left, right = (max(0, int(edge)) for edge in (y - half, y + half, x - half, x + half))
        return np.s_[top : bottom + 1, left : right + 1]


def _thumbnail(image: Image) -> Image:
    """Small and grey. Each cell averages sixteen samples, so that sensor noise does not count as change."""
    width = _THUMBNAIL_WIDTH
    height = max(1, round(width * image.shape[0] / image.shape[1]))
    samples = cv2.resize(image, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    grey = cv2.cvtColor(samples, cv2.COLOR_BGR2GRAY)
    return cast(Image, cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA))
