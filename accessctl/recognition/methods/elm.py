"""PCA and an extreme learning machine: the classifier of the LCGS paper."""

from dataclasses import dataclass, field

import numpy as np

from accessctl.recognition.contract import Faces, Labels, Method, Scores
from accessctl.recognition.features.graphs import lcgs_image
from accessctl.recognition.features.pixels import Features, Floats
from accessctl.recognition.features.projections import Projection, pca
from accessctl.recognition.inputs import InputError, check_counts, features_of

_RIDGE = 1e-3  # Stands in for the pseudo-inverse's cut-off when faces repeat.


@dataclass
class Elm(Method):
    """A random hidden layer of sigmoids, and an output layer fitted by least squares.

    Outputs are trained toward 1 for the person and 0 for everybody else. With one person enrolled
    there is nobody to tell them from, so every face scores about 1.
    """

    features: Features = lcgs_image
    """Turns faces into an array of ``(n, dims)``."""
    units: int = 2000
    """The size of the hidden layer."""
    variance: float = 0.95
    """The share of the features' variance that PCA keeps."""
    seed: int = 0
    """Chooses the hidden layer's weights."""
    _reduce: Projection = field(init=False, repr=False)
    _input_weights: Floats = field(init=False, repr=False)
    _biases: Floats = field(init=False, repr=False)
    _output_weights: Floats = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_counts(units=self.units)
        if not 0 < self.variance < 1:
            raise InputError(f"variance must be a share above 0 and below 1, not {self.variance!r}.")

    def _fit(self, faces: Faces, labels: Labels) -> None:
        vectors = features_of(faces, self.features, "dims")
        self._reduce = pca(vectors, self.variance)
        reduced = self._reduce(vectors)
        # The paper gives no scaling. Inputs of unit length on average keep the sigmoids from saturating.
        length = np.sqrt(np.square(reduced).sum() / max(len(reduced), 1)) or 1
        random = np.random.default_rng(self.seed)
        weights = random.uniform(-1, 1, (reduced.shape[1], self.units)) / length
        self._input_weights = weights.astype(np.float32)
        self._biases = random.uniform(0, 1, self.units).astype(np.float32)
        self._output_weights = _least_squares(self._hidden(reduced), labels)

    def _score(self, faces: Faces) -> Scores:
        return self._hidden(self._reduce(self.features(faces))) @ self._output_weights

    def _hidden(self, reduced: Floats) -> Floats:
        hidden = 0.5 + 0.5 * np.tanh(0.5 * (reduced @ self._input_weights + self._biases))
        return hidden.astype(np.float32, copy=False)


def _least_squares(hidden: Floats, labels: Labels) -> Floats:
    rows = hidden.astype(np.float64)
    faces, units = rows.shape
    targets = labels[:, None] == np.arange(labels.max(initial=-1) + 1)
    if faces < units:
        weights = rows.T @ np.linalg.solve(rows @ rows.T + _RIDGE * np.eye(faces), targets)
    else:
        weights = np.linalg.solve(rows.T @ rows + _RIDGE * np.eye(units), rows.T @ targets)
    return weights.astype(np.float32)
