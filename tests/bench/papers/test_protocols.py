import numpy as np
import pytest
from scipy.stats import binomtest

from accessctl.bench.papers.damage import Block, Noise, find_baboon
from accessctl.bench.papers.database import Database
from accessctl.bench.papers.experiments import EXPERIMENTS
from accessctl.bench.papers.measure import FeatureMemory
from accessctl.bench.papers.protocol import AtRandom, Folds
from accessctl.bench.papers.results import Answers, Result
from accessctl.bench.statistics import clopper_pearson_interval, wilson_interval
from accessctl.recognition.methods.catalog import METHODS
from tests.bench.papers.conftest import picture

DATABASE = Database(np.zeros((104, 1, 1)), np.arange(104) // 26, np.arange(104) % 26 + 1)


@pytest.mark.parametrize("experiment", EXPERIMENTS.values(), ids=EXPERIMENTS)
def test_experiments_are_well_formed_and_never_test_on_the_gallery(experiment):
    names = [condition.name for table in experiment.tables for condition in table.conditions]
    assert len(set(names)) == len(names)
    assert {"robust", *experiment.max_trials} <= set(experiment.methods) <= set(METHODS)
    for table in experiment.tables:
        for method, figures in table.published.items():
            assert method in table.methods or method.isupper()
            assert len(figures) == len(table.conditions)
        for condition in table.conditions:
            for gallery, probes in condition.split.parts(DATABASE, np.random.default_rng(0)):
                assert gallery.any() and probes.any() and not (gallery & probes).any()


def test_random_splits_are_even_and_folds_test_each_face_once():
    random = np.random.default_rng(0)
    for split, count in [(AtRandom(6), 6), (AtRandom(), 13)]:
        (parts,) = split.parts(DATABASE, random)
        assert np.bincount(DATABASE.labels[parts.gallery]).tolist() == [count] * 4
    assert (sum(parts.probes.astype(int) for parts in Folds(10).parts(DATABASE, random)) == 1).all()


@pytest.mark.parametrize("damage", [Block(10), Block(80), Noise(10), Noise(90)])
def test_damage_covers_its_share_at_random_places(damage):
    faces = np.zeros((20, 96, 84), np.uint8)
    spoiled = damage.apply(faces, np.full((512, 512), 200, np.uint8), np.random.default_rng(0)) > 0
    np.testing.assert_allclose(100 * spoiled.mean(axis=(1, 2)), damage.percent, atol=1)
    assert len(np.unique(spoiled, axis=0)) > 10
    assert not faces.any()


def test_members_count_only_if_named_rightly_and_above_all_but_one_stranger_in_a_hundred():
    confidence = np.r_[np.arange(200), 300, 300, 197.5, 197]
    right = np.r_[np.zeros(200), 1, 0, 1, 1] > 0
    trial = Answers(np.arange(204), right, np.arange(204) >= 200, confidence)
    result = Result("src", None, None, [trial], None, None)
    assert (result.accuracy, result.found_at(0), result.found_at(1)) == (50, 25, 75)


def test_repeating_the_same_probes_does_not_narrow_the_interval():
    trial = Answers(np.arange(10), np.arange(10) < 9, np.ones(10, bool), np.zeros(10))
    assert Result("lrc", None, None, [trial] * 20, None, None).interval == pytest.approx(
        wilson_interval(9, 10)
    )


@pytest.mark.parametrize(("successes", "trials"), [(0, 30), (7, 30), (3000, 3000)])
def test_intervals_equal_scipys(successes, trials):
    for interval, name in [(wilson_interval, "wilson"), (clopper_pearson_interval, "exact")]:
        expected = binomtest(successes, trials).proportion_ci(method=name)
        assert interval(successes, trials) == pytest.approx(
            [100 * expected.low, 100 * expected.high], abs=1e-6
        )


def test_remembered_features_change_no_score():
    faces = np.array([picture(person, 0, (64, 64)) for person in range(3)])
    memory = FeatureMemory()
    for name in ("lgbp-knn", "egvlbp-knn", "robust"):
        plain, remembering = METHODS[name](), METHODS[name]()
        memory.attach(remembering)
        with memory.in_use():
            scores = remembering.fit(faces[:2], np.arange(2)).score(faces)
        np.testing.assert_allclose(scores, plain.fit(faces[:2], np.arange(2)).score(faces), atol=1e-6)


def test_features_are_computed_afresh_for_timing(monkeypatch):
    faces, method, memory = picture(0, 0, (64, 64))[None], METHODS["egvlbp-knn"](), FeatureMemory()
    memory.attach(method)
    with memory.in_use():
        method.fit(faces, np.arange(1))
        monkeypatch.delattr("accessctl.recognition.features.binary_patterns.gabor_responses")
        method.score(faces)
    with pytest.raises(NameError):
        method.score(faces)


def test_the_baboon_is_found_beside_above_and_below_the_data(tmp_path):
    baboon = tmp_path / "a/b/faces/papers/Baboon.PNG"
    (baboon.parent / "orl").mkdir(parents=True)
    assert find_baboon(baboon.parent) is None
    baboon.touch()
    assert {find_baboon(folder) for folder in (baboon.parent / "orl", baboon.parent, tmp_path)} == {baboon}
