"""Night vision is told from something grey that is shown to a colour camera."""

import cv2
import numpy as np
import pytest

from accessctl.vision.frame import Frame
from accessctl.vision.night import SETTLING_SECONDS, NightWatch
from tests.vision.screens import room


def grey(image):
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def is_night_after(*pictures, step=1, has_faces=False):
    watch = NightWatch()
    for number, picture in enumerate(pictures):
        watch.observe(Frame(picture, number * step), has_faces and number > 0)
    return watch.is_night


@pytest.mark.parametrize("seed", range(5))
def test_the_same_scene_in_grey_is_night_and_another_scene_is_not(seed):
    # Infrared changes the shade of things, and the lamp leaves the corners dark.
    lamp = cv2.getGaussianKernel(480, 250) @ cv2.getGaussianKernel(640, 300).T
    infrared = np.uint8(room(seed)[..., [2, 2, 2]] * (lamp / lamp.max())[..., None])
    assert is_night_after(room(seed), room(seed) * 0, infrared)
    assert not is_night_after(room(seed), room(seed) * 0, grey(room(seed + 10)))
    assert not is_night_after(room(seed), infrared, room(seed))


def test_a_grey_face_never_starts_the_night():
    assert not is_night_after(room(), *[grey(room())] * 5, step=SETTLING_SECONDS, has_faces=True)


def test_a_changed_scene_is_believed_once_it_has_long_been_empty():
    assert is_night_after(room(), grey(room(1)), step=SETTLING_SECONDS)


@pytest.mark.parametrize(
    ("tint", "is_night"), [((1, 1, 1), True), ((1, 0.8, 1), True), ((1, 0.9, 0.8), False)]
)
def test_night_vision_is_grey_or_purple(tint, is_night):
    assert is_night_after(np.uint8(grey(room()) * tint)) is is_night
