"""Blocks, directions and the repair of speckle."""

import numpy as np

from accessctl.bench.papers.damage import Noise
from accessctl.recognition.features.gradients import gabor_directions, gradient_directions
from accessctl.recognition.features.pixels import split_blocks
from accessctl.recognition.features.speckle import SpeckleRepair, is_speckled
from tests.faces import photo


def test_blocks_cover_a_face_that_the_grid_does_not_divide():
    blocks = split_blocks(np.arange(2000).reshape(1, 50, 40), (4, 2))
    assert blocks.shape == (1, 8, 13 * 20)
    assert len(np.unique(blocks)) == 2000


def test_a_ramp_has_the_harmonics_of_its_angle():
    y, x = np.indices((16, 16), np.float32)
    ramp = np.exp(2 + 0.1 * (x * np.float32(np.cos(0.5)) + y * np.float32(np.sin(0.5)))) - 2
    maps = gradient_directions(ramp[None], cell=2, pooling=0.8, harmonics=2, softness=0)
    np.testing.assert_allclose(maps[0, 4, 4], [np.cos(0.5), np.sin(0.5), np.cos(1), np.sin(1)], atol=1e-3)


def test_stripes_put_their_energy_in_their_own_direction():
    stripes = np.float32(128 + 50 * np.sin(np.pi / 2 * np.indices((24, 24))))
    assert gabor_directions(stripes, cell=4, scales=1)[:, 3, 3].argmax(axis=1).tolist() == [4, 0]


def test_speckle_is_noticed_and_repaired():
    faces = np.array([photo(5, number)[..., 0] for number in range(1, 11)])
    corrupt = np.float32(Noise(70).apply(faces[:1], None, np.random.default_rng(0)))
    assert is_speckled(corrupt[0])
    assert not any(map(is_speckled, np.float32(faces)))
    assert np.abs(SpeckleRepair(np.float32(faces))(corrupt) - faces[0]).mean() < 2
