"""Takes out of a network's embeddings what disguises, outfits and cameras put into them."""

from dataclasses import dataclass

import numpy as np

from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.features.pixels import Floats, unit_length
from accessctl.recognition.look import Look
from accessctl.recognition.match import Occlusion
from accessctl.recognition.perceptron import Perceptron


@dataclass(frozen=True, eq=False)
class Adaptation:
    """What was learned from one network's embeddings of the background people."""

    means: Floats
    """What all faces have in common, under each occlusion of `WIDEST`."""
    shift: Perceptron
    """Estimates how an embedding differs from that of a clean photo, and last the square of that distance."""
    whitenings: Floats
    """For each occlusion, shrinks the directions in which that estimate errs most."""

    def restored(self, embedding: Floats, look: Look, occlusion: Occlusion) -> tuple[Floats, float]:
        """The embedding that a clean photo of the face would have, and how far this one was from it."""
        centred = embedding - self.means[WIDEST.get(occlusion, 0)]
        estimate = self.shift(np.concatenate([centred, look.overview(occlusion)]))
        return centred - estimate[:-1], float(estimate[-1])

    def whitened(self, restored: Floats, compared_under: Occlusion) -> Floats:
        return unit_length(restored @ self.whitenings[WIDEST[compared_under]])
