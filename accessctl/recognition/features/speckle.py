"""Finding and repairing faces whose pixels were replaced at random, which leaves no gradient intact."""

import cv2
import numpy as np

from accessctl.recognition.features.pixels import Floats, flatten, split_blocks
from accessctl.recognition.features.projections import pca

_COMPONENTS = 200
_SPREADS = np.geomspace(50, 12, 30, dtype=np.float32)  # Grey levels: the fit is trusted more each round.


def is_speckled(face: Floats) -> bool:
    """Whether lone outlying pixels are everywhere. Hair and cloth have them too, but only in places."""
    outliers = np.abs(face - cv2.medianBlur(face, 3)) > 32
    return bool(split_blocks(outliers[None], (4, 4)).mean(axis=2).min() > 0.03)


class SpeckleRepair:
    """Takes each pixel to be either a face, by the gallery's principal components, or uniform noise.

    Expectation-maximization alternates between the fit and each pixel's chance of being face.
    """

    def __init__(self, gallery: Floats) -> None:
        vectors = flatten(gallery)
        self._model = pca(vectors, _COMPONENTS)
        self._variances = self._model(vectors).var(axis=0)

    def __call__(self, faces: Floats) -> Floats:
        centred = flatten(faces) - self._model.mean
        weights = np.zeros((len(faces), len(self._variances)), np.float32)
        errors = centred
        spread = np.full((len(faces), 1), _SPREADS[0])
        share = np.full_like(spread, 0.5)
        for widest in _SPREADS:
            squares = np.square(errors)
            odds = np.exp(squares * (-0.5 / spread**2)) * (share / (1 - share) * 256 / (2.5 * spread))
            trusted = odds / (1 + odds)
            share = trusted.mean(axis=1, keepdims=True).clip(0.05, 0.99)
            spread = np.sqrt((trusted * squares).mean(axis=1, keepdims=True) / share).clip(4, widest)
            # Trusted pixels are scattered evenly, so the weighted normal equations are nearly diagonal.
            prior = spread**2 / self._variances
            weights += ((trusted * errors) @ self._model.axes - prior * weights) / (share + prior)
            errors = centred - weights @ self._model.axes.T
        return (faces - ((1 - trusted) * errors).reshape(faces.shape)).clip(0, 255)
