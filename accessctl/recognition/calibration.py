"""The thresholds, and the embedding that they were fitted for: one file, swapped whole."""

import math

from pydantic import BaseModel, ConfigDict, Field

from accessctl.recognition.embedding import Levels
from accessctl.recognition.match import Cover


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Bar(_Record):
    """What a score must reach under one cover."""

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

    def bar(self, cover: Cover) -> Bar:
        return {Cover.LOWER: self.lower, Cover.EYES: self.eyes}.get(cover, self.bare)
