"""What is known of one face, and the bytes that it is stored as."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition import nuisances
from accessctl.recognition.blocks import BLOCKS
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.look import THUMBNAIL_SIZE
from accessctl.recognition.match import Occlusion
from accessctl.vision.align import Points
from accessctl.vision.frame import Image

Layout = np.dtype[Any]
Records = NDArray[Any]
"""Templates, as an array of some `layout`."""

_OCCLUSION_CODES = list(Occlusion)
_STEPS = np.float32(350)  # A block has length 1, and hardly ever a value beyond 127 / 350.


@dataclass(frozen=True, eq=False, slots=True)
class Probe:
    """One face, described and ready to be compared."""

    occlusion: Occlusion
    infrared: bool
    thumbnail: Image
    """The frontal face, small and grey."""
    blocks: Floats
    commonness: Floats
    """How like the nearest background people each block is."""
    nuisances: Floats
    embedding: Floats
    """Empty without a network."""
    landmarks: Points | None = None
    """In the face's picture. A stored template has none."""


def layout(block_dimensions: int, embedding_dimensions: int) -> Layout:
    return np.dtype(
        [
            ("blocks", "i1", (len(BLOCKS), block_dimensions)),
            ("commonness", "<f2", (len(BLOCKS),)),
            ("nuisances", "<f2", (sum(nuisances.DIMENSIONS.values()),)),
            ("embedding", "<f2", (embedding_dimensions,)),
            ("thumbnail", "u1", THUMBNAIL_SIZE[::-1]),
            ("occlusion", "u1"),
            ("infrared", "?"),
        ]
    )


def pack(probe: Probe) -> bytes:
    blocks = np.clip(np.rint(probe.blocks * _STEPS), -127, 127)
    vectors = (blocks, probe.commonness, probe.nuisances, probe.embedding)
    record = (*vectors, probe.thumbnail, _OCCLUSION_CODES.index(probe.occlusion), probe.infrared)
    return np.array(record, layout(blocks.shape[1], len(probe.embedding))).tobytes()


def unpack(template: bytes, laid_out: Layout) -> Probe:
    records = np.frombuffer(template, laid_out)
    (occlusion,), (blocks,), (record,) = occlusions_of(records), blocks_of(records), records
    floats = (record[name].astype(np.float32) for name in ("commonness", "nuisances", "embedding"))
    commonness, own_nuisances, embedding = floats
    infrared = bool(record["infrared"])
    return Probe(occlusion, infrared, record["thumbnail"], blocks, commonness, own_nuisances, embedding)


def blocks_of(records: Records) -> Floats:
    return records["blocks"] / _STEPS


def occlusions_of(records: Records) -> list[Occlusion]:
    return [_OCCLUSION_CODES[code] for code in records["occlusion"].tolist()]
