"""What happened to the probes shown to some galleries, and the rates that follow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from accessctl.bench.statistics import clopper_pearson_interval, wilson_interval
from accessctl.config.recognition import RecognitionSettings
from accessctl.recognition.match import Match
from accessctl.recognition.model import Model
from accessctl.recognition.recognizer import Recognizer
from accessctl.recognition.templates import pack
from accessctl.training.trials import Trials

Templates = Mapping[str, Sequence[bytes]]


@dataclass
class Outcomes:
    members: list[tuple[str, Match]] = field(default_factory=list)
    strangers: list[Match] = field(default_factory=list)

    def found_at(self, stranger_rates: NDArray[np.float64]) -> NDArray[np.intp]:
        """How many members are named rightly above the score that lets in each share of the strangers."""
        own = np.array([match.score for person, match in self.members if match.candidate == person])
        theirs = sorted((match.score for match in self.strangers if match.candidate), reverse=True)
        allowed = np.floor(stranger_rates * len(self.strangers) + 1e-9).astype(np.intp)
        thresholds = np.array([*theirs, -np.inf])[np.minimum(allowed, len(theirs))]
        return (own[:, None] > thresholds).sum(axis=0)

    def figures(self) -> dict[str, Any]:
        """A rate without trials is None, never 0."""
        members, strangers = len(self.members), len(self.strangers)
        found = int(self.found_at(np.array([0.01]))[0])
        accepted = sum(match.person == person for person, match in self.members)
        misnamed = sum(match.person not in (None, person) for person, match in self.members)
        let_in = sum(match.person is not None for match in self.strangers)
        return {
            **_rate("found_at_1pct", found, members if strangers else 0),
            **_rate("members_accepted", accepted, members),
            **_rate("strangers_accepted", let_in, strangers, rare=True),
            **_rate("members_misnamed", misnamed, members, rare=True),
        }


def try_galleries(
    model: Model,
    fallback: RecognitionSettings | None,
    trials: Trials,
    galleries: Iterable[Sequence[str]],
    fillers: Templates | None = None,
) -> Outcomes:
    """Show every probe to each gallery in turn. A probe without a usable face is refused."""
    outcomes = Outcomes()
    for people in galleries:
        recognizer = Recognizer(model, fallback or RecognitionSettings())
        recognizer.put_many(fillers or {})
        recognizer.put_many({person: [pack(face) for face in trials.enrolled[person]] for person in people})
        if fallback:
            recognizer.train_fallback(lazily=True)
        for person, probe in trials.probes:
            match = recognizer.match_probe(probe) if probe else Match()
            if person in people:
                outcomes.members.append((person, match))
            else:
                outcomes.strangers.append(match)
    return outcomes


def _rate(name: str, count: int, trials: int, rare: bool = False) -> dict[str, Any]:
    interval = (clopper_pearson_interval if rare else wilson_interval)(count, trials)
    return {
        name: round(100 * count / trials, 3) if trials else None,
        f"{name}_count": [count, trials],
        f"{name}_interval": [round(end, 3) for end in interval],
    }
