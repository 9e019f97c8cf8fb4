"""Maps of local direction, which light changes far less than it changes grey values.

Each is ``(n, height / cell, width / cell, channels)``, and has zero mean on a random texture, so an
occluder resembles nobody.
"""

import cv2
import numpy as np

from accessctl.recognition.features.gabor import gabor_responses
from accessctl.recognition.features.pixels import Floats, unit_length


def gradient_directions(faces: Floats, cell: int, pooling: float, harmonics: int, softness: float) -> Floats:
    """Cosines and sines of 1 to `harmonics` times the angle of the log image's gradient, pooled.

    They are the Fourier coefficients of a histogram of directions; the even ones survive the reversal of
    an edge by light from the other side. `pooling` is the Gaussian's width in pixels. With a `softness`
    above 0, gradients that are weak for their surroundings count less.
    """
    _, height, width = faces.shape
    maps = np.empty((len(faces), height // cell, width // cell, 2 * harmonics), np.float32)
    powers = np.empty((height, width, harmonics), np.complex64)
    for index, logarithm in enumerate(np.log(faces + 2)):
        across = cv2.Sobel(logarithm, -1, 1, 0, ksize=1, borderType=cv2.BORDER_REPLICATE)
        down = cv2.Sobel(logarithm, -1, 0, 1, ksize=1, borderType=cv2.BORDER_REPLICATE)
        strength = np.sqrt(np.square(across) + np.square(down)) + 1e-6
        gradient = np.dstack([across, down]).view(np.complex64)[..., 0]
        direction = gradient * (1 / strength)
        powers[..., 0] = gradient * (1 / (strength + softness * cv2.GaussianBlur(strength, (0, 0), 4)))
        for harmonic in range(1, harmonics):
            powers[..., harmonic] = powers[..., harmonic - 1] * direction
        pooled = cv2.GaussianBlur(powers.view(np.float32), (0, 0), pooling)
        maps[index] = pooled[cell // 2 :: cell, cell // 2 :: cell]
    return maps


def gabor_directions(faces: Floats, cell: int, scales: int) -> Floats:
    """How the log image's Gabor energy is shared among the eight directions, at each of the finest scales."""
    _, height, width = faces.shape
    rows, columns = height // cell, width // cell
    energy = np.empty((len(faces), rows, columns, scales, 8), np.float32)
    for index, logarithm in enumerate(np.log(faces + 8)):
        responses = gabor_responses(logarithm, scales).reshape(-1, width)
        magnitudes = np.sqrt(np.square(responses.real) + np.square(responses.imag))  # Faster than abs.
        pooled = cv2.resize(magnitudes, (columns, len(magnitudes) // cell), interpolation=cv2.INTER_AREA)
        energy[index] = pooled.reshape(scales, 8, rows, columns).transpose(2, 3, 0, 1)
    shares = unit_length(np.sqrt(energy))
    return (shares - shares.mean(axis=-1, keepdims=True)).reshape(len(faces), rows, columns, scales * 8)
