"""More things that a stranger may share with a member. Neither training nor calibration sees these drawings.

They show how far the stranger test carries to kinds of outfit that it was not made for. Keep it so: an outfit
that is used to fit or choose anything belongs in `accessctl.training.outfits`.
"""

from collections.abc import Mapping
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from accessctl.training.outfits import Outfit
from accessctl.vision.canvas import SIDE, Canvas, X, Y, ellipse, fabric, filled, noise, stroked
from accessctl.vision.face import Face
from accessctl.vision.frame import Image

_WHITE = np.full(3, 245.0)


def hairnet(face: Face, rng: Generator) -> Image:
    """With a net over the beard too, as in a kitchen."""
    canvas = Canvas(face)
    netting = np.maximum(np.sin(130 * (X + Y)), np.sin(130 * (X - Y))) > 0.6
    worn = ((Y < 0.27) | (Y > 0.62)) * ellipse(0.5, 0.48, 0.36, 0.46)
    canvas.paint(np.array([235.0, 200, 150]), worn * (0.25 + 0.5 * netting))
    return canvas.picture()


def hat(face: Face, rng: Generator) -> Image:
    """Its brim reaches the brows, and shades the eyes."""
    canvas = Canvas(face)
    brim = 0.29 - 0.6 * (X - 0.5) ** 2
    canvas.shade(0.6 * np.clip(1 - (Y - brim) / 0.18, 0, 1))
    canvas.paint(fabric(rng, light=False), np.clip(SIDE * (brim - Y), 0, 1))
    return canvas.picture()


def visor(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    shield = ellipse(0.5, 0.4, 0.38, 0.36) * (Y > 0.2)
    streaks = np.clip(8 * (np.sin(14 * X + 3 * Y + rng.uniform(0, 6)) - 0.85), 0, 1)
    canvas.paint(_WHITE, shield * (0.12 + 0.4 * streaks))
    canvas.paint(np.array([160.0, 70, 20]), ((Y > 0.14) & (Y < 0.22)) * ellipse(0.5, 0.3, 0.4, 0.5))
    return canvas.picture()


def goggles(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    lens = ellipse(0.5, 0.37, 0.29, 0.1)
    canvas.paint(_WHITE, 0.15 * lens)
    canvas.paint(rng.uniform(20, 200, 3), ellipse(0.5, 0.37, 0.315, 0.125) - lens)
    return canvas.picture()


def headset(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    boom = stroked([SIDE * np.array([[0.19, 0.45], [0.26, 0.62], [0.42, 0.68]], np.float32)], 3)
    cups = ellipse(0.17, 0.42, 0.07, 0.12) + ellipse(0.83, 0.42, 0.07, 0.12)
    canvas.paint(np.full(3, 25.0), np.minimum(boom + cups + ellipse(0.43, 0.68, 0.04, 0.025), 1))
    return canvas.picture()


def plaster(face: Face, rng: Generator) -> Image:
    """Across the nose, with a moustache below it."""
    canvas = Canvas(face)
    strip = SIDE * np.array([[0.34, 0.46], [0.66, 0.43], [0.66, 0.49], [0.34, 0.52]], np.float32)
    canvas.paint(np.array([200.0, 215, 235]), filled([strip]))
    canvas.paint(np.full(3, 25.0), ellipse(0.5, 0.6, 0.12, 0.025, softness=0.3))
    return canvas.picture()


def glare(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    x, y = rng.uniform(0.3, 0.7, 2)
    rays = np.clip(np.cos(6 * np.arctan2(Y - y, X - x)), 0, 1) ** 8 * ellipse(x, y, 0.6, 0.6, softness=1)
    canvas.paint(_WHITE, np.minimum(0.15 + 0.6 * ellipse(x, y, 0.18, 0.18, softness=1) + 0.4 * rays, 1))
    return canvas.picture()


def dappled_light(face: Face, rng: Generator) -> Image:
    """The sun through leaves."""
    canvas = Canvas(face)
    canvas.shade(0.55 * np.clip(0.5 + 2 * (noise(rng, 9) + 0.5 * noise(rng, 24)), 0, 1))
    return canvas.picture()


def rain(face: Face, rng: Generator) -> Image:
    """Drops on the lens, each with a bright spot and a dark rim."""
    canvas = Canvas(face)
    for x, y, size in rng.uniform((0.1, 0.1, 0.012), (0.9, 0.9, 0.035), (40, 3)):
        drop = ellipse(x, y, size, 1.3 * size, softness=0.3)
        canvas.shade(0.4 * (drop - ellipse(x, y + size / 4, 0.75 * size, size, softness=0.4)).clip(0))
        canvas.paint(_WHITE, 0.5 * ellipse(x, y + size / 2, size / 3, size / 3, softness=0.8))
    return canvas.picture()


def cracked_glass(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    blow = SIDE * rng.uniform(0.35, 0.65, 2)
    turns = np.linspace(0, 2 * np.pi, 9, endpoint=False)[:, None] + rng.normal(0, 0.25, (9, 5))
    cracks = blow + np.cumsum(
        np.arange(5)[:, None] * 10 * np.stack([np.cos(turns), np.sin(turns)], axis=2), axis=1
    )
    canvas.paint(_WHITE, 0.6 * stroked(list(cracks), 1))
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


UNSEEN_OUTFITS: Mapping[str, Outfit] = {
    "hairnet": hairnet,
    "hat": hat,
    "visor": visor,
    "pair of goggles": goggles,
    "headset": headset,
    "plaster": plaster,
    "glare": glare,
    "dappled light": dappled_light,
    "rain": rain,
    "cracked glass": cracked_glass,
    "sensor noise": sensor_noise,
    "pixelation": pixelation,
}
