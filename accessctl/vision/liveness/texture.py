"""Judges from one frame whether a face is skin, or paper or a screen, with the two MiniFASNet networks.

They are from Minivision's Silent-Face-Anti-Spoofing, and were made for colour cameras. They lean on
borders and reflections, so they call a clean photo that fills the view live and must never decide alone.
"""

import math
from pathlib import Path

import cv2
import numpy as np

from accessctl.published import MINIFASNET_V1SE, MINIFASNET_V2
from accessctl.vision.align import move
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.runtime.network import Network

_SIDE = 80
_MAX_LEAN = 10
_VIEWS = {MINIFASNET_V2: 2.7, MINIFASNET_V1SE: 4.0}
"""How many times larger than the face each network's crop is."""


class TextureNetworks:
    """Any number of threads may share them."""

    def __init__(self, files: list[bytes]) -> None:
        self._networks = [Network.from_published_onnx(file, _SIDE) for file in files]

    @classmethod
    def load(cls, folder: Path) -> "TextureNetworks | None":
        """None unless the folder holds an intact copy of both."""
        files = [file for network in _VIEWS if (file := network.read(folder))]
        return cls(files) if len(files) == len(_VIEWS) else None

    def score(self, face: Face) -> float:
        """The mean of both networks' log odds that the face is live. At 0 they cannot tell."""
        face, odds = _straightened(face), []
        for network, view in zip(self._networks, _VIEWS.values(), strict=True):
            first_attack, live, second_attack = network(_crop(face, view).astype(np.float32))[0][0]
            odds.append(live - np.logaddexp(first_attack, second_attack))
        return float(np.mean(odds))


def _crop(face: Face, view: float) -> Image:
    """As in their training, a crop that does not fit is shrunk and slid inside the picture, not padded."""
    left, top, right, bottom = face.box
    height, width = face.image.shape[:2]
    side = int(min(view * math.sqrt((right - left) * (bottom - top)), height, width))
    x = int(np.clip((left + right - side) / 2, 0, width - side))
    y = int(np.clip((top + bottom - side) / 2, 0, height - side))
    return np.asarray(cv2.resize(face.image[y : y + side, x : x + side], (_SIDE, _SIDE)), np.uint8)


def _straightened(face: Face) -> Face:
    """The picture turned about the face, until it leans no further than the faces of their training."""
    square = face.surround
    lean = math.degrees(square.angle)
    if abs(lean) <= _MAX_LEAN:
        return face
    turn = cv2.getRotationMatrix2D((square.x, square.y), lean - math.copysign(_MAX_LEAN, lean), 1)
    image = cv2.warpAffine(face.image, turn, face.image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)
    return Face(np.asarray(image, np.uint8), move(face.landmarks, np.asarray(turn, np.float64)))
