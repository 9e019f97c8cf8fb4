"""Regression of each block of a probe on the same block of each person's templates.

With the templates of one block as X = U S V', ridge regression fits a probe y by V G V'y, where
G = S^2 / (S^2 + ridge). Only V and G are kept, so every measure of fit starts from one matrix product.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.contract import Labels
from accessctl.recognition.features.pixels import Floats

PAGE_PEOPLE = 128
"""Bounds the memory of one product, however large the gallery is."""

_NEGLIGIBLE_ENERGY = 1e-10  # Of the strongest axis. Repeated or blank templates span nothing more.


@dataclass(frozen=True)
class _Page:
    """People with the same number of templates, so that their arrays stack without padding."""

    people: Labels
    axes: Floats  # (blocks, people, rank, dims)
    gains: Floats  # (blocks, people, rank)

    @classmethod
    def fit(cls, people: Labels, templates: Floats, ridge: float, max_axes: int | None) -> Self:
        """`templates` is ``(people, count, blocks, dims)``."""
        rows = templates.transpose(2, 0, 1, 3).astype(np.float64)
        energy, mixes = np.linalg.eigh(rows @ rows.swapaxes(-1, -2))
        if max_axes is not None:
            energy, mixes = energy[..., -max_axes:], mixes[..., -max_axes:]
        energy = np.where(energy > _NEGLIGIBLE_ENERGY * energy[..., -1:], energy, np.inf)
        axes = (mixes / np.sqrt(energy)[..., None, :]).swapaxes(-1, -2) @ rows
        gains = 1 / (1 + ridge / energy)
        return cls(people, np.ascontiguousarray(axes, np.float32), gains.astype(np.float32))


@dataclass(frozen=True)
class Subspaces:
    """The span of each block of each person's templates.

    Templates and probes are ``(n, blocks, dims)``. Measures of fit are ``(probes, blocks, people)``.
    """

    ridge: float = 0.0
    max_axes: int | None = None
    """Keeps only each person's strongest axes, which bounds their memory and time."""
    pages: tuple[_Page, ...] = ()

    @classmethod
    def fit(cls, templates: Floats, labels: Labels, ridge: float = 0.0, max_axes: int | None = None) -> Self:
        counts = np.bincount(labels)
        by_person = labels.argsort(kind="stable")
        firsts = counts.cumsum() - counts
        pages = []
        for count in sorted(set(counts.tolist())):
            alike = (counts == count).nonzero()[0]
            for start in range(0, len(alike), PAGE_PEOPLE):
                people = alike[start : start + PAGE_PEOPLE]
                rows = by_person[firsts[people, None] + np.arange(count)]
                pages.append(_Page.fit(people, templates[rows], ridge, max_axes))
        return cls(ridge, max_axes, tuple(pages))

    @property
    def people(self) -> int:
        return sum(len(page.people) for page in self.pages)

    def cosines(self, probes: Floats) -> Floats:
        """The cosine between each block and its fit; 0 where either is blank."""
        along_fit = self._blank(probes)
        for page, squares in self._squared_coordinates(probes):
            overlap = _weighted_sum(squares, page.gains)
            length = np.sqrt(_weighted_sum(squares, page.gains**2))
            along_fit[..., page.people] = overlap / np.maximum(length, 1e-12)
        return along_fit / np.maximum(np.linalg.norm(probes, axis=-1, keepdims=True), np.float32(1e-12))

    def l2_residuals(self, probes: Floats) -> Floats:
        explained = self._blank(probes)
        for page, squares in self._squared_coordinates(probes):
            explained[..., page.people] = _weighted_sum(squares, page.gains * (2 - page.gains))
        return np.sqrt(np.maximum(np.square(probes).sum(axis=-1, keepdims=True) - explained, 0))

    def l1_residuals(self, probes: Floats, wanted: NDArray[np.bool_]) -> Floats:
        """These need the fits themselves, so only the `wanted` ``(probes, blocks)`` are filled in."""
        residuals = self._blank(probes)
        for block in np.flatnonzero(wanted.any(axis=0)):
            rows = np.flatnonzero(wanted[:, block])
            targets = probes[rows, block]
            for page in self.pages:
                axes = page.axes[block]
                errors = (targets @ axes.swapaxes(1, 2) * page.gains[block, :, None]) @ axes
                errors -= targets
                residuals[rows, block, page.people[:, None]] = np.abs(errors, out=errors).sum(axis=-1)
        return residuals

    def _blank(self, probes: Floats) -> Floats:
        return np.zeros((*probes.shape[:2], self.people), np.float32)

    def _squared_coordinates(self, probes: Floats) -> Iterator[tuple[_Page, Floats]]:
        """For each page, ``(blocks, people, rank, probes)``."""
        columns = np.ascontiguousarray(probes.transpose(1, 2, 0), np.float32)
        for page in self.pages:
            blocks, people, rank, dims = page.axes.shape
            coordinates = page.axes.reshape(blocks, people * rank, dims) @ columns
            yield page, np.square(coordinates, out=coordinates).reshape(blocks, people, rank, len(probes))


def _weighted_sum(squares: Floats, weights: Floats) -> Floats:
    return np.einsum("bprn,bpr->bpn", squares, weights).transpose(2, 0, 1)
