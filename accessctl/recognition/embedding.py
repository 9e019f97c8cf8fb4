"""Runs a learned face embedding in the ArcFace style from an ONNX file."""

import hashlib
from typing import Literal

import cv2
import numpy as np

from accessctl.errors import UserError
from accessctl.published import SFACE
from accessctl.recognition.adaptation import Adaptation
from accessctl.recognition.features.pixels import Floats, unit_length
from accessctl.recognition.look import Look
from accessctl.recognition.match import Occlusion
from accessctl.vision.align import Points, fit_similarity, warp
from accessctl.vision.frame import Image
from accessctl.vision.runtime.network import Network

SIDE = 112

Levels = Literal["0..255", "-1..1", "0..1"]
"""The range of pixel values that a network expects. Its file does not say."""

_SCALE_AND_MEAN: dict[Levels, tuple[float, float]] = {
    "0..255": (1, 0),
    "-1..1": (1 / 127.5, 127.5),
    "0..1": (1 / 255, 0),
}

# Eyes, nose tip and mouth corners: where ArcFace puts them, and the mesh points that average to each.
_PLACES = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]],
    np.float32,
)
_MESH_POINTS = [[33, 133], [362, 263], [1, 4], [61, 61], [291, 291]]


def arcface_crop(image: Image, landmarks: Points) -> Image:
    return warp(image, fit_similarity(landmarks[_MESH_POINTS].mean(axis=1), _PLACES), SIDE, SIDE)


class Embedding:
    """A network that turns a face into one vector."""

    def __init__(
        self, onnx: bytes, levels: Levels, name: str = "network", adaptation: Adaptation | None = None
    ) -> None:
        self.name = name
        checksum = hashlib.sha256(onnx).hexdigest()
        self.version = f"{checksum[:12]}:{levels}"
        self._adaptation = adaptation
        self._scale, self._mean = _SCALE_AND_MEAN[levels]
        try:
            self._network = (
                Network.from_published_onnx(onnx, SIDE, eight_bit=True)
                if checksum == SFACE.sha256
                else Network.from_any_onnx(onnx)
            )
            trial = self._run(np.full((SIDE, SIDE, 3), 128, np.uint8))
        except cv2.error:
            trial = np.empty(0, np.float32)
        if not 32 <= trial.size <= 2048 or not np.isfinite(trial).all():
            raise UserError(
                f"Not an ONNX face embedding that can be run: it must take 1 x 3 x {SIDE} x {SIDE} RGB "
                "pixels and give one vector of 32 to 2,048 values."
            )
        self.dimensions = trial.size

    def __call__(self, image: Image, landmarks: Points) -> Floats:
        return unit_length(self._run(arcface_crop(image, landmarks)))

    def restored(self, image: Image, look: Look, occlusion: Occlusion) -> tuple[Floats, float]:
        """The vector for a template, and its degradation. Without an adaptation that is not known."""
        vector = self(image, look.landmarks)
        return self._adaptation.restored(vector, look, occlusion) if self._adaptation else (vector, 0.0)

    def whitened(self, restored: Floats, compared_under: Occlusion) -> Floats:
        """Ready to be compared."""
        return self._adaptation.whitened(restored, compared_under) if self._adaptation else restored

    def _run(self, aligned: Image) -> Floats:
        pixels = cv2.cvtColor(aligned, cv2.COLOR_BGR2RGB).astype(np.float32)
        return self._network((pixels - self._mean) * self._scale)[0].ravel()
