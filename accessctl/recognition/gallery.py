"""The enrolled people at one moment, and how well a face matches the nearest of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.calibration import Threshold
from accessctl.recognition.contract import Labels
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.match import Occlusion
from accessctl.recognition.member import MAX_LIFT, Comparison, Member, View
from accessctl.recognition.model import Model
from accessctl.recognition.templates import Probe

_SHORTLIST = 8
_SHORTLIST_DEPTH = 0.2  # Regression and the weaker blocks seldom make up more than this.
_COHORT = 4


@dataclass(frozen=True, slots=True)
class MatchScore:
    """The nearest member, and by how much each test was passed. A negative margin is a failure."""

    member: Member
    view: View
    fused_margin: float
    network_margin: float
    """Infinite without a network."""
    lead: float
    """Over the next nearest member."""
    suits_fallback: bool

    @property
    def margin(self) -> float:
        return min(self.fused_margin, self.network_margin)


class Gallery:
    """Never changed once made, so doors go on matching while the next one is put together."""

    def __init__(self, model: Model, *, members: Sequence[Member] = (), room: Floats | None = None) -> None:
        """Start with the model alone, and add people with ``changed``."""
        self._model = model
        self.members = members
        self._room = self._empty_room(0) if room is None else room
        self._centres = self._room[:, : len(members)]

    def changed(self, gone: Collection[str], added: Sequence[Member]) -> Self:
        """Only for the newest gallery: newcomers go in the spare room that it shares with earlier ones."""
        members, room = [member for member in self.members if member.id not in gone], self._room
        if len(members) < len(self.members) or len(members) + len(added) > room.shape[1]:
            room = self._empty_room(2 * len(members) + len(added))
            stays = np.array([member.id not in gone for member in self.members], bool)
            for old, new in zip(self._centres, room, strict=True):
                np.take(old, np.flatnonzero(stays), axis=0, out=new[: len(members)], mode="clip")
        for index, member in enumerate(added, len(members)):
            room[:, index] = member.centres()
        return type(self)(self._model, members=[*members, *added], room=room)

    def is_near_anybody(self, probe: Probe) -> bool:
        """A first look, without any regression. A face that is clearly a member's always is."""
        if not self.members or probe.occlusion not in WIDEST:
            return False
        needed = self._model.calibration.under(probe.occlusion).leading.at(len(self.members))
        return bool(self._likeness(probe).max() >= needed - MAX_LIFT)

    def score(self, probe: Probe, among: Sequence[int] | None = None) -> MatchScore | None:
        """None if there is nobody that the face can be compared with."""
        if not self.members or probe.occlusion not in WIDEST:
            return None
        likeness, fits = self._likeness(probe), []
        hopeless = self._model.calibration.under(probe.occlusion).leading.alone - _SHORTLIST_DEPTH
        for index in _shortlist(likeness, hopeless).tolist() if among is None else among:
            if view := self.members[index].view(probe.occlusion):
                found = view.compare(probe)
                fused = self._model.calibration.under(view.occlusion).fused
                fits.append((fused.mix(found.by_blocks, found.by_embedding), index, view, found))
        if not fits:
            return None
        fits.sort(key=lambda fit: -fit[0])
        cosine, index, view, found = fits[0]
        member, cohort = self.members[index], _cohort(likeness, index)
        lead = cosine - fits[1][0] if len(fits) > 1 else np.inf
        scores = [MatchScore(member, view, *self._margins(found, cohort), lead, found.is_plain)]
        # Covered templates raise the threshold. That must not shut out a face that the bare ones admit.
        if view.disguised and (bare := member.view(probe.occlusion, bare_only=True)):
            found = bare.compare(probe)
            scores.append(MatchScore(member, bare, *self._margins(found, cohort), lead, found.is_plain))
        return max(scores, key=lambda score: score.margin)

    def look_alikes(self) -> list[tuple[str, str, float]]:
        """Each member with their nearest other, where that one is clearly nearer than a match must be."""
        needed = self._model.calibration.bare.leading.at(len(self.members))
        centres = self._centres[WIDEST[Occlusion.NONE]]
        pairs = {}
        for start in range(0, len(centres), 256):
            for index, row in enumerate(centres[start : start + 256] @ centres.T, start):
                row[index] = -1
                if row[other := int(row.argmax())] > needed + MAX_LIFT:
                    one, two = sorted((self.members[index].id, self.members[other].id))
                    pairs[one, two] = round(float(row[other]), 3)
        return sorted(((*pair, likeness) for pair, likeness in pairs.items()), key=lambda pair: -pair[2])

    def _margins(self, found: Comparison, cohort: float) -> tuple[float, float]:
        """Over the fused threshold, and over the network's."""

        def margin(threshold: Threshold) -> float:
            needed = threshold.at(len(self.members), found.cues, cohort)
            return threshold.mix(found.by_blocks, found.by_embedding) - needed

        thresholds = self._model.calibration.under(found.thresholds_of)
        return margin(thresholds.fused), margin(thresholds.network) if thresholds.network else np.inf

    def _likeness(self, probe: Probe) -> Floats:
        """The cosine of the probe's strongest block to every member's centre."""
        block, embedding = WIDEST[probe.occlusion], self._model.embedding
        if embedding is None:
            return self._centres[block] @ probe.blocks[block]
        return self._centres[block] @ embedding.whitened(probe.embedding, probe.occlusion)

    def _empty_room(self, people: int) -> Floats:
        """The system gives it memory only as it is filled."""
        dimensions = (self._model.embedding or self._model.descriptor).dimensions
        return np.empty((len(WIDEST), people, dimensions), np.float32)


def _shortlist(likeness: Floats, hopeless: float) -> Labels:
    """Where nobody is near, the nearest is enough: the face is refused whoever that is."""
    if likeness.max() < hopeless:
        return likeness.argmax(axis=0, keepdims=True)
    near = np.flatnonzero(likeness >= likeness.max() - _SHORTLIST_DEPTH)
    return near[np.argsort(-likeness[near], kind="stable")[:_SHORTLIST]]


def _cohort(likeness: Floats, candidate: int) -> float:
    """The mean cosine of the next nearest members. Those that a small gallery lacks count as 0."""
    others = np.concatenate([likeness, np.zeros(_COHORT, np.float32)])
    others[candidate] = -1
    return float(np.partition(others, -_COHORT)[-_COHORT:].mean())
