"""More things that a stranger may share with a member. Neither training nor calibration sees these drawings.

They show how far the stranger test carries to kinds of outfit that it was not made for. Keep it so: an outfit
that anything is fitted to belongs in `accessctl.training.outfits`.
"""

from collections.abc import Mapping
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from accessctl.training.outfits import Outfit
from accessctl.vision.canvas import SIDE, WHITE, Canvas, X, Y, ellipse, gain, noise, stroked
from accessctl.vision.face import Face
from accessctl.vision.frame import Image


def cricket_helmet(face: Face, rng: Generator) -> Image:
    """A peak above the eyes, and a grille of bars before the nose and mouth."""
    canvas = Canvas(face)
    canvas.paint(np.array([90.0, 40, 20]), ellipse(0.5, 0.14, 0.38, 0.15))
    across = np.linspace(0.17, 0.83, 9)
    bars = [np.column_stack([across, row - 0.7 * (across - 0.5) ** 2]) for row in (0.5, 0.61, 0.72, 0.83)]
    bars += [np.array([[x, 0.48], [x, 0.81]]) for x in (0.36, 0.64)]
    canvas.paint(np.full(3, 170.0), stroked([(SIDE * bar).astype(np.float32) for bar in bars], 2))
    return canvas.picture()


def bandage(face: Face, rng: Generator) -> Image:
    """Gauze slanting over one brow, and a pad on the other cheek."""
    canvas = Canvas(face)
    gauze = np.full(3, 215.0) * gain(0.06 * np.sin(90 * (Y + 0.3 * X)) + 0.04 * noise(rng, 60))
    around = (Y < 0.42 - 0.3 * X) * ellipse(0.5, 0.35, 0.33, 0.36)
    canvas.paint(np.minimum(gauze, 255), np.maximum(around, ellipse(0.68, 0.56, 0.08, 0.09)))
    return canvas.picture()


def grinning_mask(face: Face, rng: Generator) -> Image:
    """A cloth mask with a nose and a mouth printed on it."""
    canvas = Canvas(face)
    canvas.paint(np.array([135.0, 160, 205]) * gain(0.05 * noise(rng, 5)), ellipse(0.5, 0.65, 0.28, 0.2))
    for x in (0.465, 0.535):
        canvas.paint(np.array([50.0, 60, 90]), ellipse(x, 0.54, 0.018, 0.01, softness=0.5))
    canvas.paint(np.array([70.0, 70, 160]), ellipse(0.5, 0.66, 0.13, 0.05, softness=0.15))
    canvas.paint(WHITE * gain(0.1 * np.sin(220 * X) - 0.1), ellipse(0.5, 0.655, 0.1, 0.02, softness=0.2))
    return canvas.picture()


def respirator(face: Face, rng: Generator) -> Image:
    """A half mask with a valve and two filters."""
    canvas = Canvas(face)
    body = np.maximum(ellipse(0.5, 0.66, 0.17, 0.16), ellipse(0.5, 0.53, 0.07, 0.11))
    canvas.paint(np.full(3, 110.0) * gain(-20 * (X - 0.48) ** 2), body)
    canvas.paint(np.full(3, 40.0) * gain(0.6 * np.sin(200 * Y)), ellipse(0.5, 0.68, 0.055, 0.055))
    for x in (0.28, 0.72):
        canvas.paint(np.array([170.0, 110, 220]) * gain(0.05 * noise(rng, 50)), ellipse(x, 0.68, 0.11, 0.12))
    return canvas.picture()


def balaclava(face: Face, rng: Generator) -> Image:
    """Ribbed wool, with one opening for the eyes and nose and another for the mouth."""
    canvas = Canvas(face)
    wool = np.array([45.0, 60, 50]) * gain(0.15 * np.sin(190 * X) + 0.1 * noise(rng, 60))
    openings = np.maximum(ellipse(0.5, 0.4, 0.21, 0.14), ellipse(0.5, 0.65, 0.1, 0.045))
    canvas.paint(wool, ellipse(0.5, 0.45, 0.38, 0.55) * (1 - openings))
    return canvas.picture()


def stocking(face: Face, rng: Generator) -> Image:
    """Sheer brown nylon over the whole head, denser towards its edges."""
    canvas, head = Canvas(face), ellipse(0.5, 0.45, 0.36, 0.5)
    canvas.paint(np.array([60.0, 85, 120]) * gain(0.1 * noise(rng, 90)), head * (0.4 + 3 * (X - 0.5) ** 2))
    return canvas.picture()


def sheet_mask(face: Face, rng: Generator) -> Image:
    """The wet white cloth of skin care, with holes for the eyes and mouth."""
    canvas, eye = Canvas(face), ellipse(0.38, 0.37, 0.07, 0.04)
    holes = np.maximum.reduce([eye, eye[:, ::-1], ellipse(0.5, 0.65, 0.1, 0.04)])
    canvas.paint(
        WHITE * gain(0.04 * noise(rng, 25) - 0.15), 0.7 * ellipse(0.5, 0.47, 0.28, 0.35) * (1 - holes)
    )
    return canvas.picture()


def beauty_filter(face: Face, rng: Generator) -> Image:
    """Smooth, bright skin, as some webcams and phones make it."""
    smooth = cv2.bilateralFilter(face.image, 9, 45, face.size * rng.uniform(0.04, 0.06))
    return cast(Image, cv2.convertScaleAbs(smooth, alpha=1.1, beta=12))


def cobweb(face: Face, rng: Generator) -> Image:
    """Close to the lens, and lit by the camera's own lamp."""
    canvas, (x, y) = Canvas(face), rng.uniform(0.2, 0.4, 2)
    threads = np.maximum(np.cos(14 * np.arctan2(Y - y, X - x)), np.cos(70 * np.hypot(X - x, Y - y)))
    canvas.paint(WHITE, 0.4 * np.clip(5 * (threads - 0.8), 0, 1))
    return canvas.picture()


def double_glazing(face: Face, rng: Generator) -> Image:
    """A fainter second image, a little to one side."""
    shift = np.rint(face.size * rng.uniform(0.04, 0.08, 2)).astype(int)
    return cast(Image, cv2.addWeighted(face.image, 0.7, np.roll(face.image, shift, axis=(0, 1)), 0.3, 0))


def interlacing(face: Face, rng: Generator) -> Image:
    """The comb that an analogue camera makes of a moving face."""
    combed = face.image.copy()
    combed[::2] = np.roll(combed[::2], round(face.size * rng.uniform(0.03, 0.05)), axis=1)
    return combed


def banding(face: Face, rng: Generator) -> Image:
    """Eight levels of each colour, as when a dark picture is brightened."""
    return cast(Image, face.image & 0b11100000 | 0b00010000)


UNSEEN_OUTFITS: Mapping[str, Outfit] = {
    "cricket helmet": cricket_helmet,
    "bandage": bandage,
    "grinning mask": grinning_mask,
    "respirator": respirator,
    "balaclava": balaclava,
    "cobweb": cobweb,
    "double glazing": double_glazing,
    "interlacing": interlacing,
    "banding": banding,
    "stocking": stocking,
    "sheet mask": sheet_mask,
    "beauty filter": beauty_filter,
}
