"""The small networks that are learned from the background people."""

from dataclasses import dataclass

import numpy as np

from accessctl.recognition.features.pixels import Floats, affine


@dataclass(frozen=True, eq=False)
class Perceptron:
    """A network with one hidden layer of rectifiers. Both layers are laid out for `affine`."""

    hidden: Floats
    output: Floats

    def __call__(self, inputs: Floats) -> Floats:
        return affine(np.maximum(affine(inputs, self.hidden), 0), self.output)
