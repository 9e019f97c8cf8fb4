"""Asking a fitted method for its answers, its speed and the blocks that it kept."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from accessctl.bench.papers.results import Example, Timing
from accessctl.recognition.contract import Faces, Method, Scores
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
_REMEMBERED_BYTES = 10**9


def identify(method: Method, probes: Faces) -> tuple[Scores, Floats]:
    """The scores, and the confidence in each best match: the concentration index for SRC, else its score."""
    all_scores, confidences = [], []
    for start in range(0, len(probes), _PROBES_AT_ONCE):
        batch = probes[start : start + _PROBES_AT_ONCE]
        if isinstance(method, Src):
            scores, confidence = method.score_and_concentration(batch)
        else:
            scores = method.score(batch)
            confidence = scores.max(axis=1)
        all_scores.append(scores)
        confidences.append(confidence)
    return np.concatenate(all_scores), np.concatenate(confidences)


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
    """Slow features depend on the face alone, and random splits ask for the same ones again and again."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, bytes], Floats] = {}
        self._bytes = 0
        self._in_use = False

    def attach(self, method: Method) -> None:
        """Before fitting. It has an effect only inside `in_use`, so timing is left honest."""
        if isinstance(method, Robust):
            method.views = tuple(
                replace(view, describe=partial(self._recall, view.describe)) for view in method.views
            )
        elif isinstance(method, Knn | Fknn) and getattr(method.features, "func", None) in (lgbp, egvlbp):
            method.features = partial(self._recall, method.features)

    @contextmanager
    def in_use(self, wanted: bool = True) -> Iterator[None]:
        self._in_use = wanted
        try:
            yield
        finally:
            self._in_use = False

    def _recall(self, features: Features, faces: Faces) -> Floats:
        if not self._in_use:
            return features(faces)
        kind, rows = repr(features), []
        for face in faces:
            key = (kind, hashlib.sha256(face.tobytes()).digest())
            if (row := self._known.get(key)) is None:
                row = features(face[None])[0]
                if self._bytes < _REMEMBERED_BYTES:
                    self._known[key] = row
                    self._bytes += row.nbytes
            rows.append(row)
        return np.array(rows)
