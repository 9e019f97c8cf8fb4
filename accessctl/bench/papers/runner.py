"""Runs an experiment: plans the trials, fits each gallery once, and keeps every answer."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from accessctl.bench.papers.contenders import DOOR_METHODS
from accessctl.bench.papers.damage import Block, Noise
from accessctl.bench.papers.database import Database
from accessctl.bench.papers.measure import FeatureMemory, identify, show_blocks, time_probes
from accessctl.bench.papers.protocol import Condition, Experiment, Table
from accessctl.bench.papers.results import Answers, Example, Outcome, Result, ScoreSheet, Timing
from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.contract import Faces
from accessctl.recognition.methods.catalog import METHODS, Builder
from accessctl.vision.frame import Image

QUICK_PROBES = 15


@dataclass(frozen=True)
class Options:
    only: Mapping[str, Builder] = field(default_factory=dict)
    """The methods to run in place of each table's own."""
    also: Mapping[str, Builder] = field(default_factory=dict)
    """Methods to run in every table, beside the others."""
    seed: int = 0
    quick: bool = False
    """One trial of a few probes, in the first and last condition of each table."""
    keep_scores: bool = False

    def builder(self, method: str) -> Builder:
        return self.only.get(method) or self.also.get(method) or METHODS[method]


class _Gallery(NamedTuple):
    """One method fitted to certain faces. Conditions that agree in all of this share the fit."""

    method: str
    settings: tuple[tuple[str, Any], ...]
    faces: tuple[int, ...]


class _Probes(NamedTuple):
    faces: tuple[int, ...]
    damage: Block | Noise | None
    seed: tuple[int, ...]


class _Line(NamedTuple):
    """What one result needs."""

    method: str
    table: Table
    condition: Condition
    trials: list[tuple[_Gallery, _Probes]]


def run_experiment(
    experiment: Experiment,
    database: Database,
    occluder: Image,
    options: Options,
    memory: FeatureMemory,
    progress: Progress = unwatched,
) -> Outcome:
    lines = list(_plan(experiment, database, options))
    runnable = [line for line in lines if line.trials]
    if not runnable:
        raise UserError(
            f"There are too few faces for {experiment.name} to enroll two people and test them. "
            f"Expected {experiment.source.layout}."
        )
    work: dict[_Gallery, dict[_Probes, None]] = defaultdict(dict)
    for line in runnable:
        for gallery, probes in line.trials:
            work[gallery][probes] = None

    bench = _Bench(database, occluder, options, memory, timed={line.trials[0] for line in runnable})
    total = sum(map(len, work.values()))
    for gallery, probe_sets in work.items():
        progress(len(bench.answers), total)
        for _ in bench.test(gallery, list(probe_sets)):
            progress(len(bench.answers), total)

    results = list(map(bench.result, runnable))
    notes = list(database.notes)
    if skipped := dict.fromkeys(line.condition.name for line in lines if not line.trials):
        notes.append(f"Too few faces for: {'; '.join(skipped)}.")
    return Outcome(experiment, results, [*notes, *_unanswered(results)], database)


def _unanswered(results: Sequence[Result]) -> Iterator[str]:
    confidences = defaultdict(list)
    for result in results:
        confidences[result.method].append(result.answers.confidence[result.answers.member])
    for method, own in confidences.items():
        if (silent := np.isneginf(np.concatenate(own))).any():
            yield f"{method} named nobody for {silent.sum():,} of {len(silent):,} probes, counted as wrong."


def _plan(experiment: Experiment, database: Database, options: Options) -> Iterator[_Line]:
    max_probes = QUICK_PROBES if options.quick else experiment.max_probes
    for table in experiment.tables:
        conditions = table.conditions
        if options.quick and len(conditions) > 3:
            conditions = [conditions[0], conditions[-1]]
        for condition in conditions:
            draws = [
                list(_draw(condition, database, (options.seed, trial), max_probes))
                for trial in range(1 if options.quick else table.trials)
            ]
            for method in _methods(experiment, table, options):
                accepted = inspect.signature(options.builder(method)).parameters
                settings = tuple(each for each in condition.settings.items() if each[0] in accepted)
                max_trials = experiment.max_trials.get("robust" if method in DOOR_METHODS else method)
                chosen = (draw for trial in draws[:max_trials] for draw in trial)
                trials = [
                    (_Gallery(method, settings, gallery), probes)
                    for gallery, probes in islice(chosen, 1 if options.quick else None)
                ]
                if method not in condition.without:
                    yield _Line(method, table, condition, trials)


