import numpy as np
import pytest

from accessctl.recognition.features.pixels import pixel_blocks
from accessctl.recognition.methods.block_lrc import BlockLrc, block_lrc, lrc
from accessctl.recognition.methods.subspaces import PAGE_PEOPLE, Subspaces


def naive_fits(templates, labels, probe, ridge=0.0):
    """``(blocks, people, dims)`` by the hat matrix of the paper's equation 10."""

    def fit(x, y):
        x = x.T.astype(float)
        return x @ np.linalg.solve(x.T @ x + ridge * np.eye(x.shape[1]), x.T @ y)

    people = range(labels.max() + 1)
    return np.array([[fit(templates[labels == p, k], y) for p in people] for k, y in enumerate(probe)])


def random_gallery(counts):
    random = np.random.default_rng(1)
    labels = random.permutation(np.repeat(np.arange(len(counts)), counts))
    return random.standard_normal((len(labels), 3, 12), np.float32), labels


@pytest.mark.parametrize("fusion", ["def", "idef"])
@pytest.mark.parametrize("measure", ["l1", "l2"])
def test_follows_the_papers_algorithm_step_by_step(orl, fusion, measure):
    templates, probes = (pixel_blocks(faces, (20, 20), (4, 2)) for faces in (orl.gallery, orl.probes[:4]))
    scores = block_lrc(fusion=fusion, measure=measure).fit(orl.gallery, orl.labels).score(orl.probes[:4])
    for probe, actual in zip(probes, scores, strict=True):
        errors = probe[:, None] - naive_fits(templates, orl.labels, probe)
        distances = np.linalg.norm(errors, axis=2)
        evaluator = (distances.mean(axis=1) - distances.min(axis=1)) / distances.mean(axis=1)
        kept = np.linalg.norm(errors[np.argsort(evaluator)[-4:]], ord=int(measure[1]), axis=2)
        expected = kept.min(axis=0) if fusion == "def" else kept.mean(axis=0)
        np.testing.assert_allclose(-actual, expected, rtol=1e-3)


def test_lrc_is_the_residual_of_the_whole_face(orl):
    templates, probes = (pixel_blocks(faces, (20, 20), (1, 1)) for faces in (orl.gallery, orl.probes[:1]))
    expected = np.linalg.norm(probes[0] - naive_fits(templates, orl.labels, probes[0])[0], axis=1)
    np.testing.assert_allclose(-lrc().fit(orl.gallery, orl.labels).score(orl.probes[:1])[0], expected, 1e-3)


def test_the_evaluator_drops_hidden_blocks(orl):
    probes = orl.probes.copy()
    probes[:, 56:] = np.random.default_rng(0).integers(256, size=probes[:, 56:].shape)
    kept = block_lrc((40, 48)).fit(orl.gallery, orl.labels).kept_blocks(probes)
    assert kept[:, :4].mean() > 0.8  # By chance it would be a half.


def test_ridge_cosines_fuse_each_persons_best_blocks():
    templates, labels = random_gallery([1, 4, 2, 4])
    probe = templates[0] + templates[1]
    fits = naive_fits(templates, labels, probe, ridge=5)
    lengths = np.linalg.norm(fits, axis=2) * np.linalg.norm(probe, axis=1)[:, None]
    cosines = (fits * probe[:, None]).sum(axis=2) / lengths
    scores = BlockLrc(np.asarray, "cosine", best=2, ridge=5).fit(templates, labels).score(probe[None])
    np.testing.assert_allclose(scores[0], np.sort(cosines, axis=0)[1:].mean(axis=0), rtol=1e-4)


def test_people_keep_their_numbers_across_pages():
    templates, labels = random_gallery([3, *[2] * (PAGE_PEOPLE + 3), 1])
    cosines = Subspaces.fit(templates, labels).cosines(templates)
    np.testing.assert_array_equal(cosines.mean(axis=1).argmax(axis=1), labels)


def test_max_axes_keeps_the_strongest():
    templates = np.diag(np.float32([3, 1, 2]))[:, None]
    cosines = Subspaces.fit(templates, np.zeros(3, np.intp), max_axes=2).cosines(templates)
    np.testing.assert_allclose(cosines.ravel(), [1, 0, 1], atol=1e-6)
