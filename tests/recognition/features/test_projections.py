import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from accessctl.recognition.features.projections import fisherfaces, laplacianfaces, pca, randomfaces


def points(count, dims):
    spreads = np.geomspace(5, 1, dims, dtype=np.float32)
    return 3 + np.random.default_rng(0).standard_normal((count, dims), np.float32) * spreads


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
@pytest.mark.parametrize("keep", [5, 0.95])
def test_pca_equals_scikit_learns(shape, keep):
    vectors = points(*shape)
    expected = PCA(keep, svd_solver="full").fit_transform(vectors)
    np.testing.assert_allclose(np.abs(pca(vectors, keep)(vectors)), np.abs(expected), atol=2e-3)


def test_fisherfaces_equal_scikit_learns_lda_up_to_scale():
    labels = np.arange(60) % 4
    vectors = points(60, 8) + np.float32(4 * np.eye(8)[labels])
    expected = LinearDiscriminantAnalysis().fit_transform(vectors, labels)
    actual = fisherfaces()(vectors, labels)(vectors)
    np.testing.assert_allclose(np.abs(actual / actual.std(0)), np.abs(expected / expected.std(0)), atol=2e-3)


def test_laplacianfaces_find_the_axis_on_which_neighbours_agree():
    random = np.random.default_rng(1)
    side = np.repeat([-1, 1], 30)
    vectors = np.float32(np.c_[side, 1.5 * random.standard_normal(60)])
    assert abs(pca(vectors, 1).axes[0, 0]) < 0.5
    assert abs(laplacianfaces(1)(vectors, side)(vectors)[:, 0] @ side) / 60 > 0.95


def test_random_faces_roughly_keep_distances():
    vectors = points(2, 2000)
    first, second = randomfaces(500, seed=1)(vectors, np.arange(2))(vectors)
    assert 2 * np.linalg.norm(first - second) == pytest.approx(
        np.linalg.norm(vectors[0] - vectors[1]), rel=0.1
    )
