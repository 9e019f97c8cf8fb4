"""The one contract that every recognition method keeps, at the door and in the benchmark."""

from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

Faces = NDArray[Any]
"""Aligned grey faces, ``(n, height, width)``, with values from 0 to 255."""

Labels = NDArray[np.intp]
"""Whose each face is, ``(n,)``. People are numbered from 0 without gaps."""

Scores = NDArray[np.float32]
"""``(probes, people)``. Higher is a better match; the scale is the method's own."""


class Method(Protocol):
    def fit(self, faces: Faces, labels: Labels) -> Self:
        """Learn the gallery, forgetting any earlier one."""
        ...

    def score(self, faces: Faces) -> Scores:
        """Score each probe against every person. Naming or refusing somebody is the caller's job."""
        ...
