"""The papers, and the shapes of table that several databases share."""

from collections.abc import Iterable, Mapping, Sequence

from accessctl.bench.papers.damage import Block, Noise
from accessctl.bench.papers.protocol import AtRandom, ByGroup, Condition, Paper, Split, Table
from accessctl.recognition.features.pixels import Size

B_LRC = Paper("Xu, Lee and Lee 2015", "A Robust Method for Partially Occluded Face Recognition")
LRC = Paper("Naseem, Togneri and Bennamoun 2010", "Linear Regression for Face Recognition")
SRC = Paper("Wright, Yang, Ganesh, Sastry and Ma 2009", "Robust Face Recognition via Sparse Representation")
RRC = Paper("Yang, Zhang, Yang and Zhang 2013 (RRC)", "Regularized Robust Coding for Face Recognition")
NMR = Paper(
    "Yang and others (NMR)",
    "Nuclear Norm Based Matrix Regression with Applications to Face Recognition with Occlusion and "
    "Illumination Changes",
)
LCGS = Paper(
    "The LCGS paper", "Face Recognition with Facial Occlusion Based on Local Cycle Graph Structure Operator"
)
FKNN = Paper("The FKNN paper", "Near-infrared face recognition by fusion of E-GV-LBP and FKNN")
LDA = Paper(
    "Mishra, Bhatt and Dubey", "Face Recognition System based on Subspace Linear Discriminant Analysis"
)

GRAPH_METHODS = ("lgs-elm", "slgs-elm", "mow-slgs-elm", "lcgs-elm", "robust")
HIDDEN = "Share of the face hidden"
STRANGERS_TITLE = "Members found at 1% of strangers accepted"


def damaged(
    split: Split,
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
