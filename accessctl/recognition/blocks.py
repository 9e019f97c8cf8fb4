"""The inner face, the overlapping blocks that it is matched by, and which each occlusion leaves clear.

Hair, forehead and outline are left out. They hold the edges of hoods, helmets and crops, which make any two
people who share them look alike.
"""

from dataclasses import dataclass

import numpy as np

from accessctl.recognition.features.texture import COLUMNS, ROWS
from accessctl.recognition.match import Occlusion

# Of half a face, whose last column lies along the nose. The eyes are in row 6 and the mouth in row 11.
FIRST_COLUMN = {4: 1, 5: 1, 6: 1, 7: 1, 8: 1, 9: 1, 10: 2, 11: 2, 12: 2, 13: 3}

INNER = np.array([np.arange(COLUMNS) >= FIRST_COLUMN.get(row, COLUMNS) for row in range(ROWS)])
"""``(ROWS, COLUMNS)``: which texture cells lie within the face."""

PATCHES = tuple(
    (row, slice(column, column + 2))
    for row, first in FIRST_COLUMN.items()
    for column in range(first, COLUMNS, 2)
)
"""One or two cells of a row. Each patch has the same weight, so no one strong edge can rule a block."""


@dataclass(frozen=True)
class Block:
    """A part of the inner face that is matched as one vector."""

    bands: tuple[range, ...]
    """Rows of texture cells."""
    survives: Occlusion
    """The occlusion that it lies clear of, and is trained to ignore the edges of."""

    @property
    def rows(self) -> list[int]:
        return [row for band in self.bands for row in band]

    @property
    def patches(self) -> list[int]:
        """Indexes into `PATCHES`."""
        return [index for index, (row, _) in enumerate(PATCHES) if row in self.rows]


BLOCKS = (
    Block((range(4, 14),), Occlusion.NONE),
    Block((range(4, 9),), Occlusion.LOWER),
    Block((range(4, 6), range(8, 14)), Occlusion.EYES),
)

WIDEST = {block.survives: index for index, block in enumerate(BLOCKS)}
"""The largest clear block under each occlusion that leaves enough to recognize."""

CLEAR = {occlusion: [index] if occlusion else list(range(len(BLOCKS))) for occlusion, index in WIDEST.items()}
"""All the clear blocks."""
