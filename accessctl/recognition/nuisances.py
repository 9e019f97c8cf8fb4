"""Measures what a picture holds besides the face, so that what two pictures share of it can be allowed for.

Each nuisance is a vector whose values have a spread of about 1 on ordinary photos, and far more where the
nuisance is present. So the mean product of two pictures' vectors is high only if both have the same one.
"""

import math
from dataclasses import dataclass

import numpy as np

from accessctl.recognition.blocks import INNER
from accessctl.recognition.features.pixels import Floats, affine
from accessctl.recognition.features.texture import CHANNELS
from accessctl.recognition.look import Look

DIMENSIONS = {"pattern": 256, "accessories": 384, "surroundings": 256, "light": 2 * int(INNER.sum())}
"""The nuisances, in the order in which they are laid end to end."""

_SIZES = np.array(list(DIMENSIONS.values()), np.float32)
_STARTS = (np.cumsum(_SIZES) - _SIZES).astype(np.intp)
_PLAINEST_PATTERNS = 64
_MAX_PATTERN = 4

_AROUND = ~INNER
_AROUND[0], _AROUND[4] = False, True  # The top row is hair or wall, and brims reach the brows.


@dataclass(frozen=True, eq=False)
class Nuisances:
    """The axes along which each nuisance moves a picture most, and ordinary faces least."""

    pattern: Floats
    """Stripes, meshes and dirt across the inner face."""
    accessories: Floats
    """Glasses, rims and cloth that reach into the inner face."""
    surroundings: Floats
    """Hoods, brims and the edges of crops."""
    light: Floats

    def __call__(self, look: Look) -> Floats:
        inner = inner_cells(look.folded)
        return np.concatenate(
            [
                affine(inner, self.pattern),
                affine(inner, self.accessories),
                affine(cells_around(look.folded), self.surroundings),
                affine(inner_light(look), self.light),
            ]
        )


def shared(one: Floats, other: Floats) -> Floats:
    """How much two pictures share of each nuisance: 0 for nothing, and growing as a logarithm."""
    return np.log1p(np.maximum(np.add.reduceat(one * other, _STARTS, axis=-1) / _SIZES, 0))


def pattern_strength(nuisances: Floats) -> Floats:
    """About 1 on a clean face, 2 under dirt or dappled light, and 10 under the shadow of blinds."""
    return np.square(nuisances[..., :_PLAINEST_PATTERNS]).mean(axis=-1)


def is_patterned(nuisances: Floats) -> bool:
    """Whether the blocks would see more of a pattern than of the face."""
    return bool(pattern_strength(nuisances) > _MAX_PATTERN)


def both_marked(one: float, other: float) -> float:
    """From two `pattern_strength`s. Faces under marks look alike even where the marks do not line up."""
    return math.log(min(max(min(one, other), 1), _MAX_PATTERN))


def inner_cells(folded: Floats) -> Floats:
    return folded[INNER].ravel()


def cells_around(folded: Floats) -> Floats:
    """Only the coarser texture."""
    return folded[_AROUND][:, CHANNELS:].ravel()


def inner_light(look: Look) -> Floats:
    levels = look.brightness()[:, INNER].ravel()
    return levels - levels.mean()
