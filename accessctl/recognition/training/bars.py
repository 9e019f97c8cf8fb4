"""Fits the bars to the scores that strangers get, and never to those that members get."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from accessctl.errors import UserError
from accessctl.recognition.calibration import Bar, Calibration
from accessctl.recognition.match import Occlusion
from accessctl.recognition.member import Member
from accessctl.recognition.model import Model, built_in_model
from accessctl.recognition.roster import Roster
from accessctl.recognition.templates import pack
from accessctl.recognition.trials import Trials

MIN_PEOPLE = 4
"""In one set. Fewer say nothing about the next stranger."""

ENOUGH_PEOPLE, ENOUGH_COMPARISONS = 15, 3000
"""Before a bar may come down: one error in a thousand takes about 3,000 trials to rule out."""

_MIN_COMPARISONS = 30
_ONE_IN_TWENTY, _ONE_IN_A_THOUSAND = 1.645, 3.09  # Standard deviations.
_DOUBT = 1.5  # More of them, divided by the root of the number of people.
_RISE = 0.12  # And more for each tenfold growth, beyond what the crowd of members takes off a score.
_MAX_LOWERING = 0.03
_NETWORK_MARGIN = 0.03  # A network has rare look-alikes that a few dozen people do not show.


@dataclass(frozen=True)
class _Tail:
    """Strangers' scores under one occlusion in one condition."""

    occlusion: Occlusion
    people: int
    scores: np.typing.NDArray[np.float64]

    @property
    def spread(self) -> float:
        """The standard deviation of a normal distribution with the same upper half."""
        median, high = np.quantile(self.scores, [0.5, 0.95])
        return float(high - median) / _ONE_IN_TWENTY

    @property
    def reach(self) -> float:
        """What one stranger in a thousand may score, by that fit or as seen, whichever is higher."""
        median, seen = np.quantile(self.scores, [0.5, 0.999])
        fitted = median + _ONE_IN_A_THOUSAND * self.spread
        return float(max(fitted, seen)) + _DOUBT * self.spread / math.sqrt(self.people)


def fit_bars(
    model: Model, all_trials: Sequence[Trials], source: str, floor: Calibration | None
) -> Calibration:
    """Each bar is set by the worst condition.

    A bar comes below that of ``floor`` only a little, and only on ample evidence. A new embedding has no
    floor, so its bars are raised by as much as these people are easier than the built-in model expects.
    """
    built_in, plain = built_in_model(), None
    if model.embedding and not floor:
        plain = fit_bars(built_in, [trials.without_embedding() for trials in all_trials], source, None)
    tails = [tail for trials in all_trials for tail in _tails(model, trials)]
    bars = {}
    for name, occlusion in (("bare", Occlusion.NONE), ("lower", Occlusion.LOWER), ("eyes", Occlusion.EYES)):
        own = [tail for tail in tails if tail.occlusion is occlusion]
        if not own:
            raise UserError(
                f"Too few usable photos to calibrate on: it takes bare faces of at least {MIN_PEOPLE} "
                "people, six or more photos of each."
            )
        alone = max(tail.reach for tail in own)
        rise = _RISE * max(tail.spread for tail in own)
        if floor:
            ample = any(t.people >= ENOUGH_PEOPLE and len(t.scores) >= ENOUGH_COMPARISONS for t in own)
            alone = max(alone, floor.bar(occlusion).alone - _MAX_LOWERING * ample)
            rise = max(rise, floor.bar(occlusion).rise)
        if plain:
            alone += max(0, built_in.calibration.bar(occlusion).alone - plain.bar(occlusion).alone)
            alone += _NETWORK_MARGIN
        share = model.calibration.bar(occlusion).embedding_share
        bars[name] = Bar(alone=round(max(alone, 0.1), 3), rise=round(rise, 3), embedding_share=share)
    return model.calibration.model_copy(update={"source": source, **bars})


def _tails(model: Model, trials: Trials) -> Iterator[_Tail]:
    """Each person is enrolled alone, which leaves the score no other member to be corrected by."""
    scores: defaultdict[Occlusion, list[float]] = defaultdict(list)
    for person, faces in trials.enrolled.items():
        records = np.frombuffer(b"".join(map(pack, faces)), model.layout)
        roster = Roster(model).changed((), [Member(person, records, model)])
        for shown, probe in trials.probes:
            found = roster.appraise(probe) if probe and shown != person else None
            if found and bool(found.view.embedding) == bool(model.embedding):
                scores[found.view.occlusion].append(found.score)
    for occlusion, own in scores.items():
        # The few faces that the judge puts under another occlusion are too few to fit a tail to.
        usual = 4 * len(own) >= sum(map(len, scores.values()))
        if usual and len(trials.enrolled) >= MIN_PEOPLE and len(own) >= _MIN_COMPARISONS:
            yield _Tail(occlusion, len(trials.enrolled), np.array(own))
