"""Trains a `Perceptron` with scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier, MLPRegressor

from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.perceptron import Perceptron

_MOMENTS_A_PASS = 8


def fit_perceptron(
    inputs: Floats, answers: NDArray[Any], spread: Floats | float, units: int, passes: int, decay: float
) -> Perceptron:
    """Yes-or-no answers give a network of log odds, and numbers give a regression.

    Each input is divided by its ``spread`` for training. The weights are averaged over the second half of the
    training, because those of any one moment are noisy.
    """
    is_yes_or_no = answers.dtype == bool
    kind = MLPClassifier if is_yes_or_no else MLPRegressor
    network = kind(hidden_layer_sizes=(units,), alpha=decay, random_state=0)
    options = {"classes": range(answers.shape[1])} if is_yes_or_no else {}
    mean, rng, moments = inputs.mean(axis=0), np.random.default_rng(0), []
    for _ in range(passes):
        for part in np.array_split(rng.permutation(len(inputs)), _MOMENTS_A_PASS):
            network.partial_fit((inputs[part] - mean) / spread, answers[part], **options)
            moments.append([layer.copy() for layer in (*network.coefs_, *network.intercepts_)])
    hidden, output, hidden_offset, output_offset = (
        np.mean(layer, axis=0) for layer in zip(*moments[len(moments) // 2 :], strict=True)
    )
    hidden = (hidden.T / spread).T
    return Perceptron(np.vstack([hidden, hidden_offset - mean @ hidden]), np.vstack([output, output_offset]))
