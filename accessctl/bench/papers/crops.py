"""How the crop changes the results on disguised faces: a stand-in for AR, which may not be passed on.

It has the shape of ``ar-disguise``. Of each person's ten faces eight are enrolled bare, the other two are
tested in drawn sunglasses and a drawn scarf, and the methods see 40x50 pixels. Every face is a probe once.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

from accessctl.bench.papers.database import Database, crop_face
from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.contract import Faces, Labels, Method
from accessctl.recognition.features.pixels import equalized_pixels, pixels
from accessctl.recognition.features.projections import fisherfaces
from accessctl.recognition.methods.block_lrc import BlockLrc
from accessctl.recognition.methods.catalog import make_method
from accessctl.recognition.methods.neighbours import Knn
from accessctl.vision.disguises import draw_scarf, draw_sunglasses
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces

ZOOMS = {"brows to chin": 1.2, "forehead to chin": 1.0, "whole head": 0.7}

_SIZE = (40, 50)
_FOLDS = 5
_MARGIN = 30

_METHODS: dict[str, Callable[[], Method]] = {
    "lrc": partial(make_method, "lrc", size=_SIZE),
    "lrc at 96x120": partial(make_method, "lrc", size=None),
    "lrc, equalized": lambda: BlockLrc(lambda faces: equalized_pixels(faces, _SIZE)[:, None], "l2"),
    "eigenfaces": partial(make_method, "eigenfaces", size=_SIZE),
    "fisherfaces": partial(make_method, "fisherfaces", size=_SIZE),
    "fisherfaces on 200 components": lambda: Knn(partial(pixels, size=_SIZE), fisherfaces(pca_dims=200)),
    "b-lrc-idef": partial(make_method, "b-lrc-idef", size=_SIZE),
}


def compare_crops(database: Database, progress: Progress = unwatched) -> Iterator[dict[str, Any]]:
    """The percentage of probes named rightly, for each method and crop."""
    random = np.random.default_rng(0)
    versions, kept = [], []
    for index, grey in enumerate(database.faces):
        progress(index, len(database.faces))
        for face in find_faces(np.dstack([np.pad(grey, _MARGIN, mode="edge")] * 3))[:1]:
            drawn = (Face(draw(face, random), face.landmarks) for draw in (draw_sunglasses, draw_scarf))
            versions.append([face, *drawn])
            kept.append(index)
    labels, folds = database.labels[kept], database.groups[kept] % _FOLDS
    if len(set(folds)) < _FOLDS:
        raise UserError("Too few of the pictures show a face.")
    for crop, zoom in ZOOMS.items():
        bare, *disguised = (
            np.array([cv2.cvtColor(crop_face(face, zoom), cv2.COLOR_BGR2GRAY) for face in faces])
            for faces in zip(*versions, strict=True)
        )
        for name, build in _METHODS.items():
            sunglasses, scarf = _cross_validate(build(), bare, disguised, labels, folds)
            yield {"method": name, "crop": crop, "sunglasses": sunglasses, "scarf": scarf}


def _cross_validate(
    method: Method, bare: Faces, disguised: list[Faces], labels: Labels, folds: Labels
) -> list[float]:
    right = np.zeros((len(disguised), len(labels)), bool)
    for fold in range(_FOLDS):
        tested = folds == fold
        method.fit(bare[~tested], labels[~tested])
        for row, faces in zip(right, disguised, strict=True):
            row[tested] = method.classes_[method.score(faces[tested]).argmax(axis=1)] == labels[tested]
    return (100 * right.mean(axis=1)).round(2).tolist()
