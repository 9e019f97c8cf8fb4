"""Fits the occlusion network, and the regressions that put back a mesh which slipped on a cover."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from accessctl.recognition.features.frontal import FrontalWarp
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.features.projections import pca
from accessctl.recognition.look import Look
from accessctl.recognition.match import Occlusion
from accessctl.recognition.occlusion import OcclusionNetwork, slip_inputs, steadied
from accessctl.training.marks import marked
from accessctl.training.perceptron import fit_perceptron
from accessctl.training.samples import Sample
from accessctl.vision.align import move

_UNITS, _DECAY = 96, 0.01
_PASSES = 8
_MARKED_SHARE = 0.25
_MAX_BARE_LOG_ODDS, _MAX_DOUBTFUL_SHARE = -1, 0.1
_SLIP_MODES = 24


def fit_occlusion_network(looks: Sequence[Look], samples: Sequence[Sample]) -> OcclusionNetwork:
    """Some samples get a copy under marks, since dirt and dappled shadow are easily taken for cloth."""
    rng = np.random.default_rng(1)
    copied = [n for n, sample in enumerate(samples) if not sample.is_marked and rng.random() < _MARKED_SHARE]
    all_looks = chain(looks, (marked(looks[index], rng) for index in copied))
    inputs = np.array([OcclusionNetwork.inputs(look) for look in all_looks])
    sources = [*samples, *(samples[index] for index in copied)]
    answers = np.array([[s.occlusion is Occlusion.EYES, s.occlusion is Occlusion.LOWER] for s in sources])

    # Some photos show real sunglasses, or a hand. Called bare, they would teach that only drawn covers count.
    guesses = _fit_network(inputs[::3], answers[::3], passes=2).log_odds(inputs).max(axis=1)
    photos = {s.photo: guess for s, guess in zip(samples, guesses, strict=False) if s.is_original}
    limit = max(_MAX_BARE_LOG_ODDS, np.quantile(list(photos.values()), 1 - _MAX_DOUBTFUL_SHARE))
    trusted = np.array([photos[sample.photo] <= limit for sample in sources])
    return _fit_network(inputs[trusted], answers[trusted], _PASSES)


def _fit_network(inputs: Floats, answers: NDArray[np.bool_], passes: int) -> OcclusionNetwork:
    halves, answers = inputs.reshape(-1, inputs.shape[2]), answers.repeat(2, axis=0)
    return OcclusionNetwork(fit_perceptron(halves, answers, 3 * halves.std(axis=0), _UNITS, passes, _DECAY))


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
