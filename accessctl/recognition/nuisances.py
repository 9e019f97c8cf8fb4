"""Measures what a picture holds besides the face, so that what two pictures share of it can be allowed for.

Each nuisance is a vector whose values have a spread of about 1 on ordinary photos, and far more where the
nuisance is present. So the mean product of two pictures' vectors is high only if both have the same one.
"""

from dataclasses import dataclass

import numpy as np

from accessctl.recognition.blocks import INNER
from accessctl.recognition.features.pixels import Floats, affine
from accessctl.recognition.features.texture import CHANNELS
from accessctl.recognition.look import Look

DIMENSIONS = {"accessories": 384, "surroundings": 256, "light": 2 * int(INNER.sum())}
"""The nuisances, in the order in which they are laid end to end."""

_SIZES = np.array(list(DIMENSIONS.values()), np.float32)
_STARTS = (np.cumsum(_SIZES) - _SIZES).astype(np.intp)
_MAX_PATTERN = 4  # A clean face measures about 1, dirt or dappled light 2, and the shadow of blinds 10.

_AROUND = ~INNER
_AROUND[0], _AROUND[4] = False, True  # The top row is hair or wall, and brims reach the brows.


@dataclass(frozen=True, eq=False)
class Nuisances:
    """The axes along which each nuisance moves a picture most, and ordinary faces least."""

    pattern: Floats
    """Stripes and meshes across the inner face. They are not allowed for, but only noticed."""
    accessories: Floats
    """Glasses, cloth, dirt and whatever else lies on the inner face."""
    surroundings: Floats
    """Hoods, brims and the edges of crops."""
    light: Floats

    def __call__(self, look: Look) -> Floats:
        return np.concatenate(
            [
                affine(inner_cells(look.folded), self.accessories),
                affine(cells_around(look.folded), self.surroundings),
                affine(inner_light(look), self.light),
            ]
        )

    def is_patterned(self, look: Look) -> bool:
        """Whether the blocks would see more of a pattern than of the face."""
        return bool(np.square(affine(inner_cells(look.folded), self.pattern)).mean() > _MAX_PATTERN)


def shared(one: Floats, other: Floats) -> Floats:
    """How much two pictures share of each nuisance: 0 for nothing, and growing as a logarithm."""
    return np.log1p(np.maximum(np.add.reduceat(one * other, _STARTS, axis=-1) / _SIZES, 0))


def inner_cells(folded: Floats) -> Floats:
    return folded[INNER].ravel()


def cells_around(folded: Floats) -> Floats:
    """Only the coarser texture."""
    return folded[_AROUND][:, CHANNELS:].ravel()


def inner_light(look: Look) -> Floats:
    levels = look.brightness()[:, INNER].ravel()
    return levels - levels.mean()
