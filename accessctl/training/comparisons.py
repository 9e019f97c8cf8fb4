"""Compares every probe of a condition with every person, each enrolled alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.calibration import ONE_IN_A_THOUSAND, Threshold
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.match import Occlusion
from accessctl.recognition.member import Member
from accessctl.recognition.model import Model
from accessctl.recognition.templates import pack
from accessctl.training.trials import Enrolled, Trials

MIN_PEOPLE = 4
"""In one set. Fewer say nothing about the next stranger."""

_MIN_STRANGERS = 30
_PRIOR_PEOPLE = 10


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Those of one condition, and one way of enrolling, that are held to one occlusion's thresholds."""

    photos: str
    """Which photos were dressed up. Conditions with the same ones differ only by their outfit."""
    occlusion: Occlusion
    mostly_bare: bool
    in_outfit: bool
    from_one_photo: bool
    people: int
    members: Floats
    strangers: Floats
    """A row is the cosine by blocks, the cosine by embedding, and then the cues."""
    all_strangers: int
    """With those that are held to other thresholds, or were refused."""

    @property
    def are_typical(self) -> bool:
        """The few faces that were put under another occlusion are too few to fit a distribution to."""
        return len(self.strangers) >= max(_MIN_STRANGERS, self.all_strangers / 4)

    def reach(self, scores: Floats, usual_spread: float) -> float:
        """What one stranger in a thousand scores: by a normal fit or as seen, whichever is higher.

        A few people show little of the spread, so the fit leans on the usual one the fewer they are.
        """
        rank = min(self.all_strangers // 1000, len(scores) - 1)
        seen = np.partition(scores, -1 - rank)[-1 - rank]
        spread = (self.people * upper_spread(scores) + _PRIOR_PEOPLE * usual_spread) / (
            self.people + _PRIOR_PEOPLE
        )
        fitted = np.median(scores) + ONE_IN_A_THOUSAND * spread
        return float(max(seen, fitted) if self.are_typical else seen)


def upper_spread(scores: Floats) -> float:
    """The standard deviation of a normal distribution with this upper half. Cues stretch the lower one."""
    return float(np.sqrt(2 * np.square(np.maximum(scores - np.median(scores), 0)).mean()))


def corrected(rows: Floats, embedding_share: float, weights: Floats) -> Floats:
    """The mixed cosines, less what the cues add to the threshold."""
    return rows @ np.concatenate([[1 - embedding_share, embedding_share], -weights], dtype=np.float32)


def margins(rows: Floats, threshold: Threshold) -> Floats:
    return corrected(rows, threshold.embedding_share, threshold.weight_vector) - threshold.alone


def compare_all(model: Model, all_trials: Sequence[Trials]) -> list[Comparisons]:
    return [
        comparisons
        for trials in all_trials
        if len(trials.enrolled) >= MIN_PEOPLE
        for from_one_photo, enrolled in _ways_of_enrolling(trials)
        for comparisons in _compare(model, trials, enrolled, from_one_photo)
    ]


def _ways_of_enrolling(trials: Trials) -> Iterator[tuple[bool, Enrolled]]:
    """From all their photos, from one, and from one in the outfit among others without it."""
    yield False, trials.enrolled
    yield True, trials.from_one_photo().enrolled
    if plain := trials.without_outfit:
        yield False, {who: [faces[0], *plain.get(who, ())[1:]] for who, faces in trials.enrolled.items()}


def _compare(model: Model, trials: Trials, enrolled: Enrolled, from_one_photo: bool) -> Iterator[Comparisons]:
    probes = [(who, probe) for who, probe in trials.probes if probe and not model.flaw_of(probe)]
    rows: dict[Occlusion, list[list[float]]] = {}
    for person, faces in enrolled.items():
        member = Member(person, list(map(pack, faces)), model)
        for shown, probe in probes:
            if view := member.view(probe.occlusion):
                found = view.compare(probe)
                row = [shown == person, found.by_blocks, found.by_embedding, *found.cues]
                rows.setdefault(found.thresholds_of, []).append(row)
    all_strangers = sum(shown != person for person in enrolled for shown, _ in trials.probes)
    mostly_bare = 2 * sum(not probe.occlusion for _, probe in probes) > len(probes)
    in_outfit = trials.without_outfit is not None
    for occlusion, own in rows.items():
        table = np.array(own, np.float32)
        genuine: NDArray[np.bool_] = table[:, 0] > 0
        if not genuine.all():
            members, strangers = table[genuine, 1:], table[~genuine, 1:]
            yield Comparisons(
                trials.condition.partition(", ")[0],
                occlusion,
                mostly_bare,
                in_outfit,
                from_one_photo,
                len(enrolled),
                members,
                strangers,
                all_strangers,
            )
