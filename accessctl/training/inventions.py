"""Invents outfits and faults of the picture at random, so that training meets more kinds than have names."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from accessctl.training.marks import draw_marks
from accessctl.vision.canvas import SIDE, Canvas, Layer, X, Y, ellipse, fabric, filled, gain, noise, stroked
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.photos import decode_jpeg, encode_jpeg


def patches(face: Face, rng: Generator) -> Image:
    """A few solid things on the face itself."""
    canvas = Canvas(face)
    for _ in range(rng.integers(1, 5)):
        x, y = rng.choice([0.5, rng.uniform(0.25, 0.5)]), rng.uniform(0.2, 0.85)
        size = np.exp(rng.uniform(np.log(0.02), np.log(0.13), 2))
        corners = (SIDE * ((x, y) + size * rng.uniform(-1.4, 1.4, (5, 2)))).astype(np.float32)
        outline = cv2.convexHull(corners)[:, 0].astype(np.float32)
        is_angular = rng.random() < 0.3
        shape = filled([outline]) if is_angular else ellipse(x, y, size[0], size[1], rng.uniform(0.05, 0.6))
        canvas.paint(_material(rng), min(1, rng.uniform(0.4, 1.6)) * _on_one_side_or_both(shape, rng))
    return canvas.picture()


def cords(face: Face, rng: Generator) -> Image:
    """Straps, rims and tubes."""
    canvas, along = Canvas(face), np.linspace(0, 1, 12)[:, None]
    for _ in range(rng.integers(1, 4)):
        start, bend, end = SIDE * rng.uniform((0.15, 0.15), (0.6, 0.85), (3, 2))
        curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
        shape = stroked([curve.astype(np.float32)], rng.integers(1, 6))
        canvas.paint(_material(rng), rng.uniform(0.5, 1) * _on_one_side_or_both(shape, rng))
    return canvas.picture()


def wrapping(face: Face, rng: Generator) -> Image:
    """Cloth or hair that closes in on the face from above, from the sides, from below, or all round."""
    canvas = Canvas(face)
    reaches = rng.uniform((0.19, 0.18, 0.22), (0.3, 0.33, 0.36))
    side, top, bottom = np.where(rng.random(3) < 0.7, reaches, 1)
    down = np.abs(Y - 0.5) / np.where(Y < 0.5, top, bottom)
    power = rng.uniform(1.6, 4)
    outwards = ((np.abs(X - 0.5) / side) ** power + down**power) ** (1 / power)
    outwards = (outwards + rng.uniform(0, 0.05) * noise(rng, rng.integers(6, 60))).astype(np.float32)
    canvas.shade(rng.uniform(0, 0.7) * np.clip(1 - (1 - outwards) / rng.uniform(0.05, 0.5), 0, 1))
    canvas.paint(_material(rng), np.clip(rng.uniform(10, 50) * (outwards - 1), 0, 1))
    return canvas.picture()


def uneven_light(face: Face, rng: Generator) -> Image:
    """Broad blotches or bands of shadow or glare."""
    canvas = Canvas(face)
    angle = rng.choice([rng.uniform(0, np.pi), np.pi / 2, 0])
    bands = np.sin(rng.uniform(8, 50) * (X * np.cos(angle) + Y * np.sin(angle)) + rng.uniform(0, 7))
    field = bands if rng.random() < 0.5 else noise(rng, rng.integers(3, 14))
    colour = np.zeros(3) if rng.random() < 0.65 else rng.uniform(170, 255, 3)
    canvas.paint(colour, rng.uniform(0.2, 0.7) * np.clip(0.5 + np.exp(rng.uniform(-1, 1.5)) * field, 0, 1))
    return canvas.picture()


def distortion(face: Face, rng: Generator) -> Image:
    """A lens or a pane that stretches and bends the picture."""
    around, size = face.surround, face.image.shape[1::-1]
    y, x = np.indices(size[::-1], np.float32)
    offsets = np.dstack([x - around.x, y - around.y]) / around.side
    swell = rng.normal(0, 0.15) * np.exp(-np.square(offsets).sum(axis=2, keepdims=True) / 0.1)
    ripple = np.dstack([cv2.resize(noise(rng, 6), size) for _ in range(2)]) * rng.uniform(0, 0.012)
    moved = offsets * (np.exp(rng.normal(0, 0.1, 2)) + swell) + ripple
    places = (moved * around.side + (around.x, around.y)).astype(np.float32)
    return cast(
        Image, cv2.remap(face.image, places, np.empty(0), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    )


def poor_picture(face: Face, rng: Generator) -> Image:
    """Small, smeared or oversharpened, off in tone and colour, and compressed."""
    scale = np.minimum(1, rng.uniform(35, 110) * np.exp(rng.normal(0, 0.2, 2)) / face.size)
    small = cv2.resize(face.image, None, fx=scale[0], fy=scale[1], interpolation=cv2.INTER_AREA)
    amount = rng.choice([0, rng.uniform(-1, 2)])
    small = cv2.addWeighted(small, 1 + amount, cv2.GaussianBlur(small, (0, 0), 1.2), -amount, 0)
    tint = np.exp(rng.normal(0, 0.25, 3) * (rng.random() < 0.3))
    haze = rng.choice([0, rng.uniform(0, 0.5)])
    tones = (np.arange(256)[:, None, None] / 255) ** np.exp(rng.normal(0, 0.3)) * tint * (
        1 - haze
    ) + 0.8 * haze
    toned = cast(Image, cv2.LUT(small, (255 * tones).clip(0, 255).astype(np.uint8)))
    recorded = decode_jpeg(encode_jpeg(toned, int(rng.integers(15, 90))))
    enlarging = cv2.INTER_NEAREST if rng.random() < 0.15 else cv2.INTER_LINEAR
    return cast(Image, cv2.resize(recorded, face.image.shape[1::-1], interpolation=enlarging))


_CHANCES = {
    patches: 0.22,
    cords: 0.1,
    wrapping: 0.22,
    uneven_light: 0.14,
    draw_marks: 0.1,
    distortion: 0.08,
    poor_picture: 0.14,
}


def draw_invention(face: Face, rng: Generator) -> Image:
    """One of the above."""
    return list(_CHANCES)[rng.choice(len(_CHANCES), p=list(_CHANCES.values()))](face, rng)


def _material(rng: Generator) -> Layer:
    """Cloth, hair or a plain colour."""
    colour = rng.uniform(10, 240) * rng.uniform(0.3, 1.5, 3) ** (rng.random() < 0.5)
    hair = colour * gain(rng.uniform(0.1, 0.5) * noise(rng, rng.integers(30, 90)))
    chosen = (fabric(rng, light=rng.random() < 0.3), hair, colour)[rng.integers(3)]
    return np.minimum(chosen, 255).astype(np.float32)


def _on_one_side_or_both(shape: Layer, rng: Generator) -> Layer:
    return (np.maximum(shape, shape[:, ::-1]), shape, shape[:, ::-1])[rng.choice(3, p=(0.6, 0.2, 0.2))]
