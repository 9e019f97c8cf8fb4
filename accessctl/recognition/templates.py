"""What is known of one face, and the bytes that it is stored as."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.blocks import BLOCKS
from accessctl.recognition.descriptor import THUMBNAIL_SIZE
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.match import Occlusion
from accessctl.vision.align import Points
from accessctl.vision.frame import Image

Layout = np.dtype[Any]
Records = NDArray[Any]
"""Templates, as an array of some `layout`."""

_COVER_CODES = list(Occlusion)
_STEPS = np.float32(350)  # A block has length 1, and hardly ever a value beyond 127 / 350.


@dataclass(frozen=True, eq=False, slots=True)
class Probe:
    occlusion: Occlusion
    infrared: bool
    thumbnail: Image
    """The frontal face, small and grey."""
    blocks: Floats
    embedding: Floats
    """Empty without a learned embedding."""
    landmarks: Points | None = None
    """In the face's picture. A stored template has none."""
    presence: float = math.inf
    """How sure the mesh was of them."""


def layout(block_dimensions: int, embedding_dimensions: int) -> Layout:
    return np.dtype(
        [
            ("blocks", "i1", (len(BLOCKS), block_dimensions)),
            ("embedding", "<f2", (embedding_dimensions,)),
            ("thumbnail", "u1", THUMBNAIL_SIZE[::-1]),
            ("occlusion", "u1"),
            ("infrared", "?"),
        ]
    )


def pack(probe: Probe) -> bytes:
    blocks = np.clip(np.rint(probe.blocks * _STEPS), -127, 127)
    record = (blocks, probe.embedding, probe.thumbnail, _COVER_CODES.index(probe.occlusion), probe.infrared)
    return np.array(record, layout(blocks.shape[1], len(probe.embedding))).tobytes()


def unpack(template: bytes, laid_out: Layout) -> Probe:
    records = np.frombuffer(template, laid_out)
    (occlusion,), (blocks,), (record,) = covers_of(records), blocks_of(records), records
    embedding = record["embedding"].astype(np.float32)
    return Probe(occlusion, bool(record["infrared"]), record["thumbnail"], blocks, embedding)


def blocks_of(records: Records) -> Floats:
    return records["blocks"] / _STEPS


def covers_of(records: Records) -> list[Occlusion]:
    return [_COVER_CODES[code] for code in records["occlusion"].tolist()]
