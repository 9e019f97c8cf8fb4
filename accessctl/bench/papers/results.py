"""What an experiment measured, and the figures computed from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from accessctl.bench.papers.database import Database
from accessctl.bench.papers.protocol import Condition, Experiment, Table
from accessctl.bench.statistics import wilson_interval
from accessctl.recognition.contract import Faces, Labels, Scores
from accessctl.recognition.features.pixels import Floats

STRANGERS_ACCEPTED = 0.01


class Answers(NamedTuple):
    """One entry for each probe of one trial."""

    faces: NDArray[np.intp]
    """Its index in the database."""
    right: NDArray[np.bool_]
    member: NDArray[np.bool_]
    confidence: Floats


class ScoreSheet(NamedTuple):
    """Every score of one trial, in the order of its answers."""

    people: Labels
    """The label in the database of each column's person."""
    scores: Scores


class Timing(NamedTuple):
    """Milliseconds of CPU for one probe on its own, as at a door."""

    total: float
    features: float | None


class Example(NamedTuple):
    faces: Faces
    weights: Floats
    """``(faces, rows, columns)``: how much each block counted, from 0 to 1."""


@dataclass(frozen=True)
class Result:
    """One method in one condition."""

    method: str
    table: Table
    condition: Condition
    trials: Sequence[Answers]
    timing: Timing
    example: Example | None
    sheets: Sequence[ScoreSheet] = ()
    """One for each trial, if scores were asked for."""

    @cached_property
    def answers(self) -> Answers:
        return Answers(*(np.concatenate(column) for column in zip(*self.trials, strict=True)))

    @cached_property
    def accuracy(self) -> float:
        """Percent of members named rightly, and where there are strangers, also above the threshold."""
        return self.found_at(STRANGERS_ACCEPTED)

    def found_at(self, strangers_accepted: float) -> float:
        """The percentage of members named rightly, at the threshold that accepts this share of strangers."""
        _, right, member, confidence = self.answers
        strangers = np.sort(confidence[~member])[::-1]
        accepted = int(strangers_accepted * len(strangers))
        threshold = strangers[accepted] if accepted < len(strangers) else -np.inf
        return 100 * float((right & (confidence > threshold))[member].mean())

    @property
    def probes(self) -> int:
        return len(np.unique(self.answers.faces[self.answers.member]))

    @property
    def interval(self) -> tuple[float, float]:
        """Repeats use the same faces again, so only distinct ones count as evidence."""
        return wilson_interval(self.accuracy / 100 * self.probes, self.probes)


@dataclass(frozen=True)
class Outcome:
    experiment: Experiment
    results: Sequence[Result]
    notes: Sequence[str]
    database: Database

    def published(self, table: Table, condition: Condition) -> dict[str, float]:
        return table.published_for(condition) if self.database.complete else {}

    def row(self, result: Result) -> dict[str, Any]:
        """The fields of the JSON and CSV output."""
        published = self.published(result.table, result.condition)
        low, high = result.interval
        total, features = result.timing
        return {
            "experiment": self.experiment.name,
            "method": result.method,
            "condition": result.condition.name,
            "accuracy": round(result.accuracy, 2),
            "ci_low": round(low, 2),
            "ci_high": round(high, 2),
            "published": published.get(result.method),
            "best_published": max(published.values(), default=None),
            "ms_per_probe": round(total, 3),
            "ms_features": None if features is None else round(features, 3),
            "probes": result.probes,
            "trials": len(result.trials),
            "people": self.database.people,
            "photos": len(self.database.faces),
        }

    def rows(self) -> list[dict[str, Any]]:
        return [self.row(result) for result in self.results]

    def grids(self) -> list["Grid"]:
        groups = ([each for each in self.results if each.table is table] for table in self.experiment.tables)
        return [self._grid(results) for results in groups if results]

    def _grid(self, results: Sequence[Result]) -> "Grid":
        table = results[0].table
        measured = {(result.method, result.condition.name): result for result in results}
        conditions = [each for each in table.conditions if any(name == each.name for _, name in measured)]
        figures = [self.published(table, condition) for condition in conditions]
        methods = [result.method for result in results]
        methods += [name for published in figures for name in published if name.isupper()]
        lines = {
            method: [
                Cell(measured.get((method, condition.name)), published.get(method))
                for condition, published in zip(conditions, figures, strict=True)
            ]
            for method in methods
        }
        return Grid(table, conditions, lines)


class Cell(NamedTuple):
    result: Result | None
    published: float | None

    def __str__(self) -> str:
        ours = "" if self.result is None else f"{self.result.accuracy:.1f}"
        theirs = "" if self.published is None else f"({self.published:.1f})"
        return f"{ours} {theirs}".strip() or "-"


class Grid(NamedTuple):
    """A table as people read it: a line for each method, a column for each condition."""

    table: Table
    conditions: Sequence[Condition]
    lines: dict[str, list[Cell]]

    def milliseconds(self, method: str) -> float | None:
        times = [cell.result.timing.total for cell in self.lines[method] if cell.result]
        return float(np.median(times)) if times else None

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "method": method,
                **{condition.tick: str(cell) for condition, cell in zip(self.conditions, cells, strict=True)},
                "ms_a_probe": self.milliseconds(method),
            }
            for method, cells in self.lines.items()
        ]
