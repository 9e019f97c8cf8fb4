"""The door's recognizer as a method, so that it can run in the papers' experiments."""

from collections import defaultdict
from typing import cast

import cv2
import numpy as np

from accessctl.config.recognition import RecognitionSettings
from accessctl.errors import UserError
from accessctl.recognition.contract import Faces, Labels, Method, Scores
from accessctl.recognition.model import Model
from accessctl.recognition.recognizer import Recognizer
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Image

_WIDTH = 112
_MARGIN = 40
_MAX_DRIFT = 0.2
"""How far a probe's landmarks may lie from the gallery's on average, as a share of the crop's width."""


class DoorRecognizer(Method):
    """Gives a probe's nearest member the door's score, whether or not the door would accept it.

    The door reports no other scores, so everybody else gets minus infinity. So does the whole gallery if the
    door will not judge the face. The other methods are handed aligned faces, so a face that the detector
    misses is not lost here either: it takes the usual landmarks of the gallery's faces.
    """

    def __init__(self, model: Model) -> None:
        self._model = model

    def _fit(self, faces: Faces, labels: Labels) -> None:
        pictures = list(map(_as_picture, faces))
        found = list(map(find_faces, pictures))
        if not any(found):
            raise UserError("The door's recognizer finds no face in any picture of the gallery.")
        self._usual = np.median([each[0].landmarks for each in found if each], axis=0).astype(np.float32)
        templates = defaultdict(list)
        for picture, each, label in zip(pictures, found, labels, strict=True):
            templates[str(label)].append(self._model.template(self._choose(picture, each)))
        self._recognizer = Recognizer(self._model, RecognitionSettings())
        self._recognizer.put_many(templates)

    def _score(self, faces: Faces) -> Scores:
        scores = np.full((len(faces), len(self.classes_)), -np.inf, np.float32)
        for row, picture in zip(scores, map(_as_picture, faces), strict=True):
            match = self._recognizer.match(self._choose(picture, find_faces(picture)))
            if match.candidate is not None:
                row[int(match.candidate)] = match.score
        return scores

    def _choose(self, picture: Image, found: list[Face]) -> Face:
        """A face far from the usual place is a mistake of the detector's, or the occluder's own face."""
        for face in found:
            if np.linalg.norm((face.landmarks - self._usual)[:, :2], axis=1).mean() <= _MAX_DRIFT * _WIDTH:
                return face
        return Face(picture, self._usual)


def _as_picture(crop: Faces) -> Image:
    """In three channels, and with a margin, since the detector expects to see a whole head."""
    size = (_WIDTH, round(_WIDTH * crop.shape[0] / crop.shape[1]))
    interpolation = cv2.INTER_AREA if crop.shape[1] >= _WIDTH else cv2.INTER_CUBIC
    grey = cv2.resize(crop.astype(np.uint8), size, interpolation=interpolation)
    return cast(Image, cv2.cvtColor(np.pad(grey, _MARGIN, mode="edge"), cv2.COLOR_GRAY2BGR))
