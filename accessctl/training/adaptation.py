"""Learns how cameras, drawn disguises and outfits move a network's embeddings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from accessctl.recognition.adaptation import Adaptation
from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.embedding import Embedding
from accessctl.recognition.features.pixels import Floats
from accessctl.site.sources import in_parallel
from accessctl.training.perceptron import fit_perceptron
from accessctl.training.samples import Sample, copies_to_restore
from accessctl.training.subspaces import scatter, shrunk
from accessctl.vision.face import Face

_UNITS, _PASSES, _DECAY = 768, 8, 0.3
_INPUT_SPREAD = 0.3
_SHIFT_SCALE, _DISTANCE_SCALE = 11, 8  # The trainer's steps suit answers of about this size.
_SHRINKAGE = 0.1

_Described = tuple[Floats, Floats, int]
"""As a door would describe a face: its embedding, its overview, and the occlusion that it seems to have."""


def fit_adaptation(embedding: Embedding, descriptor: Descriptor, samples: Sequence[Sample]) -> Adaptation:
    """It learns from the untouched samples, and from copies of them that it makes itself."""

    def described(sample: Sample) -> _Described:
        face = Face(sample.image, sample.landmarks)
        look, occlusion = descriptor.inspect(face)
        return embedding(face.image, look.landmarks), look.overview(occlusion), WIDEST.get(occlusion, 0)

    def with_copies(original: Sample) -> list[_Described]:
        return [described(sample) for sample in (original, *copies_to_restore(original))]

    return _fitted(list(in_parallel(with_copies, (sample for sample in samples if sample.is_original))))


def _fitted(photos: Sequence[Sequence[_Described]]) -> Adaptation:
    """Each photo comes first as it is, and then in its copies."""
    vectors, overviews, kinds = map(np.array, zip(*chain(*photos), strict=True))
    counts = [len(own) for own in photos]
    means = np.array([vectors[kinds == kind].mean(axis=0) for kind in WIDEST.values()])
    originals, centred = np.repeat(np.cumsum(counts) - counts, counts), vectors - means[kinds]
    shifts = centred - (vectors[originals] - means[0])

    inputs = np.hstack([centred, overviews])
    answers = np.column_stack([shifts, np.square(shifts).sum(axis=1)])
    scales = np.append(np.full(shifts.shape[1], _SHIFT_SCALE), _DISTANCE_SCALE).astype(np.float32)
    network = fit_perceptron(inputs, answers * scales, _INPUT_SPREAD, _UNITS, _PASSES, _DECAY)
    network = replace(network, output=network.output / scales)

    restored = centred - network(inputs)[:, :-1]
    errors = restored - restored[originals]
    whitenings = [_whitening(errors[kinds == kind]) for kind in WIDEST.values()]
    return Adaptation(means, network, np.array(whitenings, np.float32))


def _whitening(errors: Floats) -> Floats:
    variances, axes = np.linalg.eigh(shrunk(scatter(errors), _SHRINKAGE))
    return axes * np.sqrt(variances.mean() / variances)
