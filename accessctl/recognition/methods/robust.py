"""The project's own method for cropped faces: B-LRC on local directions, with every hard choice made soft.

Three views of the face each go through the same steps. Blocks are whitened against the gallery and
regressed on each person's templates at small shifts. A block then counts for the people whom it fits
unusually well, and so a hidden block, which fits all alike, counts for nobody.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from accessctl.recognition.contract import Faces, Labels, Method, Scores
from accessctl.recognition.features.gradients import gabor_directions, gradient_directions
from accessctl.recognition.features.pixels import Floats, Size, resize, unit_length
from accessctl.recognition.features.speckle import SpeckleRepair, is_speckled
from accessctl.recognition.methods.subspaces import Subspaces

_BLOCK = 12  # Pixels, in a face resized to be _COLUMNS blocks wide.
_COLUMNS = 7
_RIDGE = 0.1
_NEIGHBOUR_WEIGHT = 0.3
_SHIFT_COST = 0.1  # The share of its evidence that a block gives up for each cell that it moves.
_PROBES_AT_ONCE = 16

_CROSS = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))
_SQUARE = (*_CROSS, (-1, -1), (-1, 1), (1, -1), (1, 1))


@dataclass(frozen=True)
class View:
    describe: Callable[[Floats], Floats]
    shifts: tuple[tuple[int, int], ...]
    """In cells of the view's map."""
    weight: float
    whitening_floor: float = 2
    """Added to each axis's energy before whitening, in units of the mean energy."""
    max_axes: int = 9
    mirrored: bool = False
    """Whether mirror images join the templates, to stand in for the opposite pose."""


# Skin texture and fine edges, of which a narrow strip is enough.
FINE = View(
    partial(gradient_directions, cell=2, pooling=0.8, harmonics=2, softness=0.25),
    _SQUARE,
    weight=1,
    whitening_floor=1,
    max_axes=16,
)
# Outlines, which tolerate a turned head.
COARSE = View(
    partial(gradient_directions, cell=4, pooling=2, harmonics=4, softness=1),
    _SQUARE,
    weight=0.3,
    mirrored=True,
)
# Gabor energy, which tolerates expression and light.
ENERGY = View(partial(gabor_directions, cell=4, scales=3), _CROSS, weight=0.35)


class _Matcher:
    """One view of one gallery."""

    def __init__(self, view: View, faces: Floats, labels: Labels, rows: int) -> None:
        self._view, self._rows = view, rows
        self._size: Size = (_COLUMNS * _BLOCK, rows * _BLOCK)
        if view.mirrored:
            faces, labels = np.concatenate([faces, faces[:, :, ::-1]]), np.tile(labels, 2)
        blocks = unit_length(self._blocks(self._describe(faces)))
        # What all faces share in a block says little about whose it is.
        dims = blocks.shape[2]
        energy, axes = np.linalg.eigh(blocks.swapaxes(1, 2) @ blocks / max(len(faces), 1))
        self._whiten = axes / np.sqrt(energy + view.whitening_floor / dims)[:, None]
        templates = unit_length(blocks @ self._whiten).swapaxes(0, 1)
        self._gallery = Subspaces.fit(templates, labels, _RIDGE, view.max_axes)
        self._smooth = np.kron(_neighbour_means(rows), _neighbour_means(_COLUMNS))

    def evidence(self, faces: Floats) -> Floats:
        """``(probes, blocks, people)``: a log-likelihood ratio of the fit, at the block's best shift."""
        maps = self._describe(faces)
        _, height, width, _ = maps.shape
        padded = np.pad(maps, ((0, 0), (1, 1), (1, 1), (0, 0)), mode="edge")
        shifts = self._view.shifts
        moved = np.concatenate([padded[:, 1 + y : 1 + y + height, 1 + x : 1 + x + width] for y, x in shifts])
        cosines = self._gallery.cosines((self._blocks(moved) @ self._whiten).swapaxes(0, 1))
        # Smoothing before the shift is chosen makes neighbouring blocks move together.
        ratios = self._smooth @ -np.log(1.02 - np.square(cosines))
        kept = (1 - _SHIFT_COST * np.hypot(*np.transpose(shifts))).astype(np.float32)
        return (ratios.reshape(len(shifts), len(faces), *ratios.shape[1:]) * kept[:, None, None, None]).max(0)

    def _describe(self, faces: Floats) -> Floats:
        return self._view.describe(resize(faces, self._size))

    def _blocks(self, maps: Floats) -> Floats:
        """``(blocks, n, dims)``."""
        count, _, width, channels = maps.shape
        side = width // _COLUMNS
        cut = maps.reshape(count, self._rows, side, _COLUMNS, side * channels).transpose(1, 3, 0, 2, 4)
        return cut.reshape(self._rows * _COLUMNS, count, side * side * channels)


