import io
from pathlib import Path

import numpy as np

from accessctl.recognition.descriptor import Descriptor, affine
from accessctl.recognition.training.fit import fit_descriptor, lda
from accessctl.recognition.training.samples import samples_of
from tests.faces import PEOPLE, face, photo


def samples(person, number):
    return samples_of(Path(str(person), f"{number}.pgm"), photo(person, number))


def test_samples_depend_on_nothing_but_the_photo():
    first, _, again = samples(5, 1), samples(6, 1), samples(5, 1)
    assert len({sample.grey.tobytes() for sample in first}) == len(first) > 5
    assert all(np.array_equal(one.grey, other.grey) for one, other in zip(first, again, strict=True))


def test_lda_prefers_what_tells_people_apart_to_what_varies_most():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(50), 4)
    vectors = rng.normal(0, [10, 0.1, 1], (200, 3)).astype(np.float32) + 7
    vectors[:, 1] += rng.normal(size=50)[labels]
    projected = affine(vectors, lda(vectors, labels, 1, shrinkage=0.001))[:, 0]
    assert abs(np.corrcoef(projected, vectors[:, 1])[0, 1]) > 0.99
    assert abs(projected.mean()) < 1e-3


def test_a_trained_descriptor_survives_its_file_and_tells_new_people_apart():
    file = io.BytesIO()
    fit_descriptor([one for person in PEOPLE[:9] for n in (1, 2) for one in samples(person, n)]).write(file)
    descriptor = Descriptor.read(io.BytesIO(file.getvalue()))
    first, second = (
        np.array([descriptor.blocks(descriptor.inspect(face(person, n))[0])[0] for person in PEOPLE[9:]])
        for n in (1, 2)
    )
    cosines = first @ second.T
    assert cosines.diagonal().mean() > cosines[~np.eye(4, dtype=bool)].mean() + 0.2
