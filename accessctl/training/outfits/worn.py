"""Things that are worn on or around a face."""

import numpy as np
from numpy.random import Generator

from accessctl.training.traits import LIPS
from accessctl.vision.canvas import SIDE, WHITE, Canvas, X, Y, ellipse, fabric, filled, gain, noise, stroked
from accessctl.vision.disguises import LEFT_EYE, RIGHT_EYE
from accessctl.vision.face import Face
from accessctl.vision.frame import Image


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


def face_paint(face: Face, rng: Generator) -> Image:
    """Mirrored, as a face is."""
    canvas = Canvas(face)
    shapes = noise(rng, 14)
    painted = np.clip(6 * (np.where(X < 0.5, shapes, shapes[:, ::-1]) - 0.6), 0, 1)
    canvas.paint(
        fabric(rng, light=rng.random() < 0.5), rng.uniform(0.3, 0.8) * painted * ellipse(0.5, 0.5, 0.26, 0.32)
    )
    return canvas.picture()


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
    canvas.paint(WHITE, shield * (0.12 + 0.4 * streaks))
    canvas.paint(np.array([160.0, 70, 20]), ((Y > 0.14) & (Y < 0.22)) * ellipse(0.5, 0.3, 0.4, 0.5))
    return canvas.picture()


def goggles(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    lens = ellipse(0.5, 0.37, 0.29, 0.1)
    canvas.paint(WHITE, 0.15 * lens)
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


def headscarf(face: Face, rng: Generator) -> Image:
    """Wound tightly over the forehead, cheeks and chin, with a shadow along its edge."""
    canvas = Canvas(face)
    canvas.shade(0.5 * (1 - ellipse(0.5, 0.5, 0.25, 0.29, softness=0.3)))
    canvas.paint(fabric(rng, light=False), 1 - ellipse(0.5, 0.5, 0.225, 0.265))
    return canvas.picture()


def wig(face: Face, rng: Generator) -> Image:
    """Long, with a fringe over the brows."""
    canvas = Canvas(face)
    strands = np.repeat(noise(rng, 70)[:1], SIDE, axis=0)
    fringe = np.clip(30 * (0.31 + 0.015 * strands - Y), 0, 1)
    sides = np.clip(40 * (np.abs(X - 0.5) - 0.23 - 0.01 * strands), 0, 1)
    hair = rng.uniform(20, 90) * np.array([0.7, 1, 1.4]) * gain(0.3 * strands)
    canvas.paint(np.minimum(hair, 255), np.maximum(fringe, sides) * ellipse(0.5, 0.55, 0.42, 0.6))
    return canvas.picture()


def eye_patch(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    strap = stroked([SIDE * np.array([[0.2, 0.42], [0.38, 0.34], [0.75, 0.18]], np.float32)], 2)
    canvas.paint(np.full(3, rng.uniform(10, 60)), np.maximum(strap, ellipse(0.37, 0.375, 0.085, 0.07)))
    return canvas.picture()


def tattoo(face: Face, rng: Generator) -> Image:
    """Spirals on the cheeks and chin."""
    canvas, turn = Canvas(face), np.linspace(0, 5 * np.pi, 60)
    spiral = 0.0035 * turn[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    places = np.array([[0.33, 0.53], [0.67, 0.53], [0.5, 0.76]]) + rng.normal(0, 0.01, (3, 2))
    lines = [(SIDE * (place + spiral)).astype(np.float32) for place in places]
    canvas.paint(np.array([60.0, 45, 30]), 0.7 * stroked(lines, 1))
    return canvas.picture()


def costume(face: Face, rng: Generator) -> Image:
    """A red nose, bushy brows and a false beard."""
    canvas = Canvas(face)
    brows = ellipse(0.37, 0.3, 0.08, 0.025, softness=0.4) + ellipse(0.63, 0.3, 0.08, 0.025, softness=0.4)
    beard = ellipse(0.5, 0.79, 0.2, 0.11, softness=0.3)
    canvas.paint(np.full(3, 40.0) * gain(0.4 * noise(rng, 60)), np.minimum(brows + beard, 1))
    canvas.paint(np.array([40.0, 40, 200]), ellipse(0.5, 0.51, 0.05, 0.05, softness=0.2))
    return canvas.picture()


def winter_clothes(face: Face, rng: Generator) -> Image:
    """A ribbed cap down to the brows, and a collar up to the lower lip."""
    canvas = Canvas(face)
    wool = np.minimum(fabric(rng, light=False) * gain(0.3 * np.sin(170 * X)), 255)
    canvas.paint(wool, ellipse(0.5, 0.3, 0.37, 0.35) * (Y < 0.28 + 1.2 * (X - 0.5) ** 2))
    canvas.paint(fabric(rng, light=False), ellipse(0.5, 0.95, 0.45, 0.5) * (Y > 0.74 - 1.3 * (X - 0.5) ** 2))
    return canvas.picture()


def welding_cap(face: Face, rng: Generator) -> Image:
    """With goggles pushed up on the forehead, and soot on the cheeks."""
    canvas = Canvas(face)
    canvas.shade(0.5 * np.clip(noise(rng, 10) - 0.3, 0, 1) * ellipse(0.5, 0.55, 0.27, 0.2, softness=0.4))
    canvas.paint(np.full(3, 70.0), ellipse(0.5, 0.15, 0.33, 0.12))
    for x in (0.39, 0.61):
        canvas.paint(np.full(3, 170.0), ellipse(x, 0.21, 0.095, 0.07))
        canvas.paint(np.array([20.0, 45, 20]), ellipse(x, 0.21, 0.075, 0.052))
    return canvas.picture()


def veil(face: Face, rng: Generator) -> Image:
    """Dark dotted gauze, down to the tip of the nose."""
    canvas, pitch = Canvas(face), rng.uniform(60, 90)
    dots = np.sin(pitch * X) * np.sin(pitch * Y) > 0.75
    canvas.paint(np.full(3, 15.0), (0.3 + 0.5 * dots) * (Y < 0.53 - 0.4 * (X - 0.5) ** 2))
    return canvas.picture()


def oxygen_tube(face: Face, rng: Generator) -> Image:
    canvas = Canvas(face)
    sag = rng.uniform(0.54, 0.57)
    tube = np.array([[0.2, 0.42], [0.33, 0.51], [0.5, sag], [0.67, 0.51], [0.8, 0.42]], np.float32)
    canvas.shade(0.4 * stroked([SIDE * tube + np.float32(1.5)], 3))
    canvas.paint(WHITE, 0.7 * stroked([SIDE * tube], 2))
    return canvas.picture()


def stage_make_up(face: Face, rng: Generator) -> Image:
    """Pale skin, dark lips and lined eyes. Unlike the other drawings, it follows each face's own features."""
    canvas = Canvas(face)
    eyes = [canvas.points[eye].mean(axis=0) / SIDE for eye in (LEFT_EYE, RIGHT_EYE)]
    sockets = np.maximum(*(ellipse(x, y, 0.065, 0.035, softness=0.4) for x, y in eyes))
    canvas.paint(WHITE, 0.45 * ellipse(0.5, 0.5, 0.28, 0.34, softness=0.2) * (1 - sockets))
    canvas.paint(np.zeros(3), 0.5 * sockets)
    canvas.paint(np.array([30.0, 20, 110]), 0.8 * stroked([canvas.points[[*LIPS, LIPS[0]]]], 3))
    return canvas.picture()


def novelty_glasses(face: Face, rng: Generator) -> Image:
    """With a plastic nose and a moustache hanging from them."""
    canvas = Canvas(face)
    canvas.paint(np.full(3, 25.0) * gain(0.4 * noise(rng, 70)), ellipse(0.5, 0.595, 0.1, 0.03, softness=0.3))
    plastic = np.array([140.0, 160, 210]) * gain(-120 * (X - 0.49) ** 2)
    canvas.paint(plastic, np.maximum(ellipse(0.5, 0.46, 0.04, 0.1), ellipse(0.5, 0.53, 0.07, 0.04)))
    for x in (0.385, 0.615):
        canvas.paint(np.full(3, 20.0), ellipse(x, 0.37, 0.1, 0.075) - ellipse(x, 0.375, 0.085, 0.058))
    return canvas.picture()
