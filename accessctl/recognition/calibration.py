"""The fitted thresholds, and the one formula that says what a comparison must reach."""

import math
from collections.abc import Mapping
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from accessctl.recognition import nuisances
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.match import Occlusion

CUES = (*nuisances.DIMENSIONS, "commonness", "damage", "degradation")
"""What makes strangers score higher. Each is measured on every comparison, and is never below 0."""

_COUNTS_FROM = {"surroundings": 0.3, "light": 0.15, "commonness": 0.16, "damage": 0.15, "degradation": 0.1}
"""What clean pictures measure. Less than that earns no lower threshold."""
_COUNTS_UP_TO = {"surroundings": 1.0, "light": 1.3}
"""What leaves the face itself clear can do only so much, however stark it is."""
_LOWEST = np.array([_COUNTS_FROM.get(cue, 0) for cue in CUES], np.float32)
_HIGHEST = np.array([_COUNTS_UP_TO.get(cue, np.inf) for cue in CUES], np.float32)

ONE_IN_A_THOUSAND = 3.09
"""Standard deviations of a normal distribution."""

OCCLUSION_NAMES = {Occlusion.NONE: "bare", Occlusion.LOWER: "lower", Occlusion.EYES: "eyes"}

Shifts = Mapping[str, float]
"""Amounts to add to the thresholds, by the names of `OCCLUSION_NAMES`."""


def as_cues(measured: Floats) -> Floats:
    """The part of each measure that counts, in the order of `CUES`."""
    return np.minimum(np.maximum(measured, _LOWEST), _HIGHEST) - _LOWEST


class Record(BaseModel):
    """A part of a calibration file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def as_file(self) -> bytes:
        return self.model_dump_json(indent=2, exclude_none=True).encode() + b"\n"


class Threshold(Record):
    """What one mix of the blocks' and the embedding's cosines must reach."""

    embedding_share: float = Field(ge=0, le=1)
    alone: float
    """With one person enrolled, and nothing shared with them but a likeness of the face."""
    weights: dict[str, float]
    """What each of the `CUES` adds."""
    rise: float = Field(ge=0)
    """Added for each tenfold growth of the gallery."""
    cohort_lead: float = Field(ge=0)
    """How far the threshold is expected to lie above the cohort, which is the next nearest members."""
    cohort_weight: float = Field(ge=0)
    """The share of any shortfall that is added, where that is more than the rise."""

    def mix(self, by_blocks: float, by_embedding: float) -> float:
        return (1 - self.embedding_share) * by_blocks + self.embedding_share * by_embedding

    def at(self, people: int, cues: Floats | None = None, cohort: float = -1) -> float:
        needed = self.alone if cues is None else self.alone + float(cues @ self.weight_vector)
        crowding = self.cohort_weight * (cohort + self.cohort_lead - needed)
        return needed + max(self.rise * math.log10(max(people, 1)), crowding)

    @property
    def weight_vector(self) -> Floats:
        return np.array([self.weights[cue] for cue in CUES], np.float32)

    def shifted(self, by: float) -> Self:
        return self.model_copy(update={"alone": round(self.alone + by, 3)})


class Thresholds(Record):
    """All that a face must pass under one occlusion."""

    fused: Threshold
    """On all the clear blocks, the embedding among them if there is one."""
    network: Threshold | None = None
    """On the embedding alone, so that no other block can lift a face that the network doubts."""
    fallback_band: float = Field(ge=0)
    """How far short of the fused threshold the fallback may still accept a face."""
    same_person: tuple[float, float]
    """The leading cosine below which a photo is doubted: beside one other photo, and beside four or more."""

    @property
    def leading(self) -> Threshold:
        return self.network or self.fused


class Calibration(Record):
    """The thresholds of one configuration of the recognizer."""

    source: str
    """What they were fitted on."""
    bare: Thresholds
    lower: Thresholds
    eyes: Thresholds

    def under(self, occlusion: Occlusion) -> Thresholds:
        return getattr(self, OCCLUSION_NAMES[occlusion])

    def shifted(self, shifts: Shifts, source: str) -> Self:
        changed: dict[str, object] = {"source": source}
        for name, by in shifts.items():
            own: Thresholds = getattr(self, name)
            network = own.network and own.network.shifted(by)
            changed[name] = own.model_copy(update={"fused": own.fused.shifted(by), "network": network})
        return self.model_copy(update=changed)


class ShippedCalibrations(Record):
    """The file that is stored with the model."""

    checksums: dict[str, str]
    """Of the model's other files, by name. The thresholds hold only for these."""
    embedded: Calibration
    sface: Calibration
