"""The enrolled people at one moment, and how well a face matches the nearest of them.

A regression's cosine is high for strangers too when they share a camera, a light or a disguise with the
member. What each of these explains is taken off it, so that one bar holds everywhere.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.calibration import Bar
from accessctl.recognition.contract import Labels
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.match import Occlusion
from accessctl.recognition.member import Member, View
from accessctl.recognition.model import Model, built_in_model
from accessctl.recognition.templates import Probe

_SHORTLIST = 8
# Regression seldom lifts one person above their centre by this much more than another.
_SHORTLIST_DEPTH = 0.15
_MAX_LIFT = 0.35  # Or it would fit a face that is the very opposite of a member's, too.

_CROWD = 4
_USUAL_CROWD = 0.17
_CROWD_WEIGHT = 0.7
_LIGHT_WEIGHT = 0.04
_USUAL_LIGHT, _ODDEST_LIGHT = 0.2, 2.2
_SAME_DISGUISE = 0.06
_BOTH_INFRARED = 0.04
_LOOK_ALIKE_WEIGHT = 0.5

# Below these the mesh may have slipped or the judge missed a occlusion, and such faces resemble each other.
# Good meshes on masks are often as unsure, so there it counts only where cloth could match cloth.
_SURE_PRESENCE = {Occlusion.NONE: 13.0, Occlusion.EYES: 9.0, Occlusion.LOWER: 4.0}
_DOUBT_WEIGHT = 0.025


@dataclass(frozen=True, slots=True)
class Appraisal:
    member: Member
    view: View
    score: float
    bar: float
    lead: float
    """Over the next nearest member."""


class Roster:
    """Never changed once made, so doors go on matching while the next one is put together."""

    def __init__(self, model: Model, *, members: Sequence[Member] = (), room: Floats | None = None) -> None:
        """Start with the model alone, and add people with ``changed``."""
        self._model = model
        self.members = members
        self._split = model.descriptor.dimensions
        self._room = self._empty_room(0) if room is None else room
        self._centres = self._room[:, : len(members)]
        self._neighbourhoods: dict[tuple[int, Occlusion], tuple[float, float]] = {}

    def changed(self, gone: Collection[str], added: Sequence[Member]) -> Self:
        """Only for the newest roster: newcomers go in the spare room that it shares with earlier ones."""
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
        fused = self._likeness(
            np.append(probe.blocks[WIDEST[probe.occlusion]], probe.embedding), probe.occlusion
        )[1]
        return bool(
            fused.max() >= self._model.calibration.bar(probe.occlusion).at(len(fused)) - _SHORTLIST_DEPTH
        )

    def appraise(self, probe: Probe, among: Sequence[int] | None = None) -> Appraisal | None:
        """None if there is nobody that the face can be compared with."""
        if not self.members or probe.occlusion not in WIDEST:
            return None
        block = WIDEST[probe.occlusion]
        by_blocks, fused = self._likeness(np.append(probe.blocks[block], probe.embedding), probe.occlusion)
        tried = _shortlist(fused).tolist() if among is None else among
        fits = sorted(self._fits(probe, tried, by_blocks, fused), key=lambda fit: -fit[0])
        if not fits:
            return None
        cosine, index, view = fits[0]
        bar = self._bar(view)
        needed = bar.at(len(self.members))
        own_crowd, nearest = self._neighbourhood(index, probe.occlusion)
        crowd = (own_crowd + self._crowd(probe.blocks[block], by_blocks, index, block)) / 2
        light = float(self._model.descriptor.odd_light(probe.thumbnail, view.occlusion) @ view.light)
        explained = (
            _CROWD_WEIGHT * (crowd - _USUAL_CROWD)
            + _LIGHT_WEIGHT * max(0, min(light, _ODDEST_LIGHT) - _USUAL_LIGHT)
            + _BOTH_INFRARED * (view.infrared and probe.infrared)
            + _SAME_DISGUISE * (view.disguised and bool(probe.occlusion))
        )
        score = cosine - (1 - bar.embedding_share) * explained - _LOOK_ALIKE_WEIGHT * max(0, nearest - needed)
        if probe.occlusion is not Occlusion.LOWER or view.disguised:
            score -= _DOUBT_WEIGHT * max(0, _SURE_PRESENCE[probe.occlusion] - probe.presence)
        lead = cosine - fits[1][0] if len(fits) > 1 else np.inf
        return Appraisal(self.members[index], view, score, needed, lead)

    def look_alikes(self) -> list[tuple[str, str, float]]:
        """Each member with their nearest other, where that one is near enough to tighten the bar."""
        needed = self._model.calibration.bare.at(len(self.members))
        centres = self._centres[WIDEST[Occlusion.NONE]]
        pairs = {}
        for start in range(0, len(centres), 256):
            rows = self._likeness(centres[start : start + 256].T, Occlusion.NONE)[1].T
            for index, row in enumerate(rows, start):
                row[index] = -1
                if row[other := int(row.argmax())] > needed:
                    one, two = sorted((self.members[index].id, self.members[other].id))
                    pairs[one, two] = round(float(row[other]), 3)
        return sorted(((*pair, likeness) for pair, likeness in pairs.items()), key=lambda pair: -pair[2])

    def _fits(
        self, probe: Probe, tried: Sequence[int], to_blocks: Floats, to_fused: Floats
    ) -> Iterator[tuple[float, int, View]]:
        for index in tried:
            if view := self.members[index].view(probe.occlusion):
                by_blocks, by_embedding = view.cosines(probe)
                share = self._bar(view).embedding_share
                cosine = (1 - share) * by_blocks + share * by_embedding
                to_centre = float((to_fused if share else to_blocks)[index])
                yield min(cosine, to_centre + _MAX_LIFT), index, view

    def _bar(self, view: View) -> Bar:
        """Somebody who enrolled only in disguise has no embedding, and is held to the built-in bars."""
        left_out = self._model.embedding and not view.embedding
        return (built_in_model() if left_out else self._model).calibration.bar(view.occlusion)

    def _likeness(self, vector: Floats, occlusion: Occlusion) -> tuple[Floats, Floats]:
        """The cosine to every member's centre: by one block alone, and fused with the embedding."""
        centres, split = self._centres[WIDEST[occlusion]], self._split
        by_blocks = centres[:, :split] @ vector[:split]
        if share := self._model.calibration.bar(occlusion).embedding_share:
            return by_blocks, (1 - share) * by_blocks + share * (centres[:, split:] @ vector[split:])
        return by_blocks, by_blocks

    def _neighbourhood(self, index: int, occlusion: Occlusion) -> tuple[float, float]:
        """A member's crowd, and how like them the nearest other member is."""
        if (index, occlusion) not in self._neighbourhoods:
            centre = self._centres[WIDEST[occlusion], index]
            by_blocks, fused = self._likeness(centre, occlusion)
            crowd = self._crowd(centre[: self._split], by_blocks, index, WIDEST[occlusion])
            self._neighbourhoods[index, occlusion] = crowd, float(np.delete(fused, index).max(initial=-1))
        return self._neighbourhoods[index, occlusion]

    def _crowd(self, vector: Floats, to_members: Floats, candidate: int, block: int) -> float:
        """How like a face the nearest few wrong people are, among members and background people."""
        others = np.concatenate([to_members, self._model.descriptor.cohort[block] @ vector])
        others[candidate] = -1
        return float(np.partition(others, -_CROWD)[-_CROWD:].sum()) / _CROWD

    def _empty_room(self, people: int) -> Floats:
        """The system gives it memory only as it is filled."""
        return np.empty(
            (len(WIDEST), people, self._split + self._model.layout["embedding"].shape[0]), np.float32
        )


def _shortlist(likeness: Floats) -> Labels:
    near = np.flatnonzero(likeness >= likeness.max() - _SHORTLIST_DEPTH)
    return near[np.argsort(-likeness[near], kind="stable")[:_SHORTLIST]]
