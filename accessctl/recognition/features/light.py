"""How light falls across a face: what two pictures from one place share, whoever is in them."""

import cv2
import numpy as np

from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.features.texture import ROWS
from accessctl.vision.frame import Image

_COLUMNS = 9


def light_pattern(thumbnail: Image) -> Floats:
    """``(ROWS, 9)`` in logarithms, with the overall brightness taken out."""
    levels = np.log(cv2.resize(thumbnail, (_COLUMNS, ROWS), interpolation=cv2.INTER_AREA) + np.float32(8))
    return levels - levels.mean()
