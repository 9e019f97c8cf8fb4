"""MediaPipe's face detector and face mesh. No other module knows about MediaPipe.

The two networks are read from the installed ``mediapipe`` package and run directly on LiteRT, the
runtime that MediaPipe itself uses. That lets the tracker point the mesh at any part of a frame, and
spares the seconds and memory of importing MediaPipe's graphs.
"""

import importlib.metadata
import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from accessctl.vision.align import Affine, Square, inverse, move, warp
from accessctl.vision.face import Face
from accessctl.vision.frame import Image

INPUT_SIDE = 192
_ANCHOR_STRIDE = 4
_ANCHORS_A_ROW = INPUT_SIDE // _ANCHOR_STRIDE
# Both networks answer in logits. MediaPipe cuts near 0, which loses one masked face in six.
_LEAST_DETECTION = -0.7
_LEAST_PRESENCE = -4.0
_SURROUND = 1.7

_redirecting = threading.Lock()


class Networks:
    """One thread's copy of both networks."""

    def __init__(self) -> None:
        self._detector = _Network("face_detection/face_detection_full_range_sparse.tflite", darkest=-1.0)
        self._mesh = _Network("face_landmark/face_landmark.tflite", darkest=0.0)

    def detect(self, image: Image, window: Square) -> list[Square]:
        """Where to look for a mesh in this part of the picture, the likeliest place first."""
        transform = window.onto(INPUT_SIDE)
        boxes, logits = self._detector.run(
            warp(image, transform, INPUT_SIDE, INPUT_SIDE, cv2.BORDER_CONSTANT)
        )
        boxes, logits = boxes.reshape(-1, 16), logits.ravel()
        likely = np.flatnonzero(logits > _LEAST_DETECTION)
        found: list[Square] = []
        for anchor in likely[np.argsort(-logits[likely])]:
            square = _decode(boxes[anchor], int(anchor), inverse(transform))
            if all(math.dist((square.x, square.y), (seen.x, seen.y)) > seen.side / 3 for seen in found):
                found.append(square)
        return found

    def mesh(self, image: Image, around: Square) -> Face | None:
        """The face in this square, if there is one."""
        transform = around.onto(INPUT_SIDE)
        points, presence = self._mesh.run(warp(image, transform, INPUT_SIDE, INPUT_SIDE))
        if presence.item() < _LEAST_PRESENCE:
            return None
        return Face(image, move(points.reshape(-1, 3), inverse(transform)), presence.item())


def _decode(box: NDArray[np.float32], anchor: int, to_picture: Affine) -> Square:
    """A detection is its centre, its size and then key points, eyes first, all relative to its anchor."""
    row, column = divmod(anchor, _ANCHORS_A_ROW)
    centre = box[:2] + (np.array([column, row], np.float32) + 0.5) * _ANCHOR_STRIDE
    x, y, side = move(np.array([[*centre, _SURROUND * box[2:4].max()]], np.float32), to_picture)[0].tolist()
    across, down = box[6:8] - box[4:6]
    return Square(x, y, side, math.atan2(down, across))


class _Network:
    def __init__(self, name: str, darkest: float) -> None:
        path = Path(str(importlib.metadata.distribution("mediapipe").locate_file("mediapipe/modules")), name)
        with _stderr_hidden():
            self._interpreter = Interpreter(str(path), num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._levels = np.linspace(darkest, 1.0, 256, dtype=np.float32)

    def run(self, image: Image) -> list[NDArray[np.float32]]:
        cv2.LUT(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), self._levels, dst=self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]


@contextmanager
def _stderr_hidden() -> Iterator[None]:
    """LiteRT announces itself from C++ when a network loads, and has no switch for that."""
    with _redirecting, Path(os.devnull).open("wb") as nowhere:
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
