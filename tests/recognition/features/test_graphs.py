import numpy as np
import pytest

from accessctl.recognition.features.graphs import MOW_WEIGHTS, SLGS_PATHS, lcgs, lgs, mow_slgs, slgs


def centre_code(operator, rows):
    patch = np.array(rows, np.uint8)
    return operator(patch[None])[0, patch.shape[0] // 2, patch.shape[1] // 2]


def test_lgs_gives_the_papers_139():
    """The paper's bits, 10001011, on grey values that rise and fall as they say."""
    assert centre_code(lgs, [[0, 70, 0, 0, 48], [0, 0, 50, 45, 0], [0, 60, 0, 0, 20]]) == 139


def test_lcgs_gives_the_papers_685():
    """The paper's bits, 001 010 101 101, around its centre of 22."""
    assert centre_code(lcgs, [[10, 15, 30], [20, 22, 40], [5, 35, 12]]) == 685


def test_mow_weights_give_the_papers_122():
    assert np.dot(MOW_WEIGHTS, [0, 1, 1, 0, 1, 1, 0, 1]) == 122


def test_slgs_treats_both_sides_alike():
    faces = np.random.default_rng(0).integers(256, size=(2, 9, 8))
    codes, mirrored = slgs(faces), slgs(faces[..., ::-1])[..., ::-1]
    np.testing.assert_array_equal(codes >> 4, mirrored & 15)


def test_mow_slgs_is_the_largest_weighted_code():
    patch = np.random.default_rng(1).integers(256, size=(5, 5))

    def code(paths):
        values = [[patch[2 + row, 2 + column] for row, column in path] for path in paths]
        return np.dot(MOW_WEIGHTS, (np.diff(values) > 0).ravel())

    assert centre_code(mow_slgs, patch) == max(map(code, SLGS_PATHS.values()))


@pytest.mark.parametrize("operator", [lgs, slgs, mow_slgs, lcgs])
def test_codes_ignore_brightness_and_contrast(operator):
    faces = np.random.default_rng(2).integers(256, size=(2, 9, 8))
    np.testing.assert_array_equal(operator(faces), operator(np.sqrt(faces) + 40))
