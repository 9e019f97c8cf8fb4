"""Things that a stranger may share with a member, drawn in the same place on every face.

The features are not trained on these drawings. The calibration is fitted with them.
"""

from collections.abc import Callable, Mapping
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from accessctl.vision.canvas import SIDE, Canvas, X, Y, ellipse, fabric, noise
from accessctl.vision.disguises import draw_glasses, draw_mask, draw_scarf, draw_sunglasses
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.photos import decode_jpeg, encode_jpeg

Outfit = Callable[[Face, Generator], Image]
"""Returns a changed copy of the face's picture. The same seed gives the same outfit on anybody."""


def hood(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    canvas.paint(np.full(3, rng.uniform(15, 230)), 1 - ellipse(0.5, 0.52, 0.26, 0.33))
    return canvas.picture()


def helmet(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    canvas.paint(rng.uniform(20, 240, 3), ellipse(0.5, 0.12, 0.4, 0.15))
    canvas.paint(
        np.full(3, 20.0), (ellipse(0.5, 0.4, 0.29, 0.42) - ellipse(0.5, 0.4, 0.265, 0.395)) * (Y > 0.25)
    )
    return canvas.picture()


def tight_crop(face: Face, rng: Generator) -> Image:
    """What lies beyond the crop is smeared in from its edge, as it is when a face is aligned."""
    left, top, right, bottom = face.box
    height, width = face.image.shape[:2]
    rows = np.arange(height).clip(top + 0.07 * (bottom - top), bottom - 0.04 * (bottom - top))
    columns = np.arange(width).clip(left + 0.05 * (right - left), right - 0.05 * (right - left))
    return face.image[np.ix_(rows.astype(int), columns.astype(int))]


def blinds(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    slats = np.sin(rng.uniform(45, 90) * (Y + rng.uniform(-0.2, 0.2) * X))
    canvas.shade(rng.uniform(0.2, 0.55) * np.clip(0.5 + 3 * slats, 0, 1))
    return canvas.picture()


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


def face_paint(face: Face, rng: Generator) -> Image:
    """Mirrored, as a face is."""
    canvas = Canvas(face)
    shapes = noise(rng, 14)
    painted = np.clip(6 * (np.where(X < 0.5, shapes, shapes[:, ::-1]) - 0.6), 0, 1)
    canvas.paint(
        fabric(rng, light=rng.random() < 0.5), rng.uniform(0.3, 0.8) * painted * ellipse(0.5, 0.5, 0.26, 0.32)
    )
    return canvas.picture()


def compression(face: Face, rng: Generator) -> Image:
    scale = min(1.0, 70 / face.size)
    small = cast(Image, cv2.resize(face.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return cast(Image, cv2.resize(decode_jpeg(encode_jpeg(small, 12)), face.image.shape[1::-1]))


OUTFITS: Mapping[str, Outfit] = {
    "scarf": draw_scarf,
    "mask": draw_mask,
    "sunglasses": draw_sunglasses,
    "pair of glasses": draw_glasses,
    "hood": hood,
    "helmet": helmet,
    "tight crop": tight_crop,
    "shadow of blinds": blinds,
    "fence": fence,
    "lens dirt": lens_dirt,
    "caption": caption,
    "face paint": face_paint,
    "compression": compression,
}
