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
_AS_THEY_ARE: dict[str, type] = {
    **dict.fromkeys(("commonness", "nuisances", "damage", "embedding", "degradation"), np.float32),
    **dict.fromkeys(("is_patterned", "infrared"), bool),
    "thumbnail": np.uint8,
}
"""The fields that are stored without a code, and the type that each has in a probe."""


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
    damage: float
    """How far the blocks seem to lie from those of a clean photo."""
    is_patterned: bool
    embedding: Floats
    """Empty without a network."""
    degradation: float
    """How far the network's embedding seemed to lie from that of a clean photo."""
    landmarks: Points | None = None
    """In the face's picture. A stored template has none."""


def layout(block_dimensions: int, embedding_dimensions: int) -> Layout:
    return np.dtype(
        [
            ("blocks", "i1", (len(BLOCKS), block_dimensions)),
            ("commonness", "<f2", (len(BLOCKS),)),
            ("nuisances", "<f2", (sum(nuisances.DIMENSIONS.values()),)),
            ("damage", "<f2"),
            ("is_patterned", "?"),
            ("embedding", "<f2", (embedding_dimensions,)),
            ("degradation", "<f2"),
            ("thumbnail", "u1", THUMBNAIL_SIZE[::-1]),
            ("occlusion", "u1"),
            ("infrared", "?"),
        ]
    )


def pack(probe: Probe) -> bytes:
    record = np.zeros((), layout(probe.blocks.shape[1], len(probe.embedding)))
    for name in _AS_THEY_ARE:
        record[name] = getattr(probe, name)
    record["blocks"] = np.clip(np.rint(probe.blocks * _STEPS), -127, 127)
    record["occlusion"] = _OCCLUSION_CODES.index(probe.occlusion)
    return record.tobytes()


def unpack(template: bytes, laid_out: Layout) -> Probe:
    records = np.frombuffer(template, laid_out)
    (occlusion,), (blocks,), (record,) = occlusions_of(records), blocks_of(records), records
    fields = {name: record[name].astype(kind) for name, kind in _AS_THEY_ARE.items()}
    plain = {name: value if value.ndim else value.item() for name, value in fields.items()}
    return Probe(occlusion=occlusion, blocks=blocks, **plain)


def blocks_of(records: Records) -> Floats:
    return records["blocks"] / _STEPS


def occlusions_of(records: Records) -> list[Occlusion]:
    return [_OCCLUSION_CODES[code] for code in records["occlusion"].tolist()]
