"""Every method by its name, with the settings that its paper uses as defaults."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from accessctl.recognition.contract import Faces, Method
from accessctl.recognition.features import graphs
from accessctl.recognition.features.binary_patterns import egvlbp, lgbp
from accessctl.recognition.features.pixels import Floats, Size, equalized_pixels, pixels
from accessctl.recognition.features.projections import (
    Learner,
    eigenfaces,
    fisherfaces,
    laplacianfaces,
    randomfaces,
)
from accessctl.recognition.inputs import InputError, check_counts, check_pairs
from accessctl.recognition.methods.block_lrc import block_lrc, lrc
from accessctl.recognition.methods.elm import Elm
from accessctl.recognition.methods.fknn import Fknn
from accessctl.recognition.methods.neighbours import Distance, Knn
from accessctl.recognition.methods.robust import Robust
from accessctl.recognition.methods.src import PartitionedSrc, Src

Builder = Callable[..., Method]

_SMALL = (20, 20)
_SQUARE = (64, 64)


def _src(size: Size = _SMALL, extended: bool = False) -> Method:
    return Src(partial(pixels, size=size), extended=extended)


def _src_on(learner: Callable[[int], Learner]) -> Builder:
    return lambda dims=120: Src(pixels, learner(dims))


def _elm_on(operator: Callable[[Faces], graphs.Codes]) -> Builder:
    return lambda: Elm(graphs.code_image(operator))


def _neighbours_on(features: Callable[..., Floats], classifier: type[Knn] | type[Fknn]) -> Builder:
    return lambda square=_SQUARE: classifier(partial(features, size=square))


def _pca_with(distance: Distance) -> Builder:
    return lambda dims=100: Knn(partial(equalized_pixels, size=_SQUARE), eigenfaces(dims), distance)


def _subspace_lda(dims: int = 40, lda_dims: int = 39) -> Method:
    return Knn(partial(equalized_pixels, size=_SQUARE), fisherfaces(lda_dims, dims), "l1")


METHODS: Mapping[str, Builder] = {
    "eigenfaces": lambda size=_SMALL: Knn(partial(pixels, size=size), eigenfaces(200)),
    "fisherfaces": lambda size=_SMALL: Knn(partial(pixels, size=size), fisherfaces()),
    "pca-l1": _pca_with("l1"),
    "pca-l2": _pca_with("l2"),
    "pca-cosine": _pca_with("cosine"),
    "subspace-lda": _subspace_lda,
    "lrc": lrc,
    "b-lrc-def": partial(block_lrc, fusion="def"),
    "b-lrc-def-l2": partial(block_lrc, fusion="def", measure="l2"),
    "b-lrc-idef": block_lrc,
    "b-lrc-idef-l2": partial(block_lrc, measure="l2"),
    "src": _src,
    "esrc": partial(_src, extended=True),
    "partitioned-src": PartitionedSrc,
    "src-downsampled": lambda size=(10, 12): _src(size),
    "src-random": _src_on(randomfaces),
    "src-eigenfaces": _src_on(eigenfaces),
    "src-fisherfaces": _src_on(fisherfaces),
    "src-laplacianfaces": _src_on(laplacianfaces),
    "lgs-elm": _elm_on(graphs.lgs),
    "slgs-elm": _elm_on(graphs.slgs),
    "mow-slgs-elm": _elm_on(graphs.mow_slgs),
    "lcgs-elm": _elm_on(graphs.lcgs),
    "lgbp-knn": _neighbours_on(lgbp, Knn),
    "lgbp-fknn": _neighbours_on(lgbp, Fknn),
    "egvlbp-knn": _neighbours_on(egvlbp, Knn),
    "egvlbp-fknn": _neighbours_on(egvlbp, Fknn),
    "robust": Robust,
}


def make_method(name: str, **settings: Any) -> Method:
    """A new, unfitted method, such as ``make_method("b-lrc-idef", size=(40, 50))``."""
    listed = listed_name(name, METHODS)
    accepted = inspect.signature(METHODS[listed]).parameters
    for setting, value in settings.items():
        if setting not in accepted:
            raise InputError(f"{listed} has no setting {setting!r}. It has: {', '.join(accepted) or 'none'}.")
        if value is None and setting in ("dims", "grid"):
            raise InputError(f"{setting} cannot be None. Leave it out to get the default.")
        if setting in ("size", "square", "grid"):
            check_pairs(**{setting: value})
        elif setting in ("dims", "lda_dims"):
            check_counts(**{setting: value})
    return METHODS[listed](**settings)


def listed_name(text: str, names: Collection[str]) -> str:
    """The one of `names` that is meant, whatever the letter case and hyphens: BLRC_iDEF is b-lrc-idef."""
    for name in names:
        if _letters(name) == _letters(str(text)):
            return name
    raise InputError(f"There is no method {text!r}. The methods are: {', '.join(names)}.")


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
