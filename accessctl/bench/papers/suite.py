"""Finds what a folder of data holds, and runs experiments on it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from accessctl.bench.papers.damage import find_baboon, read_occluder, stand_in_occluder
from accessctl.bench.papers.database import Database, list_files
from accessctl.bench.papers.loaders import PEOPLE, Source
from accessctl.bench.papers.measure import FeatureMemory
from accessctl.bench.papers.protocol import Experiment
from accessctl.bench.papers.results import Outcome
from accessctl.bench.papers.runner import QUICK_PROBES, Options, run_experiment
from accessctl.progress import Progress, unwatched

_NEAR_INFRARED = re.compile(r"(?<![a-z])nir|nir(?![a-z])", re.IGNORECASE)

_NO_BABOON = (
    "No baboon.png was found beside the data, so a generated texture hides the faces. "
    "To use the papers' occluder, pass --occluder FILE."
)
_QUICK = f"Quick run: one trial of at most {QUICK_PROBES} probes, so the figures are rough."


class Suite:
    def __init__(self, folder: Path, options: Options, occluder: Path | None = None) -> None:
        self._folder, self._options = folder, options
        occluder = occluder or find_baboon(folder)
        self._has_baboon = occluder is not None
        self._occluder = read_occluder(occluder) if occluder else stand_in_occluder()
        self._loaded: dict[tuple[Source, Path], Database] = {}
        self._memory = FeatureMemory()

    def locate(self, experiments: Iterable[Experiment]) -> dict[str, Path]:
        """The folder to read for each of the experiments whose database is somewhere below this one."""
        files = list_files(self._folder)
        places = {}
        for experiment in experiments:
            if experiment.source is not PEOPLE:
                if experiment.source.find(files):
                    places[experiment.name] = self._folder
            elif experiment.name.startswith("nir") and (folder := self._near_infrared_folder(files)):
                places[experiment.name] = folder
        return places

    def load(self, source: Source, folder: Path, progress: Progress = unwatched) -> Database:
        """The last database is kept, since the next experiment often needs it again."""
        if (source, folder) not in self._loaded:
            self._loaded = {(source, folder): source.load(folder, progress)}
            self._memory = FeatureMemory()
        return self._loaded[source, folder]

    def run(self, experiment: Experiment, database: Database, progress: Progress = unwatched) -> Outcome:
        if database.probe_sets and experiment.with_given_splits:
            experiment = experiment.with_given_splits(database)
        with threadpool_limits(1):  # Times are stated for one core.
            outcome = run_experiment(
                experiment, database, self._occluder, self._options, self._memory, progress
            )
        notes = list(outcome.notes)
        if database.probe_sets and not experiment.with_given_splits:
            notes.append(f"{experiment.name} draws its own splits, so the gallery and probes were pooled.")
        if experiment.needs_occluder and not self._has_baboon:
            notes.append(_NO_BABOON)
        if self._options.quick:
            notes.append(_QUICK)
        return replace(outcome, notes=notes)

    def _near_infrared_folder(self, files: list[Path]) -> Path | None:
        """Nothing in its files marks a folder of people as near-infrared, so its name must."""
        root = self._folder.absolute()
        folders = {parent for path, _ in PEOPLE.find(files) for parent in path.parents[1:]}
        named = [each for each in folders if each.is_relative_to(root) and _NEAR_INFRARED.search(each.name)]
        return min(named, key=lambda each: (len(each.parts), each), default=None)
