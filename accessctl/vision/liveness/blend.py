"""Tells a double exposure of two pictures from a picture of its own.

A frame that is exposed across a screen's cut from one photo to another holds some of both. It shows the
open eye and the shut one at once, where a real lid that is half way down is at a place of its own.
"""

import math

import cv2
import numpy as np

from accessctl.vision.liveness.change import LEFT_EYE, MOUTH, RIGHT_EYE, Part
from accessctl.vision.liveness.glimpse import Glimpse
from accessctl.vision.patches import Levels

_MIN_NOVELTY = 0.24


def are_blends(glimpse: Glimpse, one: Glimpse, other: Glimpse) -> bool:
    """Whether any of the three is a mixture of the other two, so that two photos could make them all."""
    first, second = glimpse.overlay(one), glimpse.overlay(other)
    return first is None or second is None or novelty(glimpse, first, second) < _MIN_NOVELTY


def novelty(glimpse: Glimpse, first: Levels, second: Levels) -> float:
    """What no mixture of the two most unlike explains in the third, as a share of their difference."""
    pictures = [glimpse.levels, first, second]
    patches = {
        part: [part.cut(levels, glimpse) for levels in pictures] for part in (LEFT_EYE, RIGHT_EYE, MOUTH)
    }

    def apart(middle: int) -> float:
        return sum(
            float(((cut[middle - 1] - cut[middle - 2])[part.core] ** 2).sum())
            for part, cut in patches.items()
        )

    middle = max(range(3), key=apart)
    left = sum(
        _unexplained(part, cut[middle], cut[middle - 1], cut[middle - 2]) for part, cut in patches.items()
    )
    return math.sqrt(max(left, 0) / (apart(middle) + 1e-6))


def _unexplained(part: Part, target: Levels, one: Levels, other: Levels) -> float:
    """The sum of squares that the best mixture leaves in the core, less the noise that it leaves outside."""
    mean, change = (one + other) / 2, other - one
    slopes = [cv2.Sobel(mean, -1, dx, dy, ksize=1) for dx, dy in [(1, 0), (0, 1), (2, 0), (0, 2)]]
    # Light adds up before the camera's curve bends it, so the mixture is not quite linear.
    mixtures = [change, change * change]
    effects = np.stack([*part.slopes, mean, *slopes, *mixtures]).reshape(-1, target.size)
    ridge = 0.01 * np.eye(len(effects), dtype=np.float32)
    amounts = np.linalg.solve(effects @ effects.T + ridge, effects @ target.ravel())
    left = (target - (amounts @ effects).reshape(target.shape)) ** 2
    return float(left[part.core].sum() - left[part.rim].mean() * part.core.sum())
