"""Draws random frames and brims around a face, so that training learns that they say nothing of who it is."""

import numpy as np
from numpy.random import Generator

from accessctl.vision.canvas import SIDE, Canvas, Layer, X, Y, ellipse, fabric
from accessctl.vision.face import Face
from accessctl.vision.frame import Image


def draw_surroundings(face: Face, rng: Generator) -> Image:
    """Something that hides the hair and outline, and leaves the inner face clear."""
    canvas = Canvas(face)
    left, top = canvas.points.min(axis=0) / SIDE
    right, bottom = canvas.points.max(axis=0) / SIDE
    if rng.random() < 0.6:
        x, y = (left + right) / 2 + rng.normal(0, 0.01), (top + bottom) / 2 + rng.uniform(-0.02, 0.05)
        width, height = (right - left) * rng.uniform(0.42, 0.6), (bottom - top) * rng.uniform(0.44, 0.62)
        canvas.paint(_stuff(rng), 1 - ellipse(x, y, width, height, rng.uniform(0.02, 0.15)))
    else:
        inset = rng.uniform(-0.06, 0.05, 4)
        outside = np.maximum.reduce([left - X + inset[0], X - right + inset[1], Y - bottom + inset[2]])
        canvas.paint(_stuff(rng), np.clip(SIDE * outside, 0, 1) * (rng.random() < 0.5))
        brim = top + rng.uniform(0, 0.11) + rng.uniform(-0.9, 0.9) * (X - 0.5) ** 2
        canvas.shade(rng.uniform(0, 0.7) * np.clip(1 - (Y - brim) / rng.uniform(0.02, 0.2), 0, 1))
        canvas.paint(_stuff(rng), np.clip(SIDE * (brim - Y), 0, 1))
    return canvas.picture()


def _stuff(rng: Generator) -> Layer:
    if rng.random() < 0.4:
        return (rng.uniform(5, 220) * rng.uniform(0.7, 1.15, 3)).astype(np.float32)
    return fabric(rng, light=rng.random() < 0.3)
