"""Ways to move a whole photo before a fixed camera, which try to make its head seem to move by itself."""

import math

import cv2
import numpy as np

from accessctl.vision.frame import Frame
from tests.vision.screens import HEIGHT, SIZE, WIDTH, fitted, room

_X, _Y = np.meshgrid(np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32))
_U, _V = 2 * _X / WIDTH - 1, 2 * _Y / HEIGHT - 1


def _pushed(photo, across, down):
    return cv2.remap(
        photo, np.float32(_X - across), np.float32(_Y - down), cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT
    )


def _sway(time):
    return math.sin(2.3 * time) + 0.3 * math.sin(6.1 * time), math.sin(1.7 * time + 1)


def drifting(pixels):
    """So slowly that a codec may freeze the faint parts of the picture."""
    return lambda photo, time: _pushed(photo, *(pixels * step for step in _sway(time)))


def pivoted(photo, time):
    angle = 0.02 * _sway(time)[0]
    return _pushed(photo, angle * (HEIGHT - _Y), angle * (_X - WIDTH / 2))


def hinged(photo, time):
    """It hangs from its upper edge."""
    swing = _sway(time)[0] * (_V + 1)
    return _pushed(photo, 2 * swing * _U, 3 * swing * (_V + 1))


def zoomed(photo, time):
    return _pushed(photo, 6 * _sway(time)[0] * (_U + 0.8), 5 * _sway(time)[0] * (_V + 0.8))


def bulging(photo, time):
    """Its edges are pinned, and its middle is pushed about."""
    slack = (1 - _U**2) * (1 - _V**2)
    return _pushed(photo, *(5 * slack * step for step in _sway(time)))


def captioned(photo, time):
    """The camera's own clock and name stand still over it."""
    picture = drifting(4)(photo, time)
    for text, place in (
        ("2027-01-04 Mon 13:05:38", (8, 26)),
        ("Front door", (480, 26)),
        ("Camera 01", (470, 465)),
    ):
        for colour, thickness in ((0, 4), (255, 2)):
            cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.7, (colour,) * 3, thickness)
    return picture


def on_a_card(zoom, drop=0):
    """The room shows around it. With a ``drop``, its lower edge is out of view."""

    def attack(photo, time):
        place = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 2 + _sway(time)[1], zoom)
        place[:, 2] += np.add(5 * np.array(_sway(time)), (100 * zoom, drop))
        return cv2.warpAffine(photo[:, 100:-100], place, SIZE, room(), borderMode=cv2.BORDER_TRANSPARENT)

    return attack


def panned(photo, time):
    """A screen on a stand slides it behind a bezel that is partly out of view."""
    picture = drifting(5)(photo, time)
    picture[:, :50] = picture[:, -50:] = picture[:25] = 15
    return picture


HELD = {
    "drifting a little": drifting(0.6),
    "drifting": drifting(2),
    **{attack.__name__: attack for attack in (pivoted, hinged, zoomed, bulging, captioned, panned)},
    "on a card": on_a_card(0.85),
    "on a large card": on_a_card(1.05, drop=40),
}


def held_clip(name, photo, fps=15, seconds=3, seed=0):
    random, photo = np.random.default_rng(seed), fitted(photo)
    for number in range(round(fps * seconds)):
        grain = cv2.resize(random.standard_normal((HEIGHT // 2, WIDTH // 2, 3), np.float32) * 2, SIZE)
        yield Frame(cv2.add(HELD[name](photo, number / fps), grain, dtype=cv2.CV_8U), number / fps)
