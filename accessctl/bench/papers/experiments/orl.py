"""ORL: loosely cropped heads in several poses."""

from collections.abc import Sequence

from accessctl.bench.papers.damage import Block
from accessctl.bench.papers.experiments.common import GRAPH_METHODS, HIDDEN, LCGS, LDA, LRC, damaged
from accessctl.bench.papers.loaders import ORL
from accessctl.bench.papers.protocol import AtRandom, ByGroup, Condition, Experiment, Folds, Table


def _hidden(title: str, split: AtRandom | Folds, trials: int, *figures: Sequence[float]) -> Table:
    conditions = damaged(split, Block, range(10, 51, 10), f"{title}, ")
    return Table(
        title, HIDDEN, conditions, GRAPH_METHODS, dict(zip(GRAPH_METHODS, figures, strict=False)), trials
    )


def _lda(dims: int, published: Sequence[float]) -> Table:
    conditions = [
        Condition(f"{dims} PCA, {kept} LDA", str(kept), AtRandom(8), None, {"dims": dims, "lda_dims": kept})
        for kept in (15, 25, 39)
    ]
    title = f"Subspace LDA on {dims} components"
    return Table(title, "LDA features", conditions, ("subspace-lda",), {"subspace-lda": published}, trials=20)


EXPERIMENTS = (
    Experiment(
        "orl-occlusion",
        "Graph operators with 10-50% hidden: 6, 7 or 8 faces enrolled, and 10-fold validation",
        ORL,
        [LCGS.at("tables 2 to 5 and figure 8")],
        [
            _hidden(
                "6 templates",
                AtRandom(6),
                3,
                (54.25, 51.56, 45.87, 36.25, 28.63),
                (57.31, 55.31, 53.00, 44.50, 36.06),
                (63.75, 61.88, 55.87, 47.31, 37.75),
                (67.13, 62.75, 60.19, 50.63, 40.44),
            ),
            _hidden("7 templates", AtRandom(7), 3),
            _hidden(
                "8 templates",
                AtRandom(8),
                3,
                (57.00, 53.62, 49.00, 40.25, 28.88),
                (59.88, 58.38, 56.88, 47.63, 41.13),
                (69.75, 66.63, 59.25, 52.75, 38.25),
                (70.13, 67.38, 62.00, 54.63, 41.88),
            ),
            _hidden(
                "10 folds",
                Folds(10),
                1,
                (69.00, 68.50, 56.50, 49.00, 36.25),
                (71.50, 69.00, 64.00, 53.00, 46.75),
                (78.75, 74.75, 68.75, 55.25, 42.75),
                (78.25, 75.75, 69.25, 61.75, 52.00),
            ),
        ],
        max_trials={"robust": 2},
    ),
    Experiment(
        "orl-lda",
        "PCA with three distances, and subspace LDA, with 8 faces enrolled",
        ORL,
        [LDA.at("tables I and II")],
        [
            Table(
                "PCA",
                "Components",
                [Condition(f"{n} PCA", str(n), AtRandom(8), None, {"dims": n}) for n in (70, 100, 250, 300)],
                ("pca-l1", "pca-l2", "pca-cosine", "robust"),
                {
                    "pca-l1": (95.00, 96.25, 96.25, 97.50),
                    "pca-l2": (93.75, 96.25, 97.50, 97.50),
                    "pca-cosine": (95.00, 93.75, 93.75, 92.50),
                },
                trials=20,
            ),
            _lda(40, (77.50, 86.25, 96.35)),
            _lda(70, (72.50, 82.50, 90.00)),
            _lda(100, (66.50, 65.00, 77.50)),
        ],
        max_trials={"robust": 3},
    ),
    Experiment(
        "orl-lrc",
        "LRC on 50 pixels, with the first five faces enrolled",
        ORL,
        [LRC.at("the first protocol on ORL")],
        [
            Table(
                "First five",
                "Split",
                [
                    Condition(
                        "first five",
                        "first five",
                        ByGroup((1, 2, 3, 4, 5), (6, 7, 8, 9, 10)),
                        None,
                        {"size": (5, 10)},
                    )
                ],
                ("lrc", "robust"),
                {"lrc": (93.5,)},
            )
        ],
    ),
)
