"""Tells whether a camera has switched to night vision, or is only being shown something grey."""

import math

import cv2

from accessctl.vision.frame import Frame, Image
from accessctl.vision.infrared import is_infrared
from accessctl.vision.patches import Levels
from accessctl.vision.scene import SAME_SCENE, correlation, edges_of, has_detail, shrunk

SETTLING_SECONDS = 600.0
"""A grey scene that is unlike the last one in colour is believed after this long with no face in it."""

_STEP_SECONDS = 0.2
_MAX_TINT = 2.5


class NightWatch:
    """A real switch leaves the scene where it was. A screen held over the lens replaces it."""

    def __init__(self) -> None:
        self.is_night = False
        self._seen_at = self._doubted_at = -math.inf
        self._scene: Levels | None = None
        """The edges of the last colour picture that had detail and no face in it."""
        self._has_seen_colour = False

    def observe(self, frame: Frame, has_faces: bool) -> None:
        if 0 <= frame.time - self._seen_at < _STEP_SECONDS:
            return
        self._seen_at = frame.time
        small = shrunk(frame.image)
        if not _is_colourless(small):
            self.is_night, self._has_seen_colour, self._doubted_at = False, True, frame.time
            if not has_faces and has_detail(edges := edges_of(small)):
                self._scene = edges
        elif not self._has_seen_colour:
            self.is_night = True
        elif has_faces:
            self._doubted_at = frame.time
        elif not self.is_night:
            self.is_night = self._is_same_scene(small) or frame.time - self._doubted_at >= SETTLING_SECONDS

    def _is_same_scene(self, small: Image) -> bool:
        return self._scene is not None and correlation(edges_of(small), self._scene) >= SAME_SCENE


def _is_colourless(small: Image) -> bool:
    """Night vision is grey, or purple without its filter. Other tints are those of screens and lamps."""
    blue, green, red, _ = cv2.mean(small)
    is_grey = max(blue, green, red) - min(blue, green, red) <= _MAX_TINT
    return (is_grey or min(blue, red) > green + _MAX_TINT) and is_infrared(small)
