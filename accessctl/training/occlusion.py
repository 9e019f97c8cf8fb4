"""Fits the occlusion network, and the regressions that put back a mesh which slipped on a cover."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from accessctl.recognition.features.frontal import FrontalWarp
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.features.projections import pca
from accessctl.recognition.look import Look
from accessctl.recognition.match import Occlusion
from accessctl.recognition.occlusion import OcclusionNetwork, slip_inputs, steadied
from accessctl.training.samples import Sample
from accessctl.vision.align import move

_UNITS = 64
_MAX_BARE_LOG_ODDS, _MAX_DOUBTFUL_SHARE = -1, 0.1
_SLIP_MODES = 24


def fit_occlusion_network(looks: Sequence[Look], samples: Sequence[Sample]) -> OcclusionNetwork:
    inputs = np.array([OcclusionNetwork.inputs(look) for look in looks])
    answers = np.array([[s.occlusion is Occlusion.EYES, s.occlusion is Occlusion.LOWER] for s in samples])
    mean, spread = inputs.mean(axis=(0, 1)), 3 * inputs.std(axis=(0, 1))

    def fitted(chosen: NDArray[np.bool_], rounds: int) -> OcclusionNetwork:
        halves = ((inputs[chosen] - mean) / spread).reshape(-1, len(mean))
        network = MLPClassifier((_UNITS,), alpha=0.05, max_iter=rounds, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(halves, answers[chosen].repeat(2, axis=0))
        (hidden, output), (hidden_offset, output_offset) = network.coefs_, network.intercepts_
        hidden = hidden / spread[:, None]
        return OcclusionNetwork(
            np.vstack([hidden, hidden_offset - mean @ hidden]), np.vstack([output, output_offset])
        )

    # Some photos show real sunglasses, or a hand. Called bare, they would teach that only drawn covers count.
    guesses = fitted(np.arange(len(samples)) % 3 == 0, rounds=2).log_odds(inputs).max(axis=1)
    photos = {s.photo: guess for s, guess in zip(samples, guesses, strict=True) if s.is_original}
    limit = max(_MAX_BARE_LOG_ODDS, np.quantile(list(photos.values()), 1 - _MAX_DOUBTFUL_SHARE))
    doubtful = {photo for photo, guess in photos.items() if guess > limit}
    return fitted(np.array([sample.photo not in doubtful for sample in samples]), rounds=8)


def fit_slip_modes(looks: Sequence[Look], samples: Sequence[Sample]) -> Floats:
    slips = [_slip(look, sample) for look, sample in zip(looks, samples, strict=True) if sample.occlusion]
    return pca(np.array(slips), _SLIP_MODES).axes.T


def fit_and_take_step(
    looks: list[Look], samples: Sequence[Sample], occlusion: Occlusion, modes: Floats, warp: FrontalWarp
) -> Floats:
    """Fit one step of supervised descent (Xiong and De la Torre 2013), and take it on those looks."""
    chosen = [index for index, sample in enumerate(samples) if sample.occlusion is occlusion]
    inputs = np.array([slip_inputs(looks[index]) for index in chosen])
    slips = np.array([_slip(looks[index], samples[index]) for index in chosen]) @ modes.T
    mean = inputs.mean(axis=0)
    inputs -= mean
    weights = linalg.solve(inputs.T @ inputs + 5 * np.eye(len(mean)), inputs.T @ slips, assume_a="pos")
    step = np.vstack([weights, slips.mean(axis=0) - mean @ weights]).astype(np.float32)
    for index in chosen:
        looks[index] = Look.at(samples[index].image, steadied(looks[index], step, modes), warp)
    return step


def _slip(look: Look, sample: Sample) -> Floats:
    return move(sample.true_landmarks - look.landmarks, look.to_mean_face() * (1, 1, 0)).ravel()
