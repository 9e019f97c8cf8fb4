"""Tells the frames in which an infrared camera's emitter was off."""

from collections import deque

import cv2

from accessctl.vision.frame import Image

_DARK_SHARE = 0.55
_MEMORY = 0.3
"""Seconds. When the light has gone down for good, frames count again after this and two frames."""
_MIN_FRAMES = 2

Region = tuple[slice, slice]


class Strobe:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Image]] = deque()

    def is_dark(self, thumbnail: Image, time: float, regions: list[Region]) -> bool:
        """Whether all these regions are far darker than a moment ago. An emitter may light only the face."""
        while len(self._recent) > _MIN_FRAMES and time - self._recent[0][0] > _MEMORY:
            self._recent.popleft()
        self._recent.append((time, thumbnail))
        lights = ([cv2.mean(picture[region])[0] for _, picture in self._recent] for region in regions)
        return all(light[-1] < _DARK_SHARE * max(light) for light in lights)

    def forget_the_past(self) -> None:
        """For when a face arrives: it may be darker than the wall that was in its place."""
        self._recent = deque([self._recent[-1]])
