"""Draws make-up and false features. They look like a face, so they make strangers very alike."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from accessctl.training.traits import LIPS
from accessctl.vision.canvas import SIDE, Canvas, Layer, X, ellipse, filled, gain, noise, stroked
from accessctl.vision.disguises import LEFT_EYE, RIGHT_EYE
from accessctl.vision.face import Face
from accessctl.vision.frame import Image

_BROWS = ([70, 63, 105, 66, 107], [300, 293, 334, 296, 336])


def draw_make_up(face: Face, rng: Generator) -> Image:
    """Any of foundation, eye shadow, brows and lipstick, each following the face's own features."""
    canvas = Canvas(face)
    points, (width, height, softness) = canvas.points, rng.uniform((0.045, 0.02, 0.2), (0.09, 0.055, 0.8))
    eyes = [points[eye].mean(axis=0) / SIDE for eye in (LEFT_EYE, RIGHT_EYE)]
    sockets = np.maximum(*(ellipse(x, y, width, height, softness) for x, y in eyes))
    skin = ellipse(0.5, 0.5, rng.uniform(0.24, 0.32), rng.uniform(0.3, 0.38), rng.uniform(0.05, 0.4))
    lips = stroked([points[[*LIPS, LIPS[0]]]], rng.integers(1, 5))
    layers = (
        (rng.uniform(140, 250) * rng.uniform(0.85, 1, 3), 0.7 * skin * (1 - sockets)),
        (rng.uniform(0, 60, 3), sockets),
        (rng.uniform(0, 60, 3), _soft(stroked([points[brow] for brow in _BROWS], rng.integers(1, 5)))),
        (rng.uniform(0, (90, 60, 200)), np.maximum(lips, filled([points[LIPS]]) * rng.integers(2))),
    )
    for colour, shape in layers:
        if rng.random() < 0.75:
            canvas.paint(colour, rng.uniform(0.3, 0.95) * shape)
    return canvas.picture()


def draw_false_features(face: Face, rng: Generator) -> Image:
    """Any of a moustache, a nose and heavy rims."""
    canvas, (has_moustache, has_nose, has_rims) = Canvas(face), rng.random(3) < 0.7
    if has_moustache:
        y, width, height = rng.uniform((0.57, 0.05, 0.015), (0.62, 0.14, 0.04))
        canvas.paint(rng.uniform(15, 90) * gain(0.4 * noise(rng, 70)), ellipse(0.5, y, width, height, 0.3))
    if has_nose:
        skin = rng.uniform(120, 235) * np.array([rng.uniform(0.55, 0.8), rng.uniform(0.7, 0.85), 1])
        rounded = skin * gain(-rng.uniform(20, 200) * (X - rng.uniform(0.48, 0.52)) ** 2)
        ridge = ellipse(0.5, 0.46, rng.uniform(0.02, 0.05), rng.uniform(0.07, 0.11), rng.uniform(0.03, 0.4))
        tip = ellipse(0.5, rng.uniform(0.5, 0.55), rng.uniform(0.04, 0.085), 0.04, rng.uniform(0.03, 0.4))
        canvas.paint(rounded, np.maximum(ridge, tip))
    if has_rims:
        x, width, height, rim = rng.uniform((0.37, 0.08, 0.05, 0.008), (0.395, 0.115, 0.09, 0.025))
        ring = ellipse(x, 0.37, width, height) - ellipse(x, 0.372, width - rim, height - rim)
        canvas.paint(np.full(3, rng.uniform(10, 70)), np.maximum(ring, ring[:, ::-1]))
    return canvas.picture()


def draw_whiskers(face: Face, rng: Generator) -> Image:
    """Any of thick brows, a beard on the chin, and a dab of colour on the nose."""
    canvas, (has_brows, has_beard, has_dab) = Canvas(face), rng.random(3) < 0.7
    hair = rng.uniform(15, 140) * gain(rng.uniform(0.1, 0.5) * noise(rng, 60))
    if has_brows:
        x, y, width, height = rng.uniform((0.36, 0.27, 0.05, 0.01), (0.4, 0.32, 0.1, 0.035))
        brow = ellipse(x, y, width, height, rng.uniform(0.1, 0.6))
        canvas.paint(hair, np.maximum(brow, brow[:, ::-1]))
    if has_beard:
        canvas.paint(hair, ellipse(0.5, *rng.uniform((0.72, 0.06, 0.05, 0.1), (0.85, 0.26, 0.14, 0.6))))
    if has_dab:
        canvas.paint(
            rng.uniform(20, 240, 3), ellipse(0.5, *rng.uniform((0.46, 0.02, 0.02), (0.55, 0.07, 0.06)))
        )
    return canvas.picture()


def _soft(layer: Layer) -> Layer:
    return cast(Layer, cv2.GaussianBlur(layer, (0, 0), 0.8))
