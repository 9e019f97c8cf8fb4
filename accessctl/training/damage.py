"""Learns to tell from a picture how much of the face's own texture it has lost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accessctl.recognition.blocks import CLEAR
from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.features.pixels import Floats
from accessctl.recognition.perceptron import Perceptron
from accessctl.site.sources import in_parallel
from accessctl.training.perceptron import fit_perceptron
from accessctl.training.samples import Sample, originals_of, with_dressed_copies
from accessctl.vision.face import Face

UNTRAINED = Perceptron(np.empty(0, np.float32), np.empty(0, np.float32))
"""Holds the network's place in a descriptor until that descriptor's blocks can teach it."""

_UNITS, _PASSES, _DECAY = 64, 10, 0.1
_INPUT_SPREAD = 0.3


def with_damage_network(descriptor: Descriptor, samples: Sequence[Sample]) -> Descriptor:
    """The damage is the squared distance from a sample's clear blocks to those of the untouched photo."""

    def described(sample: Sample) -> tuple[Floats, Floats]:
        look, occlusion = descriptor.inspect(Face(sample.image, sample.landmarks))
        return look.overview(occlusion), descriptor.blocks(look)[0]

    samples = with_dressed_copies(samples)
    overviews, blocks = map(np.array, zip(*in_parallel(described, samples), strict=True))
    distances = np.square(blocks - blocks[originals_of(samples)]).sum(axis=2)
    damage = np.array([own[CLEAR[s.occlusion]].mean() for own, s in zip(distances, samples, strict=True)])
    network = fit_perceptron(overviews, damage, _INPUT_SPREAD, _UNITS, _PASSES, _DECAY)
    return replace(descriptor, damage=network)
