"""KNN, FKNN and the ELM, on points in a plane or a small space."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from accessctl.recognition.methods.elm import Elm
from accessctl.recognition.methods.fknn import Fknn
from accessctl.recognition.methods.neighbours import Knn

RANDOM = np.random.default_rng(3)
POINTS, PROBES = RANDOM.standard_normal((2, 40, 5), np.float32)
LABELS = np.arange(40) % 2


@pytest.mark.parametrize(
    ("distance", "metric"), [("l1", "cityblock"), ("l2", "euclidean"), ("cosine", "cosine")]
)
def test_a_score_is_minus_the_nearest_distance(distance, metric):
    expected = [cdist(PROBES, POINTS[person::2], metric).min(axis=1) for person in (0, 1)]
    scores = Knn(np.asarray, distance=distance).fit(POINTS, LABELS).score(PROBES)
    np.testing.assert_allclose(-scores.T, expected, atol=1e-4)


def test_neighbours_vote():
    names = Knn(np.asarray, k=5).fit(POINTS, LABELS).score(PROBES).argmax(axis=1)
    np.testing.assert_array_equal(names, KNeighborsClassifier(5).fit(POINTS, LABELS).predict(PROBES))


@pytest.fixture
def on_a_line():
    """Centres at 0 and 10. Each template is 2 or 4 from the other one of the same person."""
    return Fknn(np.asarray).fit(np.float32([[-1], [1], [8], [12]]), np.array([0, 0, 1, 1]))


def test_fknn_radii_reach_the_furthest_own_and_the_nearest_foreign_template(on_a_line):
    np.testing.assert_allclose([on_a_line.inner, on_a_line.outer], [[2, 4], [8, 9]])


def test_fknn_searches_only_whom_the_spheres_allow(on_a_line):
    inside, between, beyond_one, beyond_both = on_a_line.score(np.float32([[1.5], [4], [16], [30]]))
    assert inside.tolist() == [-0.5, -0.5 - 8.5]
    assert between.tolist() == [-3, -4]
    assert beyond_one.tolist() == [-4 - 16, -4]
    assert beyond_both.tolist() == [-29, -18]


@pytest.mark.parametrize("units", [10, 2000])
def test_elm_learns_what_no_line_separates(units):
    corners = np.float32([[1, 1], [-1, -1], [1, -1], [-1, 1]])
    labels = np.array([0, 0, 1, 1])
    scores = Elm(np.asarray, units).fit(np.tile(corners, (5, 1)), np.tile(labels, 5)).score(corners)
    np.testing.assert_allclose(scores, np.eye(2)[labels], atol=0.2)
