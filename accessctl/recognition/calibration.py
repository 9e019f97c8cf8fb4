"""The thresholds, and the embedding that they were fitted for: one file, swapped whole."""

import math

from pydantic import BaseModel, ConfigDict, Field

from accessctl.recognition.embedding import Levels
from accessctl.recognition.match import Occlusion

_EMBEDDING_SHARES = {"bare": 0.6, "lower": 0.6, "eyes": 0.45}
"""Networks are trained on bare faces, and lean on the eyes, so blocks count for more behind sunglasses."""


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Bar(_Record):
    """What a score must reach under one occlusion."""

    alone: float = Field(gt=0)
    """With one person enrolled."""
    rise: float = Field(ge=0)
    """Added for each tenfold growth of the gallery."""
    embedding_share: float = Field(default=0, ge=0, le=1)

    def at(self, people: int) -> float:
        return self.alone + self.rise * math.log10(max(people, 1))


class EmbeddingFile(_Record):
    name: str
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    levels: Levels


class Calibration(_Record):
    descriptor: str
    """The checksum of the shipped model that the bars belong to."""
    source: str
    """What they were fitted on."""
    bare: Bar
    lower: Bar
    eyes: Bar
    embedding: EmbeddingFile | None = None
    before: "Calibration | None" = None
    """What the model came with, if the site has calibrated it since."""

    def bar(self, occlusion: Occlusion) -> Bar:
        return {Occlusion.LOWER: self.lower, Occlusion.EYES: self.eyes}.get(occlusion, self.bare)

    def fused_with(self, embedding: EmbeddingFile) -> "Calibration":
        """With the embedding's share in each score. The bars must be fitted anew."""
        bars = {
            name: getattr(self, name).model_copy(update={"embedding_share": share})
            for name, share in _EMBEDDING_SHARES.items()
        }
        return self.model_copy(update={"embedding": embedding, **bars})

    def as_file(self) -> bytes:
        return self.model_dump_json(indent=2, exclude_defaults=True).encode() + b"\n"
