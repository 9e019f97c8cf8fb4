"""The overlapping blocks that a face is matched by, and which of them each occlusion leaves clear."""

from dataclasses import dataclass

from accessctl.recognition.match import Occlusion


@dataclass(frozen=True)
class Block:
    bands: tuple[range, ...]
    """Rows of texture cells. The eyes are in row 6, the tip of the nose in row 9, the mouth in row 11."""
    survives: Occlusion
    """The occlusion that it lies clear of, and is trained to ignore the edges of."""

    @property
    def rows(self) -> list[int]:
        return [row for band in self.bands for row in band]


BLOCKS = (
    Block((range(16),), Occlusion.NONE),
    Block((range(9),), Occlusion.LOWER),
    Block((range(6), range(8, 16)), Occlusion.EYES),
)

WIDEST = {block.survives: index for index, block in enumerate(BLOCKS)}
"""The largest clear block under each occlusion that leaves enough to recognize."""

CLEAR = {occlusion: [index] if occlusion else list(range(len(BLOCKS))) for occlusion, index in WIDEST.items()}
