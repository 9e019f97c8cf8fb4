"""Accuracy and time by the number of faces enrolled, and a general comparison on the user's own people.

The FKNN paper's tables are pictures that our copy lacks, so these have no published figures.
"""

from collections.abc import Iterable

from accessctl.bench.papers.damage import Block
from accessctl.bench.papers.experiments.common import FKNN, HIDDEN, damaged
from accessctl.bench.papers.loaders import ORL, PEOPLE, PIE, YALE, Source
from accessctl.bench.papers.protocol import AtRandom, Condition, Experiment, Table


def _fknn(
    name: str, source: Source, counts: Iterable[int], side: int = 64, trials: int = 20, most_probes: int = 500
) -> Experiment:
    conditions = [
        Condition(f"{n} enrolled", str(n), AtRandom(n), None, {"square": (side, side)}) for n in counts
    ]
    methods = ("lgbp-knn", "lgbp-fknn", "egvlbp-knn", "egvlbp-fknn", "robust")
    table = Table("By faces enrolled", "Faces enrolled for each person", conditions, methods, trials=trials)
    summary = "LGBP and E-GV-LBP with KNN and FKNN, by the number of faces enrolled"
    return Experiment(name, summary, source, FKNN, [table], {"robust": 1}, most_probes)


EXPERIMENTS = (
    _fknn("orl-fknn", ORL, range(1, 6), side=66),
    _fknn("yale-fknn", YALE, range(1, 7)),
    _fknn("pie-fknn", PIE, (1, 3, 5, 7, 9), trials=3, most_probes=300),
    _fknn("nir-fknn", PEOPLE, range(1, 6)),
    Experiment(
        "folder",
        "One method of each paper on your own people: half enrolled, 0-40% hidden",
        PEOPLE,
        "this project's own protocol",
        [
            Table(
                "Half enrolled",
                HIDDEN,
                damaged(AtRandom(), Block, (0, 20, 40), size=(40, 50)),
                ("subspace-lda", "lrc", "b-lrc-idef", "esrc", "lcgs-elm", "egvlbp-fknn", "robust"),
                trials=3,
            )
        ],
        most_trials={"esrc": 1, "robust": 1},
    ),
)
