"""Learns to tell from a picture how much of the face's own texture it has lost."""

from collections.abc import Sequence

import numpy as np

from accessctl.recognition.blocks import CLEAR
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.look import Look
from accessctl.recognition.perceptron import Perceptron
from accessctl.training.perceptron import fit_perceptron
from accessctl.training.samples import Sample, originals_of

_UNITS, _PASSES, _DECAY = 64, 4, 0.1
_INPUT_SPREAD = 0.3


def fit_damage(looks: Sequence[Look], samples: Sequence[Sample], blocks: Floats) -> Perceptron:
    """The damage is the squared distance from a sample's clear blocks to those of the untouched photo."""
    distances = np.square(blocks - blocks[originals_of(samples)]).sum(axis=2)
    damage = np.array([own[CLEAR[s.occlusion]].mean() for own, s in zip(distances, samples, strict=True)])
    inputs = np.array([look.overview(s.occlusion) for look, s in zip(looks, samples, strict=True)])
    return fit_perceptron(inputs, damage, _INPUT_SPREAD, _UNITS, _PASSES, _DECAY)
