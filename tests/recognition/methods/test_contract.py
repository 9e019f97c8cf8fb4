"""What every method must do."""

import subprocess
import sys

import numpy as np
import pytest

from accessctl.bench.papers.methods import METHODS

every_method = pytest.mark.parametrize("build", METHODS.values(), ids=METHODS)


@every_method
def test_names_most_probes_whatever_the_order_of_the_gallery_or_the_batch(build, orl):
    order = np.random.default_rng(0).permutation(len(orl.labels))[:-3]
    gallery, probes = orl.gallery[order], orl.probes.copy()
    method = build().fit(gallery, orl.labels[order])
    scores = method.score(probes)

    assert (scores.shape, scores.dtype) == ((18, 6), np.float32)
    assert (scores.argmax(axis=1) == orl.truth).mean() >= 2 / 3
    np.testing.assert_allclose(method.score(probes[4:5])[0], scores[4], atol=0.01 * np.ptp(scores[4]))
    assert method.score(probes[:0]).shape == (0, 6)
    assert (probes == orl.probes).all() and (gallery == orl.gallery[order]).all()


@every_method
def test_each_fit_forgets_the_last_and_copes_with_tiny_galleries_and_blank_faces(build, orl):
    method = build()
    blank = np.zeros_like(orl.probes[:1])
    faces = np.concatenate([orl.gallery[[0, 5]], blank])
    for chosen, labels in [([0, 0, 1, 2], [0, 0, 1, 2]), ([0, 1], [0, 1]), ([0], [0]), ([], [])]:
        scores = method.fit(faces[chosen], np.array(labels, np.intp)).score(faces)
        assert scores.shape == (3, len(set(labels)))
        assert np.isfinite(scores).all()


def test_the_doors_methods_leave_scikit_learn_and_matplotlib_unloaded():
    code = (
        "import sys; from accessctl.recognition.methods import block_lrc, elm, fknn;"
        "sys.exit('sklearn' in sys.modules or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
