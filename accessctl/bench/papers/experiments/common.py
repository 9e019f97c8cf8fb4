"""The papers, and the shapes of table that several databases share."""

from collections.abc import Iterable, Mapping, Sequence

from accessctl.bench.papers.damage import Block, Noise
from accessctl.bench.papers.protocol import AtRandom, ByGroup, Condition, Folds, Table
from accessctl.recognition.features.pixels import Size

B_LRC = "Xu, Lee and Lee 2015"
LRC = "Naseem, Togneri and Bennamoun 2010"
SRC = "Wright, Yang, Ganesh, Sastry and Ma 2009"
RRC = "RRC: Yang, Zhang, Yang and Zhang 2013"
NMR = "NMR: Yang and others, read off a plot"
LCGS = "“Face Recognition with Facial Occlusion Based on Local Cycle Graph Structure Operator”"
FKNN = "“Near-infrared face recognition by fusion of E-GV-LBP and FKNN”"
LDA = "Mishra, Bhatt and Dubey, “Face Recognition System based on Subspace Linear Discriminant Analysis”"

GRAPH_METHODS = ("lgs-elm", "slgs-elm", "mow-slgs-elm", "lcgs-elm", "robust")
HIDDEN = "Share of the face hidden"


def damaged(
    split: ByGroup | AtRandom | Folds,
    damage: type[Block] | type[Noise],
    percents: Iterable[int],
    prefix: str = "",
    size: Size | None = None,
) -> list[Condition]:
    settings = {"size": size} if size else {}
    return [Condition(f"{prefix}{each}%", f"{each}%", split, damage(each), settings) for each in percents]


def src_by_feature(
    split: ByGroup | AtRandom, sizes: Sequence[Size], people: int, published: Mapping[str, Sequence[float]]
) -> Table:
    conditions = []
    for width, height in sizes:
        dims = width * height
        without = ("src-fisherfaces",) if dims >= people else ()
        settings = {"size": (width, height), "dims": dims}
        conditions.append(Condition(f"{dims} features", str(dims), split, None, settings, without))
    return Table(
        "SRC by feature", "Features", conditions, (*published, "src-fisherfaces", "robust"), published
    )
