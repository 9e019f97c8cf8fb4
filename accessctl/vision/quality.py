"""Whether a face can be judged at all, and if not, what the person can do about it."""

import math
from enum import StrEnum

import cv2
import numpy as np

from accessctl.vision.align import Square, warp
from accessctl.vision.face import Face
from accessctl.vision.finder import SMALLEST_FACE

MAX_YAW = 40
MAX_PITCH = 40

_PATCH = 48
_MIN_LIGHT = 28
_MIN_SHADE = 20
_MAX_BURNT = 0.6
_MIN_SHARPNESS = 0.07
_MAX_OUTSIDE, _MAX_OUTSIDE_ABOVE = 0.2, 0.08
"""What lies beyond the edge is smeared in, and such smears look alike. Below, a scarf stretches the mesh."""


class Flaw(StrEnum):
    TOO_SMALL = "face too small: come closer"
    CUT_OFF = "face cut off: move to the middle"
    TURNED = "head turned: look at the camera"
    TOO_DARK = "too dark: more light on the face"
    TOO_BRIGHT = "too bright: step out of the glare"
    BLURRED = "blurred: hold still"
    OBSCURED = "a pattern or shadow lies over the face: step into even light, or clean the lens"


def find_flaw(face: Face, smallest_face: float = SMALLEST_FACE) -> Flaw | None:
    if face.size < smallest_face:
        return Flaw.TOO_SMALL
    if _is_cut_off(face):
        return Flaw.CUT_OFF
    if abs(face.yaw) > MAX_YAW or abs(face.pitch) > MAX_PITCH:
        return Flaw.TURNED
    # Light is judged on the face alone, so that a lit face on black passes. Its brighter parts
    # speak for it, so that dark skin, a black mask or sunglasses pass too.
    patch = _patch(face)
    levels = np.sort(patch, axis=None)
    if levels[int(0.9 * levels.size)] < _MIN_LIGHT:
        return Flaw.TOO_DARK
    # The mesh cannot place a half that is lost in black.
    if min(np.count_nonzero(half >= _MIN_SHADE) for half in np.hsplit(patch, 2)) < 0.05 * levels.size:
        return Flaw.TOO_DARK
    if levels[int((1 - _MAX_BURNT) * levels.size)] >= 253:
        return Flaw.TOO_BRIGHT
    return Flaw.BLURRED if _sharpness(patch) < _MIN_SHARPNESS else None


def sharpness(face: Face) -> float:
    """Fine detail as a share of the face's contrast, at one size for all faces."""
    return _sharpness(_patch(face))


def _sharpness(patch: cv2.typing.MatLike) -> float:
    levels = patch.astype(np.float32)
    detail = levels - cv2.GaussianBlur(levels, (5, 5), 1.0)
    return math.sqrt(cv2.norm(detail, cv2.NORM_L2SQR) / detail.size) / (cv2.meanStdDev(levels)[1].item() + 1)


def _patch(face: Face) -> cv2.typing.MatLike:
    around = face.surround
    inner = Square(around.x, around.y, around.side / 2.1, around.angle)
    return cv2.cvtColor(warp(face.image, inner.onto(_PATCH), _PATCH, _PATCH), cv2.COLOR_BGR2GRAY)


def _is_cut_off(face: Face) -> bool:
    left, top, right, bottom = face.box
    height, width = face.image.shape[:2]
    across = max(0, min(right, width) - max(left, 0)) / (right - left)
    above, below = max(0, -top) / (bottom - top), max(0, bottom - height) / (bottom - top)
    return 1 - across * (1 - above) > _MAX_OUTSIDE_ABOVE or 1 - across * (1 - above - below) > _MAX_OUTSIDE
