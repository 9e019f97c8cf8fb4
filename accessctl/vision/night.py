"""Tells whether a camera has switched to night vision, or is only being shown something grey."""

import math

import cv2
import numpy as np

from accessctl.vision.frame import Frame, Image
from accessctl.vision.infrared import is_infrared
from accessctl.vision.patches import Levels

SETTLING_SECONDS = 600.0
"""A grey scene that is unlike the last one in colour is believed after this long with no face in it."""

_STEP_SECONDS = 0.2
_SIZE = (64, 48)
_MIN_DETAIL = 1.0
_SAME_SCENE = 0.5
"""The correlation of two pictures' edges. Surfaces change their shade under infrared, but not their place."""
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
        small = _shrunk(frame.image)
        if not _is_colourless(small):
            self.is_night, self._has_seen_colour, self._doubted_at = False, True, frame.time
            if not has_faces and (edges := _edges(small)).std() >= _MIN_DETAIL:
                self._scene = edges
        elif not self._has_seen_colour:
            self.is_night = True
        elif has_faces:
            self._doubted_at = frame.time
        elif not self.is_night:
            self.is_night = self._is_same_scene(small) or frame.time - self._doubted_at >= SETTLING_SECONDS

    def _is_same_scene(self, small: Image) -> bool:
        if self._scene is None or (edges := _edges(small)).std() < _MIN_DETAIL:
            return False
        return bool(cv2.matchTemplate(edges, self._scene, cv2.TM_CCOEFF_NORMED).item() >= _SAME_SCENE)


def _shrunk(image: Image) -> Image:
    samples = cv2.resize(image, (2 * _SIZE[0], 2 * _SIZE[1]))
    return np.asarray(cv2.resize(samples, _SIZE, interpolation=cv2.INTER_AREA), np.uint8)


def _is_colourless(small: Image) -> bool:
    """Night vision is grey, or purple without its filter. Other tints are those of screens and lamps."""
    blue, green, red, _ = cv2.mean(small)
    is_grey = max(blue, green, red) - min(blue, green, red) <= _MAX_TINT
    return (is_grey or min(blue, red) > green + _MAX_TINT) and is_infrared(small)


def _edges(small: Image) -> Levels:
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    slopes = cv2.magnitude(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
    strength = np.sqrt(slopes)
    return np.asarray(strength - cv2.blur(strength, (9, 9)), np.float32)
