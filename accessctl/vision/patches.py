"""Cuts out small grey pictures for comparing from frame to frame, and finds one in another."""

import math
from typing import cast

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from accessctl.vision.align import Square
from accessctl.vision.frame import Image

Levels = NDArray[np.float32]


def cut_levels(image: Image, square: Square, side: int) -> Levels:
    """The square root of the light in a square, which evens out sensor noise.

    It is smoothed before it is sampled, because aliasing would pass for change.
    """
    reach = square.side * (abs(math.cos(square.angle)) + abs(math.sin(square.angle))) / 2 + 2
    height, width = image.shape[:2]
    left, top = int(min(max(square.x - reach, 0), width - 1)), int(min(max(square.y - reach, 0), height - 1))
    part = image[top : max(int(square.y + reach), top) + 1, left : max(int(square.x + reach), left) + 1]
    grey, shrunk = cv2.cvtColor(part, cv2.COLOR_BGR2GRAY), 1
    while square.side / shrunk > 2.5 * side:
        grey, shrunk = cv2.pyrDown(grey), 2 * shrunk
    inner = Square((square.x - left) / shrunk, (square.y - top) / shrunk, square.side / shrunk, square.angle)
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (7, 7), 0.75 * inner.side / side)
    light = cv2.warpAffine(smooth, inner.onto(side), (side, side), borderMode=cv2.BORDER_REPLICATE)
    return cast(Levels, cv2.sqrt(light + 4))


def locate(template: MatLike, area: MatLike) -> tuple[float, float, float]:
    """The correlation at the best place, and that place's x and y from the centre, to a part of a pixel."""
    scores = cv2.matchTemplate(area, template, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    return best, _summit(scores[y].tolist(), x), _summit(scores[:, x].tolist(), y)


def _summit(scores: list[float], best: int) -> float:
    place = best - (len(scores) - 1) / 2
    if not 0 < best < len(scores) - 1:
        return place
    before, top, after = scores[best - 1 : best + 2]
    return place + (after - before) / (2 * (2 * top - before - after) + 1e-9)
