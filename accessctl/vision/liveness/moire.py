"""Finds the even stripes that a screen's pixels make with a camera's.

Clothes and blinds have stripes too, but only a screen lays the same ones on a visitor and behind them, or
spreads faint ones over every plain surface. Its stripes curve, so each small tile is judged by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.liveness.spectrum import CYCLES_ACROSS, CYCLES_DOWN, TILE, peaks_in
from accessctl.vision.liveness.surfaces import Surfaces, Tiles
from accessctl.vision.patches import Levels


class Stripes(IntEnum):
    NONE = 0
    SUSPECT = 1
    """They may be a screen's, or those of a ribbed wall."""
    MOIRE = 2


@dataclass(frozen=True, slots=True)
class Band:
    """One way of looking for stripes. tests/vision/calibrate.py chooses its limits."""

    halvings: int
    """How often the picture is halved first. Each time, stripes twice as wide are found."""
    in_colour: bool
    """Wide stripes drown in a scene's light and shade, but they are rainbows, which a scene has few of."""
    min_slanted: float
    """The least sum of the plain tiles' peaks, for stripes at a slant."""
    min_square: float
    """The same for level and upright ones, which rooms are full of."""
    min_shared: float
    """The least peak on both the visitor and what is behind them."""


BANDS = (
    Band(0, False, 4.4, 11.0, 1.7),
    Band(1, False, 4.2, 11.3, 2.2),
    Band(1, True, 2.9, 5.2, 3.1),
    Band(2, True, 3.3, 4.5, 2.0),
)
MIN_STANDING = 5.5
"""Like ``min_slanted``, for the fine stripes in the mean of a few frames."""

_PLAIN_TILES, _STANDING_TILES = 12, 30
_IS_SLANTED = np.minimum(np.abs(CYCLES_DOWN), CYCLES_ACROSS) > 1
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_MAX_PEAK = 2.0
"""No tile counts for more, so that one ribbed thing cannot pass for stripes that are everywhere."""
# As shares of a band's limits.
_SURELY = 2.5
"""Slanted stripes that reach this are a screen's."""
_USUAL, _USUALLY_STANDING = 0.5, 0.25
"""Stripes that reach this in the empty view belong to the place. One frame shows less than a mean does."""
_FADED = 0.8
"""Compression makes faint stripes come and go, and a screen must not be able to wait for a gap."""


def find_stripes(
    face: Face, empty: Image | None = None, were_seen: bool = False, earlier: Sequence[Image] = ()
) -> Stripes:
    """``empty`` is the same view with nobody in it, and ``earlier`` are the few frames before this one.

    Stripes that ``were_seen`` before may now be fainter.
    """
    if min(face.image.shape[:2]) < TILE:
        return Stripes.NONE
    surfaces, least, found = Surfaces(face), _FADED if were_seen else 1, Stripes.NONE
    seen, usual = _View(face.image, surfaces), None if empty is None else _View(empty, surfaces)
    for band in seen.bands:
        limits = np.where(_IS_SLANTED, band.min_slanted, band.min_square)
        spread, shared = seen.spread(band) / limits, seen.on_visitor(band) / band.min_shared
        if shared.max() >= least:
            shared = np.minimum(shared, seen.behind_head(band) / band.min_shared)
        if usual and max(spread.max(), shared.max()) >= least:
            always = np.maximum(usual.spread(band) / limits, usual.behind_head(band) / band.min_shared)
            is_new = cv2.dilate(always, _NEIGHBOURS) < _USUAL
            spread, shared = spread * is_new, shared * is_new
        if shared.max() >= least or spread[_IS_SLANTED].max() >= _SURELY:
            return Stripes.MOIRE
        if spread.max() >= least:
            found = Stripes.SUSPECT
    if found or not earlier or not seen.bands:
        return found
    is_standing = seen.standing(earlier) >= MIN_STANDING
    if usual and is_standing.any():
        is_standing &= cv2.dilate(usual.standing(), _NEIGHBOURS) < _USUALLY_STANDING * MIN_STANDING
    return Stripes.SUSPECT if is_standing.any() else Stripes.NONE


def highest_peaks(face: Face) -> NDArray[np.float64]:
    """For each band, what its three limits are compared with."""
    seen, highest = _View(face.image, Surfaces(face)), np.zeros((len(BANDS), 3))
    for row, band in zip(highest, seen.bands, strict=False):
        spread, shared = seen.spread(band), np.minimum(seen.on_visitor(band), seen.behind_head(band))
        row[:] = spread[_IS_SLANTED].max(), spread[~_IS_SLANTED].max(), shared.max()
    return highest


def highest_standing(face: Face) -> float:
    """What ``MIN_STANDING`` is compared with."""
    return float(_View(face.image, Surfaces(face)).standing().max())


class _View:
    """Each measure has a value for each frequency."""

    def __init__(self, image: Image, surfaces: Surfaces) -> None:
        self._surfaces, self._pyramid = surfaces, [image[surfaces.window]]
        self.bands = [band for band in BANDS if surfaces.fits(band.halvings)]

    def spread(self, band: Band) -> Levels:
        return _sum_of(self._peaks(self._surfaces.plainest(band.halvings, _PLAIN_TILES), band))

    def standing(self, earlier: Sequence[Image] = ()) -> Levels:
        """On a stand, a screen's stripes stay in place while noise does not, so a mean brings them out."""
        tiles = self._surfaces.plainest(0, _STANDING_TILES)
        windows = [self._pyramid[0], *(image[self._surfaces.window] for image in earlier)]
        greens = np.array([tiles.cut(window)[..., 1] for window in windows])
        levels = np.asarray(greens.mean(axis=0, dtype=np.float32)).reshape(-1, TILE, TILE)
        return cast(Levels, _sum_of(peaks_in(levels, tiles.weights)) * _IS_SLANTED)

    def on_visitor(self, band: Band) -> Levels:
        peaks = self._peaks(self._surfaces.on_visitor(band.halvings), band)
        return cast(Levels, cv2.dilate(peaks.max(axis=0), _NEIGHBOURS))

    def behind_head(self, band: Band) -> Levels:
        """The mean of the two clearest places."""
        peaks = self._peaks(self._surfaces.behind_head(band.halvings), band)
        return cast(Levels, np.sort(peaks, axis=0)[-2:].mean(axis=0))

    def _peaks(self, tiles: Tiles, band: Band) -> Levels:
        while len(self._pyramid) <= band.halvings:
            self._pyramid.append(cast(Image, cv2.pyrDown(self._pyramid[-1])))
        blue, green, red = cv2.split(tiles.cut(self._pyramid[band.halvings]))
        levels = np.subtract(red, blue, dtype=np.float32) if band.in_colour else green.astype(np.float32)
        return peaks_in(levels.reshape(-1, TILE, TILE), tiles.weights)


def _sum_of(peaks: Levels) -> Levels:
    return cast(Levels, np.minimum(peaks, _MAX_PEAK).sum(axis=0))
