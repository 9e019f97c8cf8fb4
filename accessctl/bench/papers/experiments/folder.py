"""A comparison of the methods on the user's own people, split at random or as their folders are."""

from dataclasses import replace

import numpy as np

from accessctl.bench.papers.damage import Block
from accessctl.bench.papers.database import GALLERY, Database
from accessctl.bench.papers.experiments.common import HIDDEN, STRANGERS_TITLE, damaged
from accessctl.bench.papers.loaders import PEOPLE
from accessctl.bench.papers.protocol import AsGiven, AtRandom, Experiment, Table

_METHODS = ("subspace-lda", "lrc", "b-lrc-idef", "esrc", "lcgs-elm", "egvlbp-fknn", "robust")


def _table(title: str, split: AsGiven | AtRandom, prefix: str = "", trials: int = 1) -> Table:
    return Table(title, HIDDEN, damaged(split, Block, (0, 20, 40), prefix, (40, 50)), _METHODS, trials=trials)


def _with_given_splits(database: Database) -> Experiment:
    """A table for each set of probes, and a second one where there are strangers. Every probe is used."""
    is_stranger = ~np.isin(database.labels, database.labels[database.groups == GALLERY])
    tables = []
    for group, name in enumerate(database.probe_sets, 1):
        tables.append(_table(f"Members in {name}", AsGiven(group), f"{name}, "))
        if (is_stranger & (split := AsGiven(group, strangers=True)).probes(database)).any():
            tables.append(_table(f"{STRANGERS_TITLE}, in {name}", split, f"{name} with strangers, "))
    summary = "One method of each paper on your own gallery and probes, with 0-40% hidden"
    return replace(_FOLDER, summary=summary, tables=tables, max_probes=len(database.faces))


_FOLDER = Experiment(
    "folder",
    "One method of each paper on your own people, with 0-40% hidden",
    PEOPLE,
    (),
    [_table("Half enrolled", AtRandom(), trials=3)],
    max_trials={"esrc": 1, "robust": 1},
    with_given_splits=_with_given_splits,
)

EXPERIMENTS = (_FOLDER,)
