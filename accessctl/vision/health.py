"""Notices a camera that sends pictures but sees nothing."""

import math

import cv2
import numpy as np

from accessctl.vision.frame import Frame, Image

STILL_TIMEOUT = 30
"""Longer than the pause between a stream's key frames, within which a still scene may not change at all."""

_MIN_CONTRAST = 4.0
# Uneven, so that an emitter that strobes is not always caught dark.
_SAMPLE_SECONDS = (0.45, 0.53, 0.61)


class PictureWatch:
    def __init__(self) -> None:
        self._samples = 0
        self._next_sample_at = -math.inf
        self._last: Image | None = None
        self._changed_at = self._detailed_at = -math.inf
        self.fault: str | None = None

    def observe(self, frame: Frame) -> None:
        if frame.time < self._next_sample_at and not self.fault:
            return
        self._samples += 1
        self._next_sample_at = frame.time + _SAMPLE_SECONDS[self._samples % len(_SAMPLE_SECONDS)]
        sample = np.ascontiguousarray(frame.image[::8, ::8])
        if self._last is None or not np.array_equal(sample, self._last):
            self._changed_at = frame.time
        if self._last is None or not is_blank(sample):
            self._detailed_at = frame.time
        self._last = sample
        if frame.time - self._detailed_at > STILL_TIMEOUT:
            self.fault = "the camera is covered, or it is completely dark"
        else:
            self.fault = (
                "the camera's picture is frozen" if frame.time - self._changed_at > STILL_TIMEOUT else None
            )


def is_blank(image: Image) -> bool:
    coarse = cv2.resize(image, (20, 15), interpolation=cv2.INTER_AREA)
    return bool(cv2.meanStdDev(coarse)[1].max() < _MIN_CONTRAST)
