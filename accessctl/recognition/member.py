"""One enrolled person: their templates, and the regression on them that each cover calls for."""

from dataclasses import dataclass

import numpy as np

from accessctl.recognition.blocks import CLEAR, WIDEST
from accessctl.recognition.features.pixels import Floats, unit_length
from accessctl.recognition.match import Cover
from accessctl.recognition.methods.block_lrc import BlockLrc
from accessctl.recognition.model import Model
from accessctl.recognition.templates import Probe, Records, blocks_of, covers_of

_RIDGE = 0.5


@dataclass(frozen=True, slots=True)
class View:
    """The templates that can be compared under one cover, ready for it."""

    cover: Cover
    disguised: bool
    """Whether any of them wears that cover."""
    infrared: bool
    """Whether any of them is."""
    blocks: BlockLrc
    embedding: BlockLrc | None
    """On bare templates only: a network finds any two faces in the same disguise alike."""
    light: Floats

    def cosines(self, probe: Probe) -> tuple[float, float]:
        """Between the probe and its fit: for the clear blocks, and for the learned embedding."""
        by_blocks = self.blocks.score(probe.blocks[None, CLEAR[self.cover]]).item()
        return by_blocks, self.embedding.score(probe.embedding[None, None]).item() if self.embedding else 0.0


class Member:
    """Views are fitted when first needed, so that a large gallery is ready at once."""

    def __init__(self, person_id: str, records: Records, model: Model) -> None:
        self.id = person_id
        self.records = records
        self.covers = covers_of(records)
        self._model = model
        self._views: dict[Cover, View] = {}

    def centres(self) -> Floats:
        """``(blocks, dimensions + embedding)``: the mean of what each block sees, to search by."""
        usable = np.array([self._usable(cover) for cover in WIDEST], np.float32)
        embedding = unit_length(usable[WIDEST[Cover.NONE]] @ self.records["embedding"].astype(np.float32))
        usable[~usable.any(axis=1)] = 1
        blocks = (usable[:, None] @ blocks_of(self.records).swapaxes(0, 1))[:, 0]
        return np.hstack([unit_length(blocks), [embedding] * len(blocks)])

    def view(self, cover: Cover) -> View | None:
        """For a probe with this cover. None if the two have no clear block in common."""
        if not cover and Cover.NONE not in self.covers:
            cover = max(WIDEST, key=self.covers.count)
        if cover not in self._views and any(usable := self._usable(cover)):
            records = self.records[np.array(usable)]
            bare = self.records[np.array(self._usable(Cover.NONE))]
            embeddings = bare["embedding"][:, None].astype(np.float32)
            lights = [self._model.descriptor.odd_light(small, cover) for small in records["thumbnail"]]
            self._views[cover] = View(
                cover,
                bool(cover) and cover in self.covers,
                bool(records["infrared"].any()),
                _regression(blocks_of(records)[:, CLEAR[cover]]),
                _regression(embeddings) if embeddings.size else None,
                np.mean(lights, axis=0),
            )
        return self._views.get(cover)

    def _usable(self, cover: Cover) -> list[bool]:
        return [own in (Cover.NONE, cover) for own in self.covers]


def _regression(templates: Floats) -> BlockLrc:
    return BlockLrc(np.asarray, "cosine", ridge=_RIDGE).fit(templates, np.zeros(len(templates), np.intp))
