"""One picture from a camera or a clip."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""``(height, width, 3)`` in OpenCV's blue, green, red order, unless a function says that it is grey."""


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    image: Image
    time: float
    """Seconds on the monotonic clock for a camera, and from the start for a clip."""
