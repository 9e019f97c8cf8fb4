import numpy as np
import pytest

from accessctl.bench.papers.damage import Block, Noise, stand_in_occluder
from accessctl.recognition.methods.robust import Robust


@pytest.fixture(scope="module")
def robust(orl):
    return Robust().fit(orl.gallery, orl.labels)


def band(faces, top, bottom, value):
    hidden = faces.copy()
    hidden[:, top:bottom] = value
    return hidden


SPOILERS = {
    "half hidden": lambda faces: Block(50).apply(faces, stand_in_occluder(), np.random.default_rng(0)),
    "speckled": lambda faces: Noise(40).apply(faces, None, np.random.default_rng(0)),
    "dark glasses": lambda faces: band(faces, 35, 65, 10),
    "white scarf": lambda faces: band(faces, 68, 112, 255),
    "lit from one side": lambda faces: (faces * np.linspace(0.1, 1, 92)).astype(np.uint8),
    "off centre": lambda faces: np.roll(faces, (3, -3), axis=(1, 2)),
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_sees_through(robust, orl, spoil):
    assert (robust.score(spoil(orl.probes)).argmax(axis=1) == orl.truth).sum() >= 17


def test_hidden_blocks_count_for_little(robust, orl):
    weights = robust.block_weights(band(orl.probes, 56, 112, stand_in_occluder()[:56, :92]))
    assert weights[:, 5:].mean() < weights[:, :4].mean() / 4
