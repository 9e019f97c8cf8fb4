"""What every method must do."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from accessctl.recognition.inputs import InputError
from accessctl.recognition.methods.block_lrc import BlockLrc, block_lrc
from accessctl.recognition.methods.catalog import METHODS, make_method
from accessctl.recognition.methods.elm import Elm
from accessctl.recognition.methods.fknn import Fknn
from accessctl.recognition.methods.neighbours import Knn
from accessctl.recognition.methods.robust import Robust
from accessctl.recognition.methods.src import PartitionedSrc, Src

BUILDERS = {
    **METHODS,
    **{each.__name__: each for each in (BlockLrc, Elm, Fknn, Knn, PartitionedSrc, Robust, Src)},
}

every_method = pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)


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


@every_method
def test_takes_any_labels_and_lists_of_images(build, orl):
    gallery, probes = orl.gallery[[0, 1, 5, 6, 10, 11]], orl.probes[[0, 3]]
    expected = build().fit(gallery, np.array([2, 2, 0, 0, 1, 1])).score(probes)
    given = [
        ([Image.fromarray(face) for face in gallery], ["Zoë", "Ann", "Bo"]),
        ([np.dstack([face / 255] * 3) for face in gallery], [10, 1, 7]),
    ]
    for faces, people in given:
        method = build().fit(faces, [person for person in people for _ in range(2)])
        assert method.classes_.tolist() == sorted(people)
        np.testing.assert_allclose(method.score(list(probes)), expected, rtol=1e-4, atol=1e-4)
    assert method.score([]).shape == (0, 3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(method)).score(probes), method.score(probes))


@every_method
def test_says_what_is_wrong_with_bad_input(build, orl):
    method, faces = build(), orl.gallery[[0, 5]]
    with pytest.raises(InputError, match=r"Call fit\(faces, labels\) first"):
        method.score(faces)
    with pytest.raises(InputError, match="2 faces and 3 labels"):
        method.fit(faces, [1, 2, 3])
    with pytest.raises(InputError, match="Face 0 holds NaN"):
        method.fit(faces * np.nan, [1, 2])
    method.fit(faces, [1, 2])
    with pytest.raises(InputError, match="Put a single face in a list"):
        method.score(faces[0])
    with pytest.raises(InputError, match="112x92 pixels, but the gallery's faces are 92x112"):
        method.score(faces.swapaxes(1, 2))


def test_a_name_and_its_settings_make_the_method(orl):
    made, expected = make_method("BLRC_iDEF", size=(40, 50), keep=3), block_lrc((40, 50), keep=3)
    scores = [each.fit(orl.gallery, orl.labels).score(orl.probes) for each in (made, expected)]
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: make_method("best"), "The methods are: eigenfaces"),
        (lambda: make_method("lrc", dims=5), "lrc has no setting 'dims'. It has: size"),
        (lambda: make_method("lrc", size=20), "size must be a tuple of two"),
        (lambda: make_method("pca-l1", dims=0), "dims must be a whole number"),
        (lambda: block_lrc(fusion="DEF"), "fusion must be one of 'def', 'idef'"),
        (lambda: BlockLrc(measure="L1"), "measure must be one of"),
        (lambda: Knn(distance="euclidean"), "distance must be one of"),
        (lambda: Knn("hog").fit(np.ones((1, 9, 9)), [1]), "features must be a function"),
        (lambda: Elm(np.asarray).fit(np.ones((1, 9, 9)), [1]), r"\(faces, dims\), not \(1, 9, 9\)"),
        (lambda: BlockLrc(np.asarray).fit(np.ones((1, 9)), [1]), r"\(faces, blocks, dims\)"),
        (lambda: Knn(k=0), "k must be"),
        (lambda: Elm(variance=95), "variance must be"),
        (lambda: Fknn(purity=95), "purity and outliers must be"),
        (lambda: Src(tolerance=0), "tolerance must be"),
        (lambda: PartitionedSrc(grid=(0, 2)), "grid must be"),
    ],
)
def test_wrong_names_and_settings_are_explained(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_the_doors_methods_leave_scikit_learn_and_matplotlib_unloaded():
    code = (
        "import sys; from accessctl.recognition.methods import block_lrc, elm, fknn;"
        "sys.exit('sklearn' in sys.modules or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
