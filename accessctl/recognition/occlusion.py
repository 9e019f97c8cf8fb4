"""Says whether the eyes or the lower face are covered, and puts back a mesh that slipped on the cover."""

from dataclasses import dataclass

import numpy as np

from accessctl.recognition.features.pixels import Floats, affine
from accessctl.recognition.features.texture import CHANNELS
from accessctl.recognition.look import Look
from accessctl.recognition.match import Occlusion
from accessctl.recognition.perceptron import Perceptron
from accessctl.vision.align import Points, inverse, move

_MIN_LOG_ODDS = 1.0  # Most faces are bare, unlike the training samples.
_BY_EYES_AND_LOWER = {
    (False, False): Occlusion.NONE,
    (True, False): Occlusion.EYES,
    (False, True): Occlusion.LOWER,
    (True, True): Occlusion.BOTH,
}


@dataclass(frozen=True, eq=False)
class OcclusionNetwork:
    """Tells skin, beards, shadow and clear glasses from cloth and dark lenses.

    It judges each half of the face, and the two are averaged: a disguise covers both, and a shadow seldom.
    """

    perceptron: Perceptron

    @staticmethod
    def inputs(look: Look) -> Floats:
        """``(2, n)``: the whole of each half coarsely, and its eye and mouth in detail."""
        eye, mouth = look.cells[:, 5:8, :, 2:5], look.cells[:, 9:13, CHANNELS:, 3:]
        return np.hstack(
            [part.reshape(2, -1) for part in (look.coarse()[:, 1:7], eye, mouth, look.brightness())]
        )

    def log_odds(self, inputs: Floats) -> Floats:
        """That the eyes are covered, and that the lower face is."""
        return self.perceptron(inputs).mean(axis=-2)

    def __call__(self, look: Look) -> Occlusion:
        eyes, lower = (self.log_odds(self.inputs(look)) > _MIN_LOG_ODDS).tolist()
        return _BY_EYES_AND_LOWER[eyes, lower]


def slip_inputs(look: Look) -> Floats:
    """What shows how far the mesh has slipped."""
    return np.concatenate([look.coarse().ravel(), 0.3 * look.brightness().ravel(), look.pose()])


def steadied(look: Look, step: Floats, modes: Floats) -> Points:
    """Landmarks moved towards where the mesh would have put them on the bare face."""
    slip = (affine(slip_inputs(look), step) @ modes).reshape(-1, 3)
    return look.landmarks + move(slip, inverse(look.to_mean_face()) * (1, 1, 0))
