import numpy as np
import pytest
from scipy.signal import convolve2d

from accessctl.recognition.features.binary_patterns import egvlbp, lgbp, plane_codes, volume_codes
from accessctl.recognition.features.gabor import gabor_kernel, gabor_responses, magnitude_and_phase

FACE = np.random.default_rng(0).uniform(0, 255, (32, 32)).astype(np.float32)
VOLUME = np.random.default_rng(1).integers(5, size=(5, 8, 4, 3)).astype(np.float32)


def test_a_kernel_follows_the_formula():
    k, sigma, angle, (y, x) = np.pi / 4, 2 * np.pi, 3 * np.pi / 8, (3, -2)
    wave = np.exp(1j * k * (x * np.cos(angle) + y * np.sin(angle))) - np.exp(-(sigma**2) / 2)
    expected = k**2 / sigma**2 * np.exp(-(k**2) * (x**2 + y**2) / (2 * sigma**2)) * wave
    assert gabor_kernel(2, 3, (97, 97))[48 + y, 48 + x] == pytest.approx(expected, rel=1e-4)
    assert abs(gabor_kernel(4, 0, (33, 33)).sum()) < 1e-6


def test_responses_are_convolutions():
    expected = convolve2d(np.pad(FACE, 16, mode="symmetric"), gabor_kernel(0, 5, (33, 33)), mode="valid")
    responses = gabor_responses(FACE)
    assert responses.shape == (5, 8, 32, 32)
    np.testing.assert_allclose(responses[0, 5], expected, atol=0.05)
    magnitude, phase = magnitude_and_phase(responses)
    np.testing.assert_allclose(magnitude * np.exp(1j * phase), responses, rtol=1e-2)


def naive_codes(neighbours):
    def at(s, d, y, x):
        return VOLUME[np.clip(s, 0, 4), d % 8, np.clip(y, 0, 3), np.clip(x, 0, 2)]

    codes = [
        sum(int(at(*other) >= VOLUME[place]) << bit for bit, other in enumerate(neighbours(*place)))
        for place in np.ndindex(VOLUME.shape)
    ]
    return np.reshape(codes, VOLUME.shape)


def test_volume_codes_compare_direction_scale_and_place():
    def neighbours(s, d, y, x):
        first = [(s, d - 1, y, x), (s, d, y - 1, x), (s - 1, d, y, x), (s, d, y, x + 1)]
        return [*first, (s, d + 1, y, x), (s, d, y + 1, x), (s + 1, d, y, x), (s, d, y, x - 1)]

    np.testing.assert_array_equal(volume_codes(VOLUME), naive_codes(neighbours))


def test_plane_codes_are_plain_lbp():
    ring = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    expected = naive_codes(lambda s, d, y, x: [(s, d, y + down, x + across) for down, across in ring])
    np.testing.assert_array_equal(plane_codes(VOLUME), expected)


@pytest.mark.parametrize(("features", "encode"), [(lgbp, plane_codes), (egvlbp, volume_codes)])
def test_each_block_pools_all_forty_planes(features, encode):
    histograms = features(FACE[None], size=(32, 32)).reshape(2, 8, 8, 256)
    for part, volume in enumerate(magnitude_and_phase(gabor_responses(FACE))):
        counts = np.bincount(encode(volume)[..., 4:8, 20:24].ravel(), minlength=256)
        np.testing.assert_allclose(histograms[part, 1, 5], counts / (40 * 16), rtol=1e-6)
