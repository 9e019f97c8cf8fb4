"""Fits and applies the transforms that bring a face to a standard place and size."""

import math
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.frame import Image

Points = NDArray[np.float32]
Affine = NDArray[np.float64]
"""``(2, 3)``, from the source picture's coordinates to the result's."""


@dataclass(frozen=True, slots=True)
class Square:
    """A square part of a picture, given by its centre and side and turned by ``angle`` radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def onto(self, pixels: int) -> Affine:
        """The transform that makes this square an upright picture of the given side."""
        scale = pixels / self.side
        a, b = scale * math.cos(self.angle), scale * math.sin(self.angle)
        centre = pixels / 2
        return np.array([[a, b, centre - a * self.x - b * self.y], [-b, a, centre + b * self.x - a * self.y]])


def fit_similarity(source: Points, target: Points) -> Affine:
    """The least-squares turn, scale and shift that takes ``source`` to ``target``, both ``(n, 2)``."""
    before, after = source[:, 0] + 1j * source[:, 1], target[:, 0] + 1j * target[:, 1]
    before_mean, after_mean = before.mean(), after.mean()
    centred = before - before_mean
    turn = np.vdot(centred, after - after_mean) / np.vdot(centred, centred)
    shift = after_mean - turn * before_mean
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]], np.float64)


def scale_of(transform: Affine) -> float:
    return math.hypot(transform[0, 0], transform[0, 1])


def inverse(transform: Affine) -> Affine:
    return cast(Affine, cv2.invertAffineTransform(transform))


def move(points: Points, transform: Affine) -> Points:
    """Transform points; a third column, depth, is scaled along with them."""
    moved = points * np.float32(scale_of(transform))
    moved[:, :2] = points[:, :2] @ transform[:, :2].T + transform[:, 2]
    return moved


def warp(
    image: Image, transform: Affine, width: int, height: int, border: int = cv2.BORDER_REPLICATE
) -> Image:
    """Resample a picture, halving it first where plain interpolation would skip pixels and alias."""
    if scale_of(transform) < 0.5:
        image, transform = _trim(image, transform, width, height)
        while scale_of(transform) < 0.5 and min(image.shape[:2]) >= 2:
            image, transform = _halve(image, transform)
    return cast(Image, cv2.warpAffine(image, transform, (width, height), borderMode=border))


def _trim(image: Image, transform: Affine, width: int, height: int) -> tuple[Image, Affine]:
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]], np.float32)
    needed = move(corners, inverse(transform))
    limit = np.array(image.shape[1::-1])
    left, top = np.clip(needed.min(axis=0), 0, limit - 1).astype(int)
    right, bottom = np.clip(needed.max(axis=0) + 2, 1, limit).astype(int)
    return image[top:bottom, left:right], transform @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])


def _halve(image: Image, transform: Affine) -> tuple[Image, Affine]:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    half = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return cast(Image, half), transform @ np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])
