"""Measures how cameras and drawn disguises move a network's embeddings."""

from collections.abc import Sequence

import numpy as np

from accessctl.recognition.adaptation import Adaptation
from accessctl.recognition.blocks import WIDEST
from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.embedding import Embedding
from accessctl.training.samples import Sample
from accessctl.training.subspaces import scatter, shrunk
from accessctl.vision.face import Face

_SHRINKAGE = 0.2


def fit_adaptation(embedding: Embedding, descriptor: Descriptor, samples: Sequence[Sample]) -> Adaptation:
    """One photo of each person is used, with all its altered copies."""
    photos = set({sample.person: sample.photo for sample in samples}.values())
    samples = [sample for sample in samples if sample.photo in photos]
    faces = (Face(sample.image, sample.landmarks) for sample in samples)
    vectors = np.array([embedding(face.image, descriptor.inspect(face)[0].landmarks) for face in faces])
    kinds = np.array([WIDEST[sample.occlusion] for sample in samples])
    means = np.array([vectors[kinds == kind].mean(axis=0) for kind in WIDEST.values()])
    vectors -= means[kinds]

    originals = {s.photo: vector for s, vector in zip(samples, vectors, strict=True) if s.is_original}
    shifts = vectors - [originals[sample.photo] for sample in samples]
    altered = np.array([not sample.is_original for sample in samples])
    whitenings = []
    for kind in WIDEST.values():
        variances, axes = np.linalg.eigh(shrunk(scatter(shifts[altered & (kinds == kind)]), _SHRINKAGE))
        whitenings.append(axes * np.sqrt(variances.mean() / variances))
    return Adaptation(means, np.array(whitenings, np.float32))
