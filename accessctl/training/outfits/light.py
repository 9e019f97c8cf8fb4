"""Shadows and reflections that fall on every face at one door."""

import numpy as np
from numpy.random import Generator

from accessctl.vision.canvas import WHITE, Canvas, X, Y, ellipse, noise
from accessctl.vision.face import Face
from accessctl.vision.frame import Image


def blinds(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    slats = np.sin(rng.uniform(45, 90) * (Y + rng.uniform(-0.2, 0.2) * X))
    canvas.shade(rng.uniform(0.2, 0.55) * np.clip(0.5 + 3 * slats, 0, 1))
    return canvas.picture()


def glare(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    x, y = rng.uniform(0.3, 0.7, 2)
    rays = np.clip(np.cos(6 * np.arctan2(Y - y, X - x)), 0, 1) ** 8 * ellipse(x, y, 0.6, 0.6, softness=1)
    canvas.paint(WHITE, np.minimum(0.15 + 0.6 * ellipse(x, y, 0.18, 0.18, softness=1) + 0.4 * rays, 1))
    return canvas.picture()


def dappled_light(face: Face, rng: Generator) -> Image:
    """The sun through leaves."""
    canvas = Canvas(face)
    canvas.shade(0.55 * np.clip(0.5 + 2 * (noise(rng, 9) + 0.5 * noise(rng, 24)), 0, 1))
    return canvas.picture()


def reflection(face: Face, rng: Generator) -> Image:
    """Lit windows, mirrored in a pane between the camera and the face."""
    canvas = Canvas(face)
    across, down = X + 0.15 * Y + rng.uniform(0, 0.3), Y + rng.uniform(0, 0.3)
    canvas.paint(np.array([255.0, 240, 225]), 0.3 * ((across % 0.3 < 0.22) & (down % 0.36 < 0.28)))
    return canvas.picture()


def flicker(face: Face, rng: Generator) -> Image:
    """The broad bands that a rolling shutter makes of a pulsing lamp."""
    canvas = Canvas(face)
    canvas.shade(0.22 * (1 + np.sin(rng.uniform(20, 32) * Y + rng.uniform(0, 6))))
    return canvas.picture()


def neon_light(face: Face, rng: Generator) -> Image:
    """Red from one side and blue from the other."""
    across = (np.arange(face.image.shape[1]) - face.surround.x) / face.size
    red = np.clip(0.5 + rng.choice([-2, 2]) * across, 0, 1)
    tint = np.column_stack([1.1 - 0.8 * red, np.full_like(red, 0.45), 0.3 + 0.8 * red])
    return np.clip(face.image * tint, 0, 255).astype(np.uint8)
