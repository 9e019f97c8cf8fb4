"""Linear regression classification by blocks.

Xu, Lee and Lee, "A Robust Method for Partially Occluded Face Recognition" (2015), which extends
Naseem, Togneri and Bennamoun, "Linear Regression for Face Recognition" (2010).
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.contract import Faces, Labels, Scores
from accessctl.recognition.features.pixels import Features, Floats, Grid, Size, pixel_blocks
from accessctl.recognition.methods.subspaces import Subspaces

Measure = Literal["l1", "l2", "cosine"]
Kept = NDArray[np.bool_]

_PROBES_AT_ONCE = 64  # Bounds the memory of the fits.


@dataclass
class BlockLrc:
    """Fits each block of a probe with each person's templates, then fuses the blocks.

    Two steps choose blocks, and either may be left out. The evaluator keeps the `keep` blocks that
    tell people apart best, the same ones for everybody. Each person's score is then the mean of their
    own `best` blocks among those. ``best=1`` is DEF and ``best=None`` is i-DEF, a reconstruction of
    the paper's ambiguous equations 15 and 16.
    """

    features: Features
    """Faces to ``(n, blocks, dims)``."""
    measure: Measure = "l1"
    keep: int | None = None
    best: int | None = None
    ridge: float = 0.0
    gallery: Subspaces = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.gallery = Subspaces(self.ridge)

    def fit(self, faces: Faces, labels: Labels) -> Self:
        self.gallery = Subspaces.fit(self.features(faces), labels, self.ridge)
        return self

    def score(self, faces: Faces) -> Scores:
        scores = np.empty((len(faces), self.gallery.people), np.float32)
        for start in range(0, len(faces), _PROBES_AT_ONCE):
            batch = slice(start, start + _PROBES_AT_ONCE)
            scores[batch] = self.fuse(*self.match_blocks(self.features(faces[batch])))
        return scores

    def kept_blocks(self, faces: Faces) -> Kept:
        """``(probes, blocks)``: which blocks the evaluator takes to be face."""
        return self.match_blocks(self.features(faces))[1]

    def match_blocks(self, probes: Floats) -> tuple[Floats, Kept]:
        """How well each person fits each kept block, ``(probes, blocks, people)``, and which are kept."""
        if self.measure == "cosine":
            cosines = self.gallery.cosines(probes)
            return cosines, self._evaluate(1 - cosines)
        residuals = self.gallery.l2_residuals(probes)
        kept = self._evaluate(residuals)
        if self.measure == "l1":
            residuals = self.gallery.l1_residuals(probes, kept)
        return -residuals, kept

    def fuse(self, matches: Floats, kept: Kept) -> Scores:
        count = min(self.keep or kept.shape[1], kept.shape[1])
        matches = matches[kept].reshape(len(matches), count, matches.shape[2])
        if self.best is not None:
            matches = np.sort(matches, axis=1)[:, -self.best :]
        return matches.mean(axis=1)

    def _evaluate(self, distances: Floats) -> Kept:
        """Equations 11-13: a block is face if somebody fits it much better than the average person."""
        people = distances.shape[2]
        if self.keep is None:
            return np.ones(distances.shape[:2], bool)
        if people > 1:
            mean = distances.mean(axis=2)
            evidence = (mean - distances.min(axis=2)) / np.maximum(mean, 1e-12)
        else:  # There is no average person to compare with, so the closest fits stay.
            evidence = -distances.sum(axis=2)
        return (-evidence).argsort(axis=1, kind="stable").argsort(axis=1) < self.keep


def lrc(size: Size | None = (20, 20)) -> BlockLrc:
    """Plain LRC: the whole face is one block."""
    return BlockLrc(partial(pixel_blocks, size=size, grid=(1, 1)), "l2")


def block_lrc(
    size: Size | None = (20, 20),
    fusion: Literal["def", "idef"] = "idef",
    measure: Measure = "l1",
    grid: Grid = (4, 2),
    keep: int = 4,
) -> BlockLrc:
    """B-LRC on pixels, as printed."""
    features = partial(pixel_blocks, size=size, grid=grid)
    return BlockLrc(features, measure, keep, best=1 if fusion == "def" else None)
