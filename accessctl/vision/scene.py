"""Remembers what a camera shows when nobody is there, so that a screen held over its lens can be noticed."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.face import Face
from accessctl.vision.frame import Frame, Image
from accessctl.vision.patches import Levels

FIRST_SECONDS, LATER_SECONDS = 10.0, 120.0
"""How long a view must have stayed the same to be remembered: the first one, and each one after that."""

_SAME_SCENE = 0.5
"""The correlation of two pictures' edges. Light changes the shade of things, but not their place."""
_OTHER_SCENE = 0.2
_STEP_SECONDS = 1.0
_SIZE = (64, 48)
_PACKED = "<f2"
_MIN_DETAIL = 0.8
_MIN_BACKGROUND = 0.25
_DARK, _BURNT = 20, 240


@dataclass(frozen=True, slots=True, eq=False)
class _View:
    frame: Frame
    edges: Levels


class EmptyScene:
    def __init__(self) -> None:
        self._edges: Levels | None = None
        self._picture: Image | None = None
        self._next: _View | None = None
        self._seen_at = -math.inf

    @property
    def is_known(self) -> bool:
        return self._edges is not None

    def packed(self) -> bytes | None:
        """The view's coarse edges, for ``recall``. They show too little to tell who anybody is."""
        return None if self._edges is None else self._edges.astype(_PACKED).tobytes()

    def recall(self, packed: bytes) -> None:
        self._edges = np.frombuffer(packed, _PACKED).reshape(_SIZE[::-1]).astype(np.float32)

    def observe(self, frame: Frame) -> None:
        """For frames with nobody at the door."""
        if 0 <= frame.time - self._seen_at < _STEP_SECONDS:
            return
        self._seen_at, view = frame.time, _View(frame, edges_of(shrunk(frame.image)))
        if not self._next or not _is_alike(view.edges, self._next.edges):
            self._next = view
            return
        is_first = self._picture is None and (self._edges is None or _is_alike(view.edges, self._edges))
        if frame.time - self._next.frame.time >= (FIRST_SECONDS if is_first else LATER_SECONDS):
            self._edges, self._picture, self._next = self._next.edges, self._next.frame.image, view

    def is_usual(self, image: Image) -> bool:
        """Whether this is the remembered view, in whatever light."""
        return self._edges is not None and _is_alike(edges_of(shrunk(image)), self._edges)

    def picture_for(self, face: Face) -> Image | None:
        """The remembered view, if it is from the camera that shows this face."""
        image = self._picture
        return image if image is not None and image.shape == face.image.shape else None

    def is_replaced(self, faces: Iterable[Face], image: Image) -> bool:
        """Whether what lies behind these people has nothing in common with the remembered view."""
        if self._edges is None:
            return False
        small, (height, width) = shrunk(image), image.shape[:2]
        behind = background_mask(faces, small.shape, (_SIZE[0] / width, _SIZE[1] / height))
        # A camera that exposes for a lit face may lose its background in black or white.
        levels = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        behind &= (levels > _DARK) & (levels < _BURNT)
        if behind.mean() < _MIN_BACKGROUND or not has_detail(known := self._edges[behind]):
            return False
        return _correlation(known, edges_of(small)[behind]) < _OTHER_SCENE


def shrunk(image: Image) -> Image:
    samples = cv2.resize(image, (4 * _SIZE[0], 4 * _SIZE[1]))
    return np.asarray(cv2.resize(samples, _SIZE, interpolation=cv2.INTER_AREA), np.uint8)


def edges_of(small: Image) -> Levels:
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    strength = np.sqrt(cv2.magnitude(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)))
    return np.asarray(strength - cv2.blur(strength, (9, 9)), np.float32)


def has_detail(edges: Levels) -> bool:
    return bool(edges.std() >= _MIN_DETAIL)


def _correlation(one: Levels, other: Levels) -> float:
    return float(np.mean((one - one.mean()) * (other - other.mean())) / (one.std() * other.std() + 1e-6))


def background_mask(
    faces: Iterable[Face], shape: tuple[int, ...], scale: float | tuple[float, float]
) -> NDArray[np.bool_]:
    """Where these people's heads and bodies are not, in a picture that was shrunk by ``scale``."""
    mask = np.ones(shape[:2], np.uint8)
    for face in faces:
        centre = np.array([face.surround.x, face.surround.y])
        for across, top in ((1.1, -1.4), (2.2, 0.6)):
            corners = (centre + face.size * np.array([[-across, top], [across, 50]])) * scale
            first, last = corners.astype(int).tolist()
            cv2.rectangle(mask, first, last, (0,), cv2.FILLED)
    return mask > 0


def _is_alike(one: Levels, other: Levels) -> bool:
    return _correlation(one, other) >= _SAME_SCENE or not (has_detail(one) or has_detail(other))