def _methods(experiment: Experiment, table: Table, options: Options) -> Sequence[str]:
    """A method in `options.only` runs in the tables that list it, or in all if none does."""
    wanted = [each for each in options.only if each in table.methods or each not in experiment.methods]
    return list(dict.fromkeys([*(wanted if options.only else table.methods), *options.also]))


def _draw(
    condition: Condition, database: Database, seed: tuple[int, int], max_probes: int
) -> Iterator[tuple[tuple[int, ...], _Probes]]:
    """The galleries and probes of one trial, which are the same for every method."""
    random = np.random.default_rng(seed)
    for part, (gallery, probes) in enumerate(condition.split.parts(database, random)):
        members = np.isin(database.labels, database.labels[gallery])
        chosen = np.flatnonzero(probes if condition.has_strangers else probes & members)
        chosen = np.sort(random.permutation(chosen)[:max_probes])
        if len(np.unique(database.labels[gallery])) > 1 and members[chosen].any():
            damage_seed = (*seed, 1 + part, condition.damage.percent if condition.damage else 0)
            yield _indices(np.flatnonzero(gallery)), _Probes(_indices(chosen), condition.damage, damage_seed)


def _indices(array: NDArray[np.intp]) -> tuple[int, ...]:
    return tuple(array.tolist())


class _Bench:
    def __init__(
        self,
        database: Database,
        occluder: Image,
        options: Options,
        memory: FeatureMemory,
        timed: set[tuple[_Gallery, _Probes]],
    ) -> None:
        self._database, self._occluder, self._timed = database, occluder, timed
        self._options, self._memory = options, memory
        self.answers: dict[tuple[_Gallery, _Probes], Answers] = {}
        self._extras: dict[tuple[_Gallery, _Probes], tuple[Timing, Example | None]] = {}
        self._sheets: dict[tuple[_Gallery, _Probes], ScoreSheet] = {}

    def result(self, line: _Line) -> Result:
        answers = [self.answers[trial] for trial in line.trials]
        sheets = [self._sheets[trial] for trial in line.trials if trial in self._sheets]
        return Result(line.method, line.table, line.condition, answers, *self._extras[line.trials[0]], sheets)

    def test(self, gallery: _Gallery, probe_sets: Sequence[_Probes]) -> Iterator[None]:
        """Yields after each set of probes."""
        enrolled = np.array(gallery.faces)
        method = self._options.builder(gallery.method)(**dict(gallery.settings))
        self._memory.attach(method)
        with self._memory.in_use():
            method.fit(self._database.faces[enrolled], self._database.labels[enrolled])
        people = method.classes_
        for probes in probe_sets:
            indices, faces = np.array(probes.faces), self._faces(probes)
            with self._memory.in_use(probes.damage is None):
                scores, confidence = identify(method, faces)
            truth = self._database.labels[indices]
            self.answers[gallery, probes] = Answers(
                indices, people[scores.argmax(axis=1)] == truth, np.isin(truth, people), confidence
            )
            if self._options.keep_scores:
                self._sheets[gallery, probes] = ScoreSheet(people, scores)
            if (gallery, probes) in self._timed:
                self._extras[gallery, probes] = time_probes(method, faces), show_blocks(method, faces)
            yield

    def _faces(self, probes: _Probes) -> Faces:
        faces = self._database.faces[list(probes.faces)]
        if probes.damage is None or probes.damage.percent == 0:
            return faces
        return probes.damage.apply(faces, self._occluder, np.random.default_rng(probes.seed))
