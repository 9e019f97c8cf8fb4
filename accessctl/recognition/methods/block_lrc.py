"""Linear regression classification by blocks.

Xu, Lee and Lee, "A Robust Method for Partially Occluded Face Recognition" (2015), which extends
Naseem, Togneri and Bennamoun, "Linear Regression for Face Recognition" (2010).
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.contract import Faces, Labels, Method, Scores
from accessctl.recognition.features.pixels import Features, Floats, Grid, Size, pixel_blocks
from accessctl.recognition.inputs import check_choice, check_counts, features_of
from accessctl.recognition.methods.subspaces import Subspaces

Measure = Literal["l1", "l2", "cosine"]
Fusion = Literal["def", "idef"]
Kept = NDArray[np.bool_]

_PROBES_AT_ONCE = 64  # Bounds the memory of the fits.


@dataclass
class BlockLrc(Method):
    """Fits each block of a probe with each person's templates, then fuses the blocks.

    The defaults are the paper's B-LRC with i-DEF, on faces of 20x20 pixels in 4x2 blocks.
    """

    features: Features = pixel_blocks
    """Turns faces into an array of ``(n, blocks, dims)``."""
    measure: Measure = "l1"
    """How a block is compared with its fit: by the l1 or l2 norm of the residual, or by the cosine."""
    keep: int | None = 4
    """How many blocks the evaluator keeps, the same ones for everybody. None keeps all."""
    best: int | None = None
    """A person's score is the mean of this many of their best kept blocks.

    1 is DEF. None takes all, which is our reading of i-DEF, the paper's ambiguous equations 15 and 16.
    """
    ridge: float = 0.0
    """The penalty on the regression's coefficients. The paper has none."""
    gallery: Subspaces = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_choice("measure", self.measure, get_args(Measure))
        check_counts(keep=self.keep, best=self.best)

    def _fit(self, faces: Faces, labels: Labels) -> None:
        templates = features_of(faces, self.features, "blocks", "dims")
        self.gallery = Subspaces.fit(templates, labels, self.ridge)

    def _score(self, faces: Faces) -> Scores:
        scores = np.empty((len(faces), len(self.classes_)), np.float32)
        for start in range(0, len(faces), _PROBES_AT_ONCE):
            batch = slice(start, start + _PROBES_AT_ONCE)
            scores[batch] = self._fuse(*self._match_blocks(self.features(faces[batch])))
        return scores

    def kept_blocks(self, faces: Iterable[Any]) -> Kept:
        """``(probes, blocks)``: which blocks the evaluator takes to be face."""
        return self._match_blocks(self.features(self._probes(faces)))[1]

    def _match_blocks(self, probes: Floats) -> tuple[Floats, Kept]:
        """How well each person fits each kept block, ``(probes, blocks, people)``, and which are kept."""
        if self.measure == "cosine":
            cosines = self.gallery.cosines(probes)
            return cosines, self._evaluate(1 - cosines)
        residuals = self.gallery.l2_residuals(probes)
        kept = self._evaluate(residuals)
        if self.measure == "l1":
            residuals = self.gallery.l1_residuals(probes, kept)
        return -residuals, kept

    def _fuse(self, matches: Floats, kept: Kept) -> Scores:
        if self.keep is not None and self.keep < kept.shape[1]:
            matches = matches[kept].reshape(len(matches), self.keep, matches.shape[2])
        if self.best is not None:
            matches = np.sort(matches, axis=1)[:, -self.best :]
        return matches.sum(axis=1) / matches.shape[1]  # As mean(), whose overhead a door would notice.

    def _evaluate(self, distances: Floats) -> Kept:
        """Equations 11-13: a block is face if somebody fits it much better than the average person."""
        _, blocks, people = distances.shape
        if self.keep is None or self.keep >= blocks:
            return np.ones(distances.shape[:2], bool)
        if people > 1:
            mean = distances.mean(axis=2)
            evidence = (mean - distances.min(axis=2)) / np.maximum(mean, 1e-12)
        else:  # There is no average person to compare with, so the closest fits stay.
            evidence = -distances.sum(axis=2)
        return (-evidence).argsort(axis=1, kind="stable").argsort(axis=1) < self.keep


def lrc(size: Size | None = (20, 20)) -> BlockLrc:
    """Plain LRC: the whole face is one block."""
    return BlockLrc(partial(pixel_blocks, size=size, grid=(1, 1)), "l2", keep=None)


def block_lrc(
    size: Size | None = (20, 20),
    fusion: Fusion = "idef",
    measure: Measure = "l1",
    grid: Grid = (4, 2),
    keep: int = 4,
) -> BlockLrc:
    """B-LRC on pixels, with the paper's settings as defaults."""
    check_choice("fusion", fusion, get_args(Fusion))
    features = partial(pixel_blocks, size=size, grid=grid)
    return BlockLrc(features, measure, keep, best=1 if fusion == "def" else None)
