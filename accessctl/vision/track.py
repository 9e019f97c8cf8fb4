"""Follows one face, running the mesh only when sliding the last one along will not do."""

import math
from dataclasses import replace

import cv2
import numpy as np

from accessctl.vision import finder
from accessctl.vision.align import Square
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame, Image
from accessctl.vision.patches import Levels, cut_levels, locate

_PATCH, _REACH = 40, 5
_INNER = 0.75
"""The share of the mesh's frame that is compared, which leaves out the background."""
_MESH_LIFE = 0.3
"""Seconds for which a mesh may be slid along."""
# Correlations with the picture that the mesh was fitted to.
_UNCHANGED = 0.96
_SAME_FACE, _SAME_FACE_LATER = 0.72, 0.6
_LATER = 0.12
"""Seconds between frames from which a face may have changed more."""
_LEAP = 0.08
"""A mesh that lands this share of its frame away from the last was framed badly, and is run again."""


class Track:
    def __init__(self, face: Face, time: float) -> None:
        self._seen_at = time
        self._anchor(face, time, _patch(face.image, face.surround))

    def follow(self, frame: Frame) -> bool:
        """Move on to this frame. False if the face has gone, or a different picture has taken its place."""
        step, self._seen_at = frame.time - self._seen_at, frame.time
        if frame.time - self._meshed_at < _MESH_LIFE and self._slide(frame.image):
            return True
        return self._mesh(frame, _SAME_FACE if step < _LATER else _SAME_FACE_LATER)

    def _slide(self, image: Image) -> bool:
        square = self._meshed.surround
        likeness, x, y = locate(self._template, _patch(image, square))
        if likeness < _UNCHANGED:
            return False
        shift = complex(x, y) * np.exp(1j * square.angle) * _INNER * square.side / _PATCH
        landmarks = self._meshed.landmarks + np.array([shift.real, shift.imag, 0], np.float32)
        self.face = replace(self._meshed, image=image, landmarks=landmarks)
        return True

    def _mesh(self, frame: Frame, least_likeness: float) -> bool:
        last = self.face.surround
        face = finder.networks().mesh(frame.image, last)
        if face and math.dist((face.surround.x, face.surround.y), (last.x, last.y)) > _LEAP * last.side:
            face = finder.networks().mesh(frame.image, face.surround)
        if not face:
            return False
        patch = _patch(frame.image, face.surround)
        if locate(self._template, patch)[0] < least_likeness:
            return False
        self._anchor(face, frame.time, patch)
        return True

    def _anchor(self, face: Face, time: float, patch: Levels) -> None:
        self.face = self._meshed = face
        self._meshed_at = time
        self._template: Levels = patch[_REACH:-_REACH, _REACH:-_REACH]


def _patch(image: Image, square: Square) -> Levels:
    """The face's features, small and without its lighting."""
    levels = cut_levels(image, replace(square, side=_INNER * square.side), _PATCH)
    return levels - cv2.blur(levels, (9, 9))
