"""Draws beards, shadows and dark skin, which few photos show, so that none is taken for a disguise."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from accessctl.vision.canvas import SIDE, Canvas, Layer, ellipse, filled, gain, noise
from accessctl.vision.disguises import JAW, LEFT_EYE, RIGHT_EYE
from accessctl.vision.face import Face
from accessctl.vision.frame import Image

LIPS = [61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91]
_BEARD_LINE = [147, 207, 203, 2, 423, 427, 376]
_GOATEE = [57, 92, 2, 322, 287, 379, 152, 150]


def draw_beard(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    points = canvas.points
    outline = points[_GOATEE if rng.random() < 0.25 else [*JAW, *_BEARD_LINE]]
    outline[:, 1] += rng.uniform(0, 0.4) * np.maximum(outline[:, 1] - points[17, 1], 0)
    hair = cast(Layer, cv2.resize(rng.standard_normal((rng.integers(30, 90), 130), np.float32), (SIDE, SIDE)))
    density = np.clip(_soft(filled([outline]), rng.uniform(1.5, 4)) * (1 + 0.25 * hair), 0, 1)
    lips = _soft(filled([points[LIPS] + np.array([0, rng.uniform(0, 2)])]), 1)
    shade = rng.uniform(8, 60) if rng.random() < 0.75 else rng.uniform(90, 190)
    colour = shade * np.array([rng.uniform(0.7, 1), 1, rng.uniform(1, 1.3)])
    strands = gain(rng.uniform(0.1, 0.35) * hair + 0.2 * noise(rng, 10))
    canvas.paint(np.minimum(colour * strands, 255), density * (1 - lips) * rng.uniform(0.6, 1))
    return canvas.picture()


def draw_eye_shadows(face: Face, rng: Generator) -> Image:
    """The dark sockets that a lamp straight overhead leaves."""
    canvas = Canvas(face)
    width, height, depth = rng.uniform(0.1, 0.15), rng.uniform(0.06, 0.11), rng.uniform(0.4, 0.85)
    for eye in (LEFT_EYE, RIGHT_EYE):
        x, y = canvas.points[eye].mean(axis=0) / SIDE
        canvas.shade(depth * ellipse(x, y, width, height, softness=0.65))
    return canvas.picture()


def darken_skin(face: Face, rng: Generator) -> Image:
    """Less light comes back from within the skin, while its highlights stay."""
    levels = face.image.astype(np.float32) / 255
    left, top, right, bottom = (max(0, int(edge)) for edge in face.box)
    highlight = np.percentile(levels[top:bottom:2, left:right:2], 98) + 0.01
    relative = np.minimum(levels / highlight, 1)
    darker = rng.uniform(0.15, 0.5) * relative + rng.uniform(0, 0.35) * relative ** rng.uniform(4, 10)
    return (255 * highlight * darker).clip(0, 255).astype(np.uint8)


def _soft(layer: Layer, blur: float) -> Layer:
    return cast(Layer, cv2.GaussianBlur(layer, (0, 0), blur))
