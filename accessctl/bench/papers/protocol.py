"""The vocabulary in which experiments are written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from accessctl.bench.papers.damage import Block, Noise
from accessctl.bench.papers.database import GALLERY, OTHER_STRANGERS, Database
from accessctl.bench.papers.loaders import Source


class Parts(NamedTuple):
    """Masks over a database's faces."""

    gallery: NDArray[np.bool_]
    probes: NDArray[np.bool_]


@dataclass(frozen=True)
class ByGroup:
    """Fixed lighting subsets or picture numbers."""

    gallery: tuple[int, ...]
    probes: tuple[int, ...]
    strangers: bool = False
    """Leaves every other person out of the gallery."""

    def parts(self, database: Database, random: np.random.Generator) -> Iterator[Parts]:
        gallery = np.isin(database.groups, self.gallery)
        if self.strangers:
            gallery &= database.labels % 2 == 0
        yield Parts(gallery, np.isin(database.groups, self.probes))


@dataclass(frozen=True)
class AsGiven:
    """The user's own gallery, and one of their sets of probes."""

    group: int
    strangers: bool = False
    """Also tests the people who are not in the gallery."""

    def probes(self, database: Database) -> NDArray[np.bool_]:
        return np.isin(database.groups, (self.group, OTHER_STRANGERS))

    def parts(self, database: Database, random: np.random.Generator) -> Iterator[Parts]:
        yield Parts(database.groups == GALLERY, self.probes(database))


@dataclass(frozen=True)
class AtRandom:
    """This many faces of each person, or half of them, are enrolled. The rest are probes."""

    templates: int | None = None

    def parts(self, database: Database, random: np.random.Generator) -> Iterator[Parts]:
        halves = np.bincount(database.labels)[database.labels] / 2
        gallery = _places_in_own_shuffle(database, random) < (self.templates or halves)
        yield Parts(gallery, ~gallery)


@dataclass(frozen=True)
class Folds:
    """Cross-validation, with each person spread evenly over the folds."""

    count: int

    def parts(self, database: Database, random: np.random.Generator) -> Iterator[Parts]:
        folds = _places_in_own_shuffle(database, random) % self.count
        for fold in range(self.count):
            yield Parts(folds != fold, folds == fold)


Split = ByGroup | AsGiven | AtRandom | Folds


def _places_in_own_shuffle(database: Database, random: np.random.Generator) -> NDArray[np.intp]:
    places = np.empty_like(database.labels)
    for person in range(database.people):
        own = np.flatnonzero(database.labels == person)
        places[own] = random.permutation(len(own))
    return places


@dataclass(frozen=True)
class Condition:
    name: str
    """Unique in its experiment."""
    tick: str
    """Its label in its own table."""
    split: Split
    damage: Block | Noise | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Such as the size to which the paper downsamples. `robust` takes none."""
    without: tuple[str, ...] = ()
    """Methods that are undefined here."""

    @property
    def has_strangers(self) -> bool:
        return isinstance(self.split, ByGroup | AsGiven) and self.split.strangers


@dataclass(frozen=True)
class Table:
    """One table or plot of a paper."""

    title: str
    axis: str
    conditions: Sequence[Condition]
    methods: Sequence[str]
    published: Mapping[str, Sequence[float | None]] = field(default_factory=dict)
    """Percent, one for each condition. Names in capitals are methods that only others have measured."""
    trials: int = 1
    """Repeats with other random splits and occluder positions."""

    def published_for(self, condition: Condition) -> dict[str, float]:
        index = self.conditions.index(condition)
        figures = {method: values[index] for method, values in self.published.items()}
        return {method: value for method, value in figures.items() if value is not None}


@dataclass(frozen=True)
class Paper:
    short: str
    """How it is cited."""
    title: str

    def at(self, place: str) -> "Citation":
        return Citation(self, place)


class Citation(NamedTuple):
    paper: Paper
    place: str
    """The table or figure, or the experiment's subject where its number is not known."""

    def __str__(self) -> str:
        return f"{self.paper.short}, {self.place}"


@dataclass(frozen=True)
class Experiment:
    name: str
    summary: str
    source: Source
    papers: Sequence[Citation]
    """Where the protocol and the published figures come from."""
    tables: Sequence[Table]
    max_trials: Mapping[str, int] = field(default_factory=dict)
    """For the slow methods."""
    max_probes: int = 2000
    """In one trial. Beyond this they are sampled."""
    with_given_splits: Callable[[Database], "Experiment"] | None = None
    """Makes the experiment that takes this one's place if the user's folders are split."""

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(method for table in self.tables for method in table.methods))

    def row(self) -> dict[str, Any]:
        """The fields of ``bench list --json``."""
        return {
            "experiment": self.name,
            "database": self.source.title,
            "summary": self.summary,
            "methods": self.methods,
            "papers": [
                {"paper": paper.short, "title": paper.title, "table": at} for paper, at in self.papers
            ],
        }

    @property
    def needs_occluder(self) -> bool:
        return any(isinstance(each.damage, Block) for table in self.tables for each in table.conditions)
