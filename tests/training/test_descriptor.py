from pathlib import Path

import numpy as np

from accessctl.recognition.descriptor import Descriptor
from accessctl.recognition.features.pixels import affine
from accessctl.recognition.stored_arrays import from_bytes, to_bytes
from accessctl.training.descriptor import fit_descriptor
from accessctl.training.samples import originals_of, samples_of
from accessctl.training.subspaces import contrast, lda
from tests.faces import PEOPLE, face, photo


def samples(person, number):
    return samples_of(Path(str(person), f"{number}.pgm"), photo(person, number))


def test_samples_depend_on_nothing_but_the_photo():
    first, _, again = samples(5, 1), samples(6, 1), samples(5, 1)
    assert len({sample.jpeg for sample in first}) == len(first) > 5
    assert all(one.jpeg == other.jpeg for one, other in zip(first, again, strict=True))


def test_each_sample_knows_the_untouched_photo_that_it_came_from():
    first, second = samples(5, 1), samples(5, 2)
    assert originals_of([*first, *second, first[1]]) == [0] * len(first) + [len(first)] * len(second) + [0]


def test_lda_prefers_what_tells_people_apart_to_what_varies_most():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(50), 4)
    vectors = rng.normal(0, [10, 0.1, 1], (200, 3)).astype(np.float32) + 7
    vectors[:, 1] += rng.normal(size=50)[labels]
    projected = affine(vectors, lda(vectors, labels, 1, shrinkage=0.001))[:, 0]
    assert abs(np.corrcoef(projected, vectors[:, 1])[0, 1]) > 0.99
    assert abs(projected.mean()) < 1e-3


def test_contrast_finds_what_only_the_unusual_have():
    rng = np.random.default_rng(0)
    usual, unusual = (
        rng.normal(0, spread, (500, 3)).astype(np.float32) for spread in ([10, 1, 1], [10, 1, 4])
    )
    axes = contrast(unusual, usual, 1, shrinkage=0.001)
    assert abs(np.corrcoef(affine(unusual, axes)[:, 0], unusual[:, 2])[0, 1]) > 0.99
    assert 0.9 < affine(usual, axes).std() < 1.1


def test_a_trained_descriptor_survives_its_file_and_tells_new_people_apart():
    fitted = fit_descriptor([one for person in PEOPLE[:9] for n in (1, 2) for one in samples(person, n)])
    descriptor = from_bytes(Descriptor, to_bytes(fitted))
    first, second = (
        np.array([descriptor.blocks(descriptor.inspect(face(person, n))[0])[0][0] for person in PEOPLE[9:]])
        for n in (1, 2)
    )
    cosines = first @ second.T
    assert cosines.diagonal().mean() > cosines[~np.eye(4, dtype=bool)].mean() + 0.2
