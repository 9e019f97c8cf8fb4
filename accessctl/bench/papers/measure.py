"""Asking a fitted method for its answers, its speed and the blocks that it kept."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from accessctl.bench.papers.results import Example, Timing
from accessctl.recognition.contract import Faces, Labels, Method
from accessctl.recognition.features.binary_patterns import egvlbp, lgbp
from accessctl.recognition.features.pixels import Features, Floats
from accessctl.recognition.methods.block_lrc import BlockLrc
from accessctl.recognition.methods.fknn import Fknn
from accessctl.recognition.methods.neighbours import Knn
from accessctl.recognition.methods.robust import Robust
from accessctl.recognition.methods.src import Src

_PROBES_AT_ONCE = 480
_TIMED_PROBES = 9
_TIMING_SECONDS = 0.03
_REMEMBERED_FACES = 6000  # 0.8 GB


def identify(method: Method, probes: Faces) -> tuple[Labels, Floats]:
    """Each probe's best match and the confidence in it: the concentration index for SRC, else the score."""
    names, confidences = [], []
    for start in range(0, len(probes), _PROBES_AT_ONCE):
        batch = probes[start : start + _PROBES_AT_ONCE]
        if isinstance(method, Src):
            scores, confidence = method.score_and_concentration(batch)
        else:
            scores = method.score(batch)
            confidence = scores.max(axis=1)
        names.append(scores.argmax(axis=1))
        confidences.append(confidence)
    return np.concatenate(names), np.concatenate(confidences)


def time_probes(method: Method, probes: Faces) -> Timing:
    features = getattr(method, "features", None)
    return Timing(_milliseconds(method.score, probes), _milliseconds(features, probes) if features else None)


def _milliseconds(work: Callable[[Faces], object], probes: Faces) -> float:
    seconds: list[float] = []
    while len(seconds) < min(_TIMED_PROBES, len(probes)) and sum(seconds) < _TIMING_SECONDS:
        probe = probes[len(seconds)][None]
        start = time.process_time()
        work(probe)
        seconds.append(time.process_time() - start)
    return 1000 * float(np.median(seconds))


def show_blocks(method: Method, probes: Faces) -> Example | None:
    faces = probes[[0, -1]]
    if isinstance(method, Robust):
        return Example(faces, method.block_weights(faces))
    if isinstance(method, BlockLrc) and method.keep:
        return Example(faces, method.kept_blocks(faces).reshape(len(faces), -1, 2).astype(np.float32))
    return None


class FeatureMemory:
    """Gabor histograms depend on the face alone, and twenty random splits ask for the same ones."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, bytes], Floats] = {}

    @contextmanager
    def lent_to(self, method: Method) -> Iterator[None]:
        if not isinstance(method, Knn | Fknn) or getattr(method.features, "func", None) not in (lgbp, egvlbp):
            yield
            return
        features, method.features = method.features, partial(self._recall, method.features)
        try:
            yield
        finally:
            method.features = features

    def _recall(self, features: Features, faces: Faces) -> Floats:
        kind, rows = repr(features), []
        for face in faces:
            key = (kind, face.tobytes())
            row = self._known[key] if key in self._known else features(face[None])[0]
            if len(self._known) < _REMEMBERED_FACES:
                self._known[key] = row
            rows.append(row)
        return np.array(rows)