@dataclass
class Robust(Method):
    """Recognizes aligned faces that are partly hidden, badly lit or speckled. It needs no settings.

    Scores are relative to the other people enrolled, so with one person they are all 0.
    """

    views: tuple[View, ...] = (FINE, COARSE, ENERGY)
    _faces: Faces = field(init=False, repr=False)
    _people: int = field(init=False, repr=False)
    _rows: int = field(init=False, repr=False)
    _matchers: list[_Matcher] = field(init=False, repr=False)
    _repair: SpeckleRepair | None = field(init=False, repr=False)

    def _fit(self, faces: Faces, labels: Labels) -> None:
        self._faces, self._people, self._repair = faces.copy(), len(np.unique(labels)), None
        self._rows = int(np.clip(round(_COLUMNS * faces.shape[1] / faces.shape[2]), 5, 10))
        self._matchers = [_Matcher(view, resize(faces, None), labels, self._rows) for view in self.views]

    def _score(self, faces: Faces) -> Scores:
        scores = np.zeros((len(faces), self._people), np.float32)
        for start in range(0, len(faces) if self._people else 0, _PROBES_AT_ONCE):
            batch = slice(start, start + _PROBES_AT_ONCE)
            for view, support in zip(self.views, self._support(faces[batch]), strict=True):
                total = support.mean(axis=1)
                # A view that singles somebody out outweighs those that cannot choose.
                scores[batch] += view.weight * total * np.maximum(_standardize(total), 0) ** 4
        return scores

    def block_weights(self, faces: Iterable[Any]) -> Floats:
        """``(probes, rows, columns)``: how much each block speaks for the best match, from 0 to 1."""
        probes = self._probes(faces)
        if not len(probes):
            return np.empty((0, self._rows, _COLUMNS), np.float32)
        support = np.sum(self._support(probes), axis=0)
        weights = support[np.arange(len(probes)), :, self._score(probes).argmax(axis=1)]
        return (weights / (weights.max(axis=1, keepdims=True) + 1e-9)).reshape(len(probes), -1, _COLUMNS)

    def _support(self, faces: Faces) -> list[Floats]:
        """For each view, ``(probes, blocks, people)``."""
        probes = self._repaired(faces)
        finest, *others = (matcher.evidence(probes) for matcher in self._matchers)
        # An occluder can pass for a face in a coarse view, so the finest says which blocks are face.
        best = finest.max(axis=2, keepdims=True)
        visible = (best - best.min(axis=1, keepdims=True)) / (np.ptp(best, axis=1, keepdims=True) + 1e-9)
        return [_surplus(finest), *(visible * _surplus(evidence) for evidence in others)]

    def _repaired(self, faces: Faces) -> Floats:
        probes = faces.astype(np.float32)
        speckled = np.array([is_speckled(probe) for probe in probes])
        if speckled.any():
            self._repair = self._repair or SpeckleRepair(resize(self._faces, None))
            probes[speckled] = self._repair(probes[speckled])
        return probes


def _surplus(evidence: Floats) -> Floats:
    """The part of each person's evidence that is beyond what the block gives to anybody."""
    usual = evidence.mean(axis=2, keepdims=True) + 0.8 * evidence.std(axis=2, keepdims=True)
    return np.maximum(evidence - usual, 0)


def _standardize(scores: Scores) -> Scores:
    return (scores - scores.mean(axis=1, keepdims=True)) / (scores.std(axis=1, keepdims=True) + 1e-9)


def _neighbour_means(count: int) -> Floats:
    weights = np.eye(count) + _NEIGHBOUR_WEIGHT * (np.eye(count, k=1) + np.eye(count, k=-1))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
