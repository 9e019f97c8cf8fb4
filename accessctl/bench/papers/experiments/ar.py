"""AR: real sunglasses and scarves.

Pictures 1-4 are expressions, 5-7 lighting, 8-10 sunglasses and 11-13 a scarf; add 13 for the second sitting.
"""

from accessctl.bench.papers.experiments.common import B_LRC, GRAPH_METHODS, LCGS, RRC, SRC, src_by_feature
from accessctl.bench.papers.loaders import AR
from accessctl.bench.papers.protocol import ByGroup, Condition, Experiment, Table

_EXPRESSIONS = (1, 2, 3, 4, 14, 15, 16, 17)
_FIRST_SITTING = (1, 2, 3, 4, 5, 6, 7)
_DISGUISES = {"sunglasses": (8, 21), "scarf": (11, 24)}
_SIZES = ((10, 10), (20, 25), (25, 30), (35, 40), (40, 50))
_COMPARED = ("eigenfaces", "fisherfaces", "lrc", "src", "esrc", "b-lrc-def", "b-lrc-idef")

_B_LRC_TABLES = {
    "eigenfaces": (70.0, 12.0),
    "fisherfaces": (38.5, 67.5),
    "SOM": (77.8, 36.8),
    "lrc": (96.5, 42.6),
    "src": (87.5, 61.5),
    "esrc": (88.9, 66.8),
    "b-lrc-def": (96.7, 64.3),
    "b-lrc-idef": (98.5, 78.9),
}


def _disguises(gallery: tuple[int, ...], **probes: tuple[int, ...]) -> list[Condition]:
    return [
        Condition(name, name, ByGroup(gallery, numbers), None, {"size": (40, 50)})
        for name, numbers in probes.items()
    ]


def _by_size(disguise: str, column: int) -> Table:
    split = ByGroup(_EXPRESSIONS, _DISGUISES[disguise])
    conditions = [
        Condition(f"{disguise}, {w * h} pixels", str(w * h), split, None, {"size": (w, h)}) for w, h in _SIZES
    ]
    published = {method: (None, None, None, None, pair[column]) for method, pair in _B_LRC_TABLES.items()}
    return Table(disguise.capitalize(), "Pixels", conditions, (*_COMPARED, "robust"), published)


EXPERIMENTS = (
    Experiment(
        "ar-disguise",
        "Enroll 8 bare faces, test sunglasses and scarves",
        AR,
        [B_LRC.at("tables 1 and 2"), SRC.at("disguises, with partitions"), RRC.at("disguises on AR")],
        [
            Table(
                "Disguises",
                "Disguise",
                _disguises(_EXPRESSIONS, **_DISGUISES),
                (*_COMPARED, "b-lrc-idef-l2", "partitioned-src", "robust"),
                {**_B_LRC_TABLES, "partitioned-src": (97.5, 93.5), "RRC": (100, 97.5)},
            )
        ],
    ),
    Experiment(
        "ar-dimensions",
        "Enroll 8 bare faces, test sunglasses and scarves at 100 to 2,000 pixels",
        AR,
        [B_LRC.at("figures 6 and 7")],
        [_by_size(disguise, column) for column, disguise in enumerate(_DISGUISES)],
    ),
    Experiment(
        "ar-lcgs",
        "Graph operators: enroll 7 bare faces, test the same sitting's disguises",
        AR,
        [LCGS.at("table 1")],
        [
            Table(
                "Disguises",
                "Disguise",
                _disguises(
                    _FIRST_SITTING, scarf=(11, 12, 13), sunglasses=(8, 9, 10), both=tuple(range(8, 14))
                ),
                GRAPH_METHODS,
                {
                    "lgs-elm": (83.67, 89.70, 86.20),
                    "slgs-elm": (88.47, 94.13, 91.47),
                    "mow-slgs-elm": (89.67, 93.80, 92.03),
                    "lcgs-elm": (91.27, 95.33, 92.95),
                },
            )
        ],
    ),
    Experiment(
        "ar-sessions",
        "Enroll 4 faces of the first sitting, test the second's disguises in three lights",
        AR,
        [RRC.at("disguises on AR, across sittings")],
        [
            Table(
                "Across sittings",
                "Disguise",
                _disguises((1, 5, 6, 7), sunglasses=(21, 22, 23), scarf=(24, 25, 26)),
                ("lrc", "esrc", "partitioned-src", "b-lrc-idef", "lcgs-elm", "robust"),
                {"RRC": (89.3, 77.3)},
            )
        ],
    ),
    Experiment(
        "ar-features",
        "SRC by kind and number of features, from one sitting to the next",
        AR,
        [SRC.at("feature extraction, on AR")],
        [
            src_by_feature(
                ByGroup(_FIRST_SITTING, tuple(range(14, 21))),
                [(5, 6), (6, 9), (10, 13), (20, 27)],
                people=100,
                published={
                    "src-eigenfaces": (71.1, 80.0, 85.7, 92.0),
                    "src-laplacianfaces": (73.7, 84.7, 91.0, 94.3),
                    "src-random": (57.8, 75.5, 87.6, 94.7),
                    "src-downsampled": (46.8, 67.0, 84.6, 93.9),
                },
            )
        ],
    ),
)
