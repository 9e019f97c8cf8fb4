"""Extended Yale B: hard light, a baboon and corrupt pixels."""

from accessctl.bench.papers.damage import Block, Noise
from accessctl.bench.papers.experiments.common import (
    B_LRC,
    HIDDEN,
    LRC,
    NMR,
    RRC,
    SRC,
    STRANGERS_TITLE,
    damaged,
    src_by_feature,
)
from accessctl.bench.papers.loaders import YALE_B
from accessctl.bench.papers.protocol import AtRandom, ByGroup, Condition, Experiment, Table

_CLASSIC = ("eigenfaces", "fisherfaces", "lrc", "src", "esrc")
_BY_BLOCKS = ("b-lrc-def", "b-lrc-idef-l2", "b-lrc-idef")
_AT_FULL_SIZE = ("eigenfaces", "lrc", "b-lrc-idef", "esrc", "robust")
_FULL_SIZE = (84, 96)
_SRC_SPLIT = ByGroup((1, 2), (3,))
_: None = None

_B_LRC_FIGURES: dict[int, dict[str, tuple[float | None, ...]]] = {
    2: {"b-lrc-idef": (_, _, 94.39, 87.73, 65.4), "src": (_, _, 92.56, _, _)},
    3: {"b-lrc-idef": (_, _, _, _, 65.4)},
}

EXPERIMENTS = (
    Experiment(
        "yaleb-occlusion",
        "Enroll subset 1, test subsets 2 and 3 with 10-50% hidden",
        YALE_B,
        [B_LRC.at("figures 3 and 4")],
        [
            Table(
                f"Subset {subset}",
                HIDDEN,
                damaged(ByGroup((1,), (subset,)), Block, range(10, 51, 10), f"subset {subset}, ", (20, 20)),
                (*_CLASSIC, *_BY_BLOCKS, "robust"),
                published,
                trials=3,
            )
            for subset, published in _B_LRC_FIGURES.items()
        ],
        max_trials={"src": 1, "esrc": 1, "robust": 1},
    ),
    Experiment(
        "yaleb-src-occlusion",
        "Enroll subsets 1 and 2, test subset 3 with 10-80% hidden",
        YALE_B,
        [SRC.at("figure 12"), RRC.at("block occlusion"), NMR.at("block occlusion, read off a plot")],
        [
            Table(
                "Block occlusion",
                HIDDEN,
                damaged(_SRC_SPLIT, Block, range(10, 81, 10), size=_FULL_SIZE),
                _AT_FULL_SIZE,
                {
                    "esrc": (_, _, 98.5, 90.3, 65.3, _, _, _),
                    "RRC": (_, _, 99.8, 97.6, 87.8, _, _, _),
                    "NMR": (_, _, 99, 98, 96, 82, _, _),
                },
                trials=2,
            )
        ],
        max_trials={"esrc": 1},
    ),
    Experiment(
        "yaleb-corruption",
        "Enroll subsets 1 and 2, test subset 3 with 10-90% of the pixels corrupt",
        YALE_B,
        [SRC.at("random pixel corruption"), RRC.at("pixel corruption")],
        [
            Table(
                "Pixel corruption",
                "Share of the pixels replaced",
                damaged(_SRC_SPLIT, Noise, range(10, 91, 10), size=_FULL_SIZE),
                _AT_FULL_SIZE,
                {
                    "esrc": (_, _, _, _, _, 99.3, 90.7, 37.5, 7.1),
                    "RRC": (_, _, _, _, _, 100, 100, 99.6, 67.1),
                },
            )
        ],
        max_probes=230,
    ),
    Experiment(
        "yaleb-lighting",
        "Enroll subset 1, test subsets 2 to 5",
        YALE_B,
        [LRC.at("lighting, on Extended Yale B")],
        [
            Table(
                "Lighting",
                "Subset",
                [
                    Condition(
                        f"subset {subset}", str(subset), ByGroup((1,), (subset,)), None, {"size": (20, 20)}
                    )
                    for subset in (2, 3, 4, 5)
                ],
                (*_CLASSIC, "b-lrc-idef", "robust"),
                {"lrc": (100, 100, 83.27, 33.61)},
            )
        ],
    ),
    Experiment(
        "yaleb-features",
        "SRC by kind and number of features, with a random half enrolled",
        YALE_B,
        [SRC.at("feature extraction, on Extended Yale B")],
        [
            src_by_feature(
                AtRandom(),
                [(5, 6), (7, 8), (10, 12), (21, 24)],
                people=38,
                published={
                    "src-eigenfaces": (86.5, 91.6, 94.0, 96.8),
                    "src-laplacianfaces": (87.5, 91.7, 94.0, 96.5),
                    "src-random": (82.6, 91.5, 95.5, 98.1),
                    "src-downsampled": (74.6, 86.2, 92.1, 97.1),
                },
            )
        ],
        max_probes=500,
    ),
    Experiment(
        "yaleb-rejection",
        "Half the people are strangers: members found when 1% of strangers get in",
        YALE_B,
        [SRC.at("rejecting strangers")],
        [
            Table(
                STRANGERS_TITLE,
                HIDDEN,
                damaged(ByGroup((1, 2), (3,), strangers=True), Block, (0, 10, 30, 50), size=_FULL_SIZE),
                _AT_FULL_SIZE,
            )
        ],
    ),
)
