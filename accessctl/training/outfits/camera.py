"""What one camera does to every face, and what lies in front of its lens."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from accessctl.vision.canvas import SIDE, WHITE, Canvas, X, Y, ellipse, noise, stroked
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.photos import decode_jpeg, encode_jpeg


def tight_crop(face: Face, rng: Generator) -> Image:
    """What lies beyond the crop is smeared in from its edge, as it is when a face is aligned."""
    left, top, right, bottom = face.box
    height, width = face.image.shape[:2]
    rows = np.arange(height).clip(top + 0.07 * (bottom - top), bottom - 0.04 * (bottom - top))
    columns = np.arange(width).clip(left + 0.05 * (right - left), right - 0.05 * (right - left))
    return face.image[np.ix_(rows.astype(int), columns.astype(int))]


def fence(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    pitch = rng.uniform(25, 50)
    wires = np.maximum(np.sin(pitch * (X + Y)), np.sin(pitch * (X - Y)))
    canvas.paint(np.full(3, rng.uniform(10, 200)), rng.uniform(0.3, 0.9) * np.clip(20 * (wires - 0.93), 0, 1))
    return canvas.picture()


def lens_dirt(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    for x, y, size in rng.uniform((0.2, 0.2, 0.008), (0.8, 0.8, 0.05), (rng.integers(8, 30), 3)):
        canvas.paint(np.array([30.0, 40, 50]), rng.uniform(0.3, 0.8) * ellipse(x, y, size, size, 0.6))
    return canvas.picture()


def caption(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    letters = np.zeros((SIDE, SIDE), np.uint8)
    for row in rng.integers(45, 125, rng.integers(1, 3)).tolist():
        cv2.putText(
            letters, "CAM 01 12:34:56", (10, row), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255,), 1, cv2.LINE_AA
        )
    canvas.paint(np.full(3, 250.0), letters / np.float32(255))
    return canvas.picture()


def compression(face: Face, rng: Generator) -> Image:
    scale = min(1.0, 70 / face.size)
    small = cast(Image, cv2.resize(face.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return cast(Image, cv2.resize(decode_jpeg(encode_jpeg(small, 12)), face.image.shape[1::-1]))


def rain(face: Face, rng: Generator) -> Image:
    """Drops on the lens, each with a bright spot and a dark rim."""
    canvas = Canvas(face)
    for x, y, size in rng.uniform((0.1, 0.1, 0.012), (0.9, 0.9, 0.035), (40, 3)):
        drop = ellipse(x, y, size, 1.3 * size, softness=0.3)
        canvas.shade(0.4 * (drop - ellipse(x, y + size / 4, 0.75 * size, size, softness=0.4)).clip(0))
        canvas.paint(WHITE, 0.5 * ellipse(x, y + size / 2, size / 3, size / 3, softness=0.8))
    return canvas.picture()


def cracked_glass(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    blow = SIDE * rng.uniform(0.35, 0.65, 2)
    turns = np.linspace(0, 2 * np.pi, 9, endpoint=False)[:, None] + rng.normal(0, 0.25, (9, 5))
    cracks = blow + np.cumsum(
        np.arange(5)[:, None] * 10 * np.stack([np.cos(turns), np.sin(turns)], axis=2), axis=1
    )
    canvas.paint(WHITE, 0.6 * stroked(list(cracks), 1))
    return canvas.picture()


def sensor_noise(face: Face, rng: Generator) -> Image:
    """The same in every picture, as a poor sensor's is in dim light."""
    height, width = face.image.shape[:2]
    columns = rng.normal(0, 4, (1, width, 1))
    return np.clip(0.6 * face.image + columns + rng.normal(0, 6, (height, width, 1)), 0, 255).astype(np.uint8)


def pixelation(face: Face, rng: Generator) -> Image:
    scale = min(1.0, 36 / face.size)
    small = cv2.resize(face.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cast(Image, cv2.resize(small, face.image.shape[1::-1], interpolation=cv2.INTER_NEAREST))


def condensation(face: Face, rng: Generator) -> Image:
    """Mist on the lens, with clear runs where water has trickled down."""
    runs = np.clip(2 * np.repeat(noise(rng, 24)[:1], SIDE, axis=0) + 0.5 * noise(rng, 6) - 1, 0, 1)
    soft = cast(Image, cv2.GaussianBlur(face.image, (0, 0), face.size / 90))
    canvas = Canvas(Face(soft, face.landmarks))
    canvas.paint(np.full(3, 200.0), 0.4 * (1 - runs))
    return canvas.picture()


def motion_blur(face: Face, rng: Generator) -> Image:
    length = max(3, round(face.size * rng.uniform(0.05, 0.08)))
    return cast(Image, cv2.blur(face.image, (length, 1)))


def fisheye(face: Face, rng: Generator) -> Image:
    """A wide lens close up, which swells the nose and shrinks the rest."""
    around = face.surround
    y, x = np.indices(face.image.shape[:2], np.float32)
    x, y = x - around.x, y - around.y
    scale = 1 - rng.uniform(0.2, 0.3) * np.exp(-(x * x + y * y) / (0.3 * around.side) ** 2)
    places = np.dstack([around.x + scale * x, around.y + scale * y]).astype(np.float32)
    return cast(Image, cv2.remap(face.image, places, np.empty(0), cv2.INTER_LINEAR))


def oversharpening(face: Face, rng: Generator) -> Image:
    """The waxy skin and haloes of a security camera's noise filter."""
    smooth = cv2.bilateralFilter(face.image, 7, 40, 5)
    amount, blurred = rng.uniform(1.5, 2.5), cv2.GaussianBlur(smooth, (0, 0), face.size / 50)
    return cast(Image, cv2.addWeighted(smooth, 1 + amount, blurred, -amount, 0))


def squeeze(face: Face, rng: Generator) -> Image:
    """A wide picture that is sent at 4:3."""
    return cast(Image, cv2.resize(face.image, None, fx=0.75, fy=1, interpolation=cv2.INTER_AREA))
