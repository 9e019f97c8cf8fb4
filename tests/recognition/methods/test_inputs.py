"""The forms in which people hold faces and labels."""

from enum import Enum
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from accessctl.recognition.inputs import InputError, as_faces, as_vectors, number_labels

FACE = np.random.default_rng(0).integers(256, size=(12, 10), dtype=np.uint8)
Team = Enum("Team", ["RED", "BLUE"])

SAME_FACE = {
    "nested lists": FACE.tolist(),
    "floats to 255": FACE.astype(float),
    "floats to 1": (FACE / 255).astype(np.float32),
    "one channel": FACE[..., None],
    "colour": np.dstack([FACE] * 3),
    "with alpha": np.dstack([FACE] * 3 + [np.full_like(FACE, 255)]),
    "Pillow": Image.fromarray(FACE),
    "Pillow with a palette": Image.fromarray(FACE).convert("RGB").quantize(256),
    "twice the size": np.kron(FACE, np.ones((2, 2), np.uint8)),
}


@pytest.mark.parametrize("image", SAME_FACE.values(), ids=SAME_FACE)
def test_a_face_is_the_same_in_any_form(image):
    np.testing.assert_allclose(as_faces(iter([FACE, image, FACE])), [FACE] * 3, atol=1e-4)


def test_rgb_and_bgr_give_the_same_grey():
    colour = np.random.default_rng(0).integers(256, size=(2, 12, 10, 3), dtype=np.uint8)
    np.testing.assert_array_equal(as_faces(colour), as_faces(colour[..., ::-1]))


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ([], "the list is empty"),
        (None, "not a NoneType"),
        ("people/", "not a path"),
        ([Path("ann.jpg")], "Face 0 is the path ann.jpg"),
        ([FACE, None], "Face 1 is None"),
        (FACE, r"shape \(12, 10\)"),
        (np.dstack([FACE] * 3), "Put a single face in a list"),
        (Image.fromarray(FACE), "Put a single face in a list"),
        ([FACE.ravel()], r"Face 0 has the shape \(120,\)"),
        ([np.stack([FACE] * 3)], r"\(height, width, channels\)"),
        ([FACE > 9], "an array of bool"),
        ([FACE - 128.0], "Scale or clip"),
        ([FACE.astype(np.uint16) * 256], "Scale or clip"),
        ([FACE, FACE, FACE[:6]], "Face 2 is 10x6 pixels"),
        ([[[1, 2], [3]]], "rows differ"),
    ],
)
def test_bad_faces_are_explained(images, message):
    with pytest.raises(InputError, match=message):
        as_faces(images)


def test_features_must_be_rows_like_the_gallerys():
    for vectors, message in [
        ([1, 2], "one row"),
        ([[1, 2, 3]], r"\(3,\).*\(2,\)"),
        ([["a", "b"]], "numbers"),
    ]:
        with pytest.raises(InputError, match=message):
            as_vectors(vectors, (2,))


@given(st.lists(st.integers() | st.text(max_size=2) | st.tuples(st.booleans()) | st.sampled_from(Team)))
def test_every_label_comes_back_as_it_was_given(labels):
    classes, numbers = number_labels(labels, len(labels))
    assert classes[numbers].tolist() == labels
    assert sorted(set(numbers)) == list(range(len(set(labels))))


@pytest.mark.parametrize("labels", [np.array([[9], [4], [9]]), np.array([[9.0, 4, 9]]), iter((9, 4, 9))])
def test_labels_as_matlab_holds_them_or_from_an_iterator(labels):
    classes, numbers = number_labels(labels, 3)
    assert (classes.tolist(), numbers.tolist()) == ([4, 9], [1, 0, 1])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("ab", "not a str"),
        ({"ann", "bo"}, "not a set"),
        (None, "not a NoneType"),
        (["ann", None], "missing"),
        (np.array([1, np.nan]), "missing"),
        (np.eye(2), r"shape \(2, 2\)"),
        ([[1], [2]], "one value"),
    ],
)
def test_bad_labels_are_explained(labels, message):
    with pytest.raises(InputError, match=message):
        number_labels(labels, 2)
