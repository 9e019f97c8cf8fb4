"""The usual bank of 40 Gabor wavelets: k_max = pi/2, f = sqrt 2, sigma = 2 pi, zero mean."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from accessctl.recognition.features.pixels import Floats

SCALES = 5
DIRECTIONS = 8
SIGMA = 2 * np.pi

_MARGIN = 16  # Mirrored pixels on each side: one standard deviation of the widest wavelet.

Complex = NDArray[np.complex64]


def gabor_kernel(scale: int, direction: int, shape: tuple[int, int]) -> Complex:
    """One wavelet, centred on ``(shape[0] // 2, shape[1] // 2)``."""
    y, x = np.indices(shape) - np.array(shape)[:, None, None] // 2
    frequency = np.pi / 2 / np.sqrt(2) ** scale
    angle = np.pi * direction / DIRECTIONS
    envelope = (frequency / SIGMA) ** 2 * np.exp(-((frequency / SIGMA) ** 2) * (x**2 + y**2) / 2)
    wave = np.exp(1j * frequency * (x * np.cos(angle) + y * np.sin(angle)))
    # The measured mean, rather than the formula's exp(-sigma^2 / 2), is exact for a cut-off envelope too.
    return (envelope * (wave - np.average(wave, weights=envelope))).astype(np.complex64)


def gabor_responses(face: Floats, scales: int = SCALES) -> Complex:
    """One face convolved with the bank's finest `scales`, ``(scales, directions, height, width)``."""
    from scipy import fft  # It takes a tenth of a second to load, and only infrared doors need it.

    height, width = face.shape
    shape = (fft.next_fast_len(height + 2 * _MARGIN), fft.next_fast_len(width + 2 * _MARGIN))
    bottom, right = shape[0] - height - _MARGIN, shape[1] - width - _MARGIN
    padded = cv2.copyMakeBorder(face - face.mean(), _MARGIN, bottom, _MARGIN, right, cv2.BORDER_REFLECT)
    spectrum = fft.fft2(padded)
    responses = np.empty((scales, DIRECTIONS, height, width), np.complex64)
    for scale, filters in enumerate(_bank_spectra(shape)[:scales]):  # One at a time stays in the cache.
        rows = fft.ifft(filters * spectrum, axis=1, overwrite_x=True)[:, _MARGIN : _MARGIN + height]
        responses[scale] = fft.ifft(rows, axis=2, overwrite_x=True)[..., _MARGIN : _MARGIN + width]
    return responses


def magnitude_and_phase(responses: Complex) -> tuple[Floats, Floats]:
    """The phase runs from 0 to 2 pi. OpenCV's approximation is several times as fast as NumPy's arctan2."""
    real, imaginary = cv2.split(responses.view(np.float32).reshape(-1, responses.shape[-1], 2))
    magnitude, phase = (np.asarray(plane, np.float32) for plane in cv2.cartToPolar(real, imaginary))
    return magnitude.reshape(responses.shape), phase.reshape(responses.shape)


@lru_cache(maxsize=4)
def _bank_spectra(shape: tuple[int, int]) -> Complex:
    from scipy import fft

    kernels = [[gabor_kernel(s, d, shape) for d in range(DIRECTIONS)] for s in range(SCALES)]
    return fft.fft2(fft.ifftshift(np.array(kernels), axes=(2, 3)))
