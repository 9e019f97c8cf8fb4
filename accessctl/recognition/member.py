"""One enrolled person: their templates, and the regression on them that each occlusion calls for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from accessctl.recognition import nuisances
from accessctl.recognition.blocks import CLEAR, WIDEST
from accessctl.recognition.calibration import CUES, as_cues
from accessctl.recognition.embedding import Embedding
from accessctl.recognition.features.pixels import Floats, unit_length
from accessctl.recognition.match import Occlusion
from accessctl.recognition.methods.block_lrc import BlockLrc
from accessctl.recognition.model import Model
from accessctl.recognition.templates import Probe, Records, blocks_of, occlusions_of

_RIDGE = 2.0  # With less, the fit gains more for strangers than for the member.
MAX_LIFT = 0.08
"""How far regression may raise a cosine above that to the mean template.

Without a limit, many templates would fit anybody, and even a face that is the opposite of the member's.
"""
_WORN = [CUES.index(name) for name in ("accessories", "surroundings")]
_MAX_CUE_OF_CLOTH = 0.7  # A shared cover sets off every cue, though it lies outside the clear blocks.
_PLAIN = 0.55  # Two clean pictures of one person from one sitting mostly share less.


@dataclass(frozen=True, slots=True)
class Comparison:
    """What one probe and one member have in common."""

    by_blocks: float
    by_embedding: float
    """Both are cosines between the probe and its fit. The second is 0 without a network."""
    cues: Floats
    """In the order of `CUES`."""
    is_plain: bool
    """Whether they share nothing that is worn on the face, or cast on it."""
    thresholds_of: Occlusion
    """A covered face loses its lower thresholds if the member shares the cover."""


class _Regression:
    """B-LRC-iDEF on one person's ``(templates, blocks, dimensions)``."""

    def __init__(self, templates: Floats) -> None:
        self._lrc = BlockLrc(np.asarray, "cosine", ridge=_RIDGE).fit(
            templates, np.zeros(len(templates), np.intp)
        )
        self._centre = unit_length(templates.mean(axis=0)).ravel() / templates.shape[1]

    def __call__(self, blocks: Floats) -> float:
        return min(self._lrc.score(blocks[None]).item(), float(self._centre @ blocks.ravel()) + MAX_LIFT)


class View:
    """The templates that can be compared under one occlusion, ready for it."""

    def __init__(self, records: Records, occlusion: Occlusion, embedding: Embedding | None) -> None:
        self.occlusion = occlusion
        self.disguised = any(occlusions_of(records))
        self._embedding = embedding
        self._blocks = _Regression(blocks_of(records)[:, CLEAR[occlusion]])
        self._vectors = _Regression(_whitened(records, occlusion, embedding)[:, None]) if embedding else None
        self._nuisances = records["nuisances"].astype(np.float32)
        self._mean_nuisances = self._nuisances.mean(axis=0)
        own = (records["commonness"][:, WIDEST[occlusion]], records["damage"], records["degradation"])
        self._condition: Floats = np.array(own, np.float32).mean(axis=1)

    def compare(self, probe: Probe) -> Comparison:
        by_embedding = 0.0
        if self._embedding and self._vectors:
            by_embedding = self._vectors(self._embedding.whitened(probe.embedding[None], self.occlusion))
        # The mean template will do, since `MAX_LIFT` keeps the fit from leaning far on any single one.
        shared = nuisances.shared(probe.nuisances, self._mean_nuisances)
        condition = (probe.commonness[WIDEST[self.occlusion]], probe.damage, probe.degradation)
        measured = np.concatenate([shared, (self._condition + condition) / 2], dtype=np.float32)
        worn = nuisances.shared(probe.nuisances, self._nuisances)[:, _WORN]
        is_plain = not self.disguised and bool(worn.max() < _PLAIN)
        return Comparison(
            self._blocks(probe.blocks[CLEAR[self.occlusion]]),
            by_embedding,
            as_cues(np.minimum(measured, _MAX_CUE_OF_CLOTH) if self.disguised else measured),
            is_plain,
            Occlusion.NONE if self.disguised else self.occlusion,
        )


class Member:
    """An enrolled person. Views are fitted when first needed, so that a large gallery is ready at once."""

    def __init__(self, person_id: str, templates: Sequence[bytes], model: Model) -> None:
        self.id = person_id
        self.records = np.frombuffer(b"".join(templates), model.layout)
        self.occlusions = occlusions_of(self.records)
        self._embedding = model.embedding
        self._views: dict[tuple[Occlusion, bool], View] = {}

    def centres(self) -> Floats:
        """For each occlusion, the mean of the strongest block, by which the gallery is searched."""
        usable = np.array([self._usable(occlusion) for occlusion in WIDEST], np.float32)
        usable[~usable.any(axis=1)] = 1
        if self._embedding:
            vectors = np.array([_whitened(self.records, occlusion, self._embedding) for occlusion in WIDEST])
        else:
            vectors = blocks_of(self.records).swapaxes(0, 1)
        return unit_length((usable[:, None] @ vectors)[:, 0])

    def view(self, occlusion: Occlusion, bare_only: bool = False) -> View | None:
        """For a probe with this occlusion. None if the two have no clear block in common."""
        if not occlusion and Occlusion.NONE not in self.occlusions:
            occlusion = max(WIDEST, key=self.occlusions.count)
        key = occlusion, bare_only
        if occlusion in WIDEST and key not in self._views:
            usable = self._usable(Occlusion.NONE if bare_only else occlusion)
            if any(usable):
                self._views[key] = View(self.records[np.array(usable)], occlusion, self._embedding)
        return self._views.get(key)

    def _usable(self, occlusion: Occlusion) -> list[bool]:
        return [own in (Occlusion.NONE, occlusion) for own in self.occlusions]


def _whitened(records: Records, occlusion: Occlusion, embedding: Embedding) -> Floats:
    return embedding.whitened(records["embedding"].astype(np.float32), occlusion)
