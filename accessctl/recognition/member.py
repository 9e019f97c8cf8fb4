"""One enrolled person: their templates, and the regression on them that each occlusion calls for."""

from dataclasses import dataclass

import numpy as np

from accessctl.recognition.blocks import CLEAR, WIDEST
from accessctl.recognition.features.pixels import Floats, unit_length
from accessctl.recognition.match import Occlusion
from accessctl.recognition.methods.block_lrc import BlockLrc
from accessctl.recognition.model import Model
from accessctl.recognition.templates import Probe, Records, blocks_of, covers_of

_RIDGE = 0.5


@dataclass(frozen=True, slots=True)
class View:
    """The templates that can be compared under one occlusion, ready for it."""

    occlusion: Occlusion
    disguised: bool
    """Whether any of them wears that occlusion."""
    infrared: bool
    """Whether any of them is."""
    blocks: BlockLrc
    embedding: BlockLrc | None
    """On bare templates only: a network finds any two faces in the same disguise alike."""
    light: Floats

    def cosines(self, probe: Probe) -> tuple[float, float]:
        """Between the probe and its fit: for the clear blocks, and for the learned embedding."""
        by_blocks = self.blocks.score(probe.blocks[None, CLEAR[self.occlusion]]).item()
        return by_blocks, self.embedding.score(probe.embedding[None, None]).item() if self.embedding else 0.0


class Member:
    """Views are fitted when first needed, so that a large gallery is ready at once."""

    def __init__(self, person_id: str, records: Records, model: Model) -> None:
        self.id = person_id
        self.records = records
        self.covers = covers_of(records)
        self._model = model
        self._views: dict[Occlusion, View] = {}

    def centres(self) -> Floats:
        """``(blocks, dimensions + embedding)``: the mean of what each block sees, to search by."""
        usable = np.array([self._usable(occlusion) for occlusion in WIDEST], np.float32)
        embedding = unit_length(usable[WIDEST[Occlusion.NONE]] @ self.records["embedding"].astype(np.float32))
        usable[~usable.any(axis=1)] = 1
        blocks = (usable[:, None] @ blocks_of(self.records).swapaxes(0, 1))[:, 0]
        return np.hstack([unit_length(blocks), [embedding] * len(blocks)])

    def view(self, occlusion: Occlusion) -> View | None:
        """For a probe with this occlusion. None if the two have no clear block in common."""
        if not occlusion and Occlusion.NONE not in self.covers:
            occlusion = max(WIDEST, key=self.covers.count)
        if occlusion not in self._views and any(usable := self._usable(occlusion)):
            records = self.records[np.array(usable)]
            bare = self.records[np.array(self._usable(Occlusion.NONE))]
            embeddings = bare["embedding"][:, None].astype(np.float32)
            lights = [self._model.descriptor.odd_light(small, occlusion) for small in records["thumbnail"]]
            self._views[occlusion] = View(
                occlusion,
                bool(occlusion) and occlusion in self.covers,
                bool(records["infrared"].any()),
                _regression(blocks_of(records)[:, CLEAR[occlusion]]),
                _regression(embeddings) if embeddings.size else None,
                np.mean(lights, axis=0),
            )
        return self._views.get(occlusion)

    def _usable(self, occlusion: Occlusion) -> list[bool]:
        return [own in (Occlusion.NONE, occlusion) for own in self.covers]


def _regression(templates: Floats) -> BlockLrc:
    return BlockLrc(np.asarray, "cosine", ridge=_RIDGE).fit(templates, np.zeros(len(templates), np.intp))
