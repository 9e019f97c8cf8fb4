"""The peer: the same networks as a user would put them together with OpenCV, following its own samples.

It imports nothing of accessctl, so that it starts as quickly as such a script would:

    python by_hand.py enroll|identify NETWORKS GALLERY.npz PHOTOS
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

NAME = "OpenCV by hand"
YUNET = "face_detection_yunet_2023mar_int8bq.onnx"
SFACE = "face_recognition_sface_2021dec_int8bq.onnx"

_MINIFASNET_VIEWS = {"MiniFASNetV2.onnx": 2.7, "MiniFASNetV1SE.onnx": 4.0}
_LONGEST_SIDE = 640
"""The detector's time grows with the picture, so anybody would shrink a larger one first."""
_SAME_PERSON = 0.363


class Recognizer:
    """YuNet and SFace, with one row in the gallery for each enrolled photo."""

    def __init__(self, networks: Path) -> None:
        self._detector = cv2.FaceDetectorYN.create(str(networks / YUNET), "", (320, 320), 0.7)
        self.sface = cv2.FaceRecognizerSF.create(str(networks / SFACE), "")
        self.names: list[str] = []
        self.vectors = np.empty((0, 128), np.float32)

    def largest_face(self, image: Any) -> Any:
        """Its box and five points, or None."""
        scale = min(1, _LONGEST_SIDE / max(image.shape))
        small = cv2.resize(image, None, fx=scale, fy=scale) if scale < 1 else image
        self._detector.setInputSize(small.shape[1::-1])
        faces = self._detector.detect(small)[1]
        return None if faces is None else faces[faces[:, 2].argmax()] / scale

    def embed(self, image: Any, face: Any) -> Any:
        vector = self.sface.feature(self.sface.alignCrop(image, face)).ravel()
        return vector / np.linalg.norm(vector)

    def name_of(self, vector: Any) -> str | None:
        cosines = self.vectors @ vector
        return self.names[cosines.argmax()] if cosines.max() >= _SAME_PERSON else None

    def embed_folder(self, folder: Path) -> Iterator[tuple[Path, Any]]:
        for path in sorted(folder.glob("*/*")):
            image = cv2.imread(str(path))
            if image is not None and (face := self.largest_face(image)) is not None:
                yield path, self.embed(image, face)


class Door:
    """The recognizer and both MiniFASNets, on every frame."""

    def __init__(self, networks: Path, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._views = {
            cv2.dnn.readNet(str(networks / file)): view for file, view in _MINIFASNET_VIEWS.items()
        }

    def process(self, image: Any) -> str | None:
        """The name of the live member in this frame, if there is one."""
        if (face := self._recognizer.largest_face(image)) is None:
            return None
        name = self._recognizer.name_of(self._recognizer.embed(image, face))
        logits = np.zeros(3)
        for network, view in self._views.items():
            network.setInput(cv2.dnn.blobFromImage(_crop(image, face, view), size=(80, 80)))
            logits += network.forward()[0]
        return name if logits.argmax() == 1 else None


def _crop(image: Any, face: Any, view: float) -> Any:
    left, top, width, height = face[:4]
    side = int(min(view * max(width, height), *image.shape[:2]))
    x = int(np.clip(left + (width - side) / 2, 0, image.shape[1] - side))
    y = int(np.clip(top + (height - side) / 2, 0, image.shape[0] - side))
    return image[y : y + side, x : x + side]


def main(command: str, networks: str, gallery: str, photos: str) -> None:
    recognizer = Recognizer(Path(networks))
    if command == "enroll":
        paths, vectors = zip(*recognizer.embed_folder(Path(photos)), strict=True)
        np.savez(gallery, names=[path.parent.name for path in paths], vectors=vectors)
        return
    with np.load(gallery) as stored:
        recognizer.names, recognizer.vectors = stored["names"].tolist(), stored["vectors"]
    for path, vector in recognizer.embed_folder(Path(photos)):
        print(path, recognizer.name_of(vector))


if __name__ == "__main__":
    main(*sys.argv[1:])
