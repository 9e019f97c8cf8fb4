"""Accuracy and time by the number of faces enrolled.

The FKNN paper's tables are pictures that our copy lacks, so these have no published figures.
"""

from collections.abc import Iterable

from accessctl.bench.papers.experiments.common import FKNN
from accessctl.bench.papers.loaders import ORL, PEOPLE, PIE, YALE, Source
from accessctl.bench.papers.protocol import AtRandom, Condition, Experiment, Table


def _fknn(
    name: str,
    source: Source,
    place: str,
    counts: Iterable[int],
    side: int = 64,
    trials: int = 20,
    max_probes: int = 500,
) -> Experiment:
    conditions = [
        Condition(f"{n} enrolled", str(n), AtRandom(n), None, {"square": (side, side)}) for n in counts
    ]
    methods = ("lgbp-knn", "lgbp-fknn", "egvlbp-knn", "egvlbp-fknn", "robust")
    table = Table("By faces enrolled", "Faces enrolled for each person", conditions, methods, trials=trials)
    summary = "LGBP and E-GV-LBP with KNN and FKNN, by the number of faces enrolled"
    return Experiment(name, summary, source, [FKNN.at(place)], [table], {"robust": 1}, max_probes)


EXPERIMENTS = (
    _fknn("orl-fknn", ORL, "table 3", range(1, 6), side=66),
    _fknn("yale-fknn", YALE, "table 2", range(1, 7)),
    _fknn("pie-fknn", PIE, "table 4 and figure 9", (1, 3, 5, 7, 9), trials=3, max_probes=300),
    _fknn("nir-fknn", PEOPLE, "table 1", range(1, 6)),
)
