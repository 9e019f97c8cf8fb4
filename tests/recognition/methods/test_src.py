import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.linear_model import Lasso

from accessctl.recognition.features.pixels import unit_length
from accessctl.recognition.methods.catalog import make_method
from accessctl.recognition.methods.sparse_codes import RobustSparseCoder, SparseCoder
from accessctl.recognition.methods.src import PartitionedSrc, Src, concentration_index


def problem(atoms, dims):
    random = np.random.default_rng(2)
    dictionary = unit_length(random.standard_normal((atoms, dims), np.float32))
    probe = dictionary[3] - 0.5 * dictionary[7] + 0.03 * random.standard_normal(dims, np.float32)
    return dictionary, unit_length(probe)


def lasso(dictionary, probe):
    """A lasso's solution also solves the constrained problem whose tolerance is its own miss."""
    solver = Lasso(0.02 / len(probe), fit_intercept=False, tol=1e-9, max_iter=10**5)
    code = solver.fit(dictionary.T.astype(float), probe).coef_
    return code, np.linalg.norm(code @ dictionary - probe)


def test_codes_equal_the_lassos():
    dictionary, probe = problem(60, 30)
    expected, miss = lasso(dictionary, probe)
    np.testing.assert_allclose(SparseCoder(dictionary, miss).solve(probe[None])[0][0], expected, atol=2e-3)


def test_extended_codes_equal_the_lassos_with_the_identity_written_out():
    dictionary, probe = problem(12, 120)
    probe[:15] = 0.2
    expected, miss = lasso(np.vstack([dictionary, np.eye(120)]), probe)
    codes, cleaned = RobustSparseCoder(dictionary, miss, iterations=400).solve(probe[None])
    np.testing.assert_allclose(np.r_[codes[0], probe - cleaned[0]], expected, atol=2e-3)


def test_without_tolerance_the_extended_problem_is_a_linear_program():
    dictionary, probe = problem(12, 120)
    both = np.vstack([dictionary, np.eye(120)]).T
    least = linprog(np.ones(2 * 132), A_eq=np.c_[both, -both], b_eq=probe).fun
    code = RobustSparseCoder(dictionary, 0).solve(probe[None])[0][0]
    assert np.abs(code).sum() + np.abs(probe - code @ dictionary).sum() == pytest.approx(least, rel=0.01)


def test_concentration_runs_from_even_to_one_person():
    masses = np.float32([[2, 0, 0, 0], [1, 1, 1, 1], [5, 1, 1, 1], [0, 0, 0, 0]])
    np.testing.assert_allclose(concentration_index(masses), [1, 0, 0.5, 0])
    assert concentration_index(np.float32([[3]])) == [0]


def test_strangers_have_less_concentrated_codes(orl):
    enrolled = orl.labels < 4
    method = Src(lambda faces: np.float32(faces[:, ::4, ::4]).reshape(len(faces), -1), extended=True)
    _, concentration = method.fit(orl.gallery[enrolled], orl.labels[enrolled]).score_and_concentration(
        orl.probes
    )
    assert np.median(concentration[orl.truth < 4]) > concentration[orl.truth >= 4].max()


@pytest.mark.parametrize("name", ["src-eigenfaces", "src-fisherfaces", "src-laplacianfaces"])
def test_learned_features_are_linear_so_dimmer_light_changes_nothing(orl, name):
    method = make_method(name).fit(orl.gallery, orl.labels)
    np.testing.assert_allclose(method.score(orl.probes / 2), method.score(orl.probes), atol=1e-3)


def test_partitions_vote(orl):
    probe = np.vstack([orl.gallery[0, :84], orl.gallery[5, 84:]])
    scores = PartitionedSrc((40, 48)).fit(orl.gallery, orl.labels).score(probe[None])
    assert np.ceil(scores[0]).tolist() == [6, 2, 0, 0, 0, 0]
