"""Tells a night-vision picture from a colour one, as cameras switch between them at dusk."""

import numpy as np

from accessctl.vision.frame import Image

_SAMPLES = 24
_MAX_COLOUR = 2.5  # Grey levels. Compression leaves about one; the dullest colour scenes have five.


def is_infrared(image: Image) -> bool:
    """Whether the picture has one hue at most: grey, or the even purple of a camera without its filter.

    A black-and-white photo cannot be told from an infrared one, and need not be: both are matched alike.
    """
    height, width = image.shape[:2]
    pixels = image[:: max(1, height // _SAMPLES), :: max(1, width // _SAMPLES)].reshape(-1, 3)
    colours = pixels.astype(np.float32)
    blue, green, red = means = colours.mean(axis=0)
    if green > blue + _MAX_COLOUR and red > green + _MAX_COLOUR:  # Skin that fills the picture.
        return False
    brightness = colours @ (means / max(float(means @ means), 1.0))
    return float(np.abs(colours - brightness[:, None] * means).mean()) < _MAX_COLOUR / 2
