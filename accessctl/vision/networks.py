"""MediaPipe's face detectors and face mesh. No other module knows about MediaPipe.

The networks come with the package (see ``hatch_build.py``) and run directly on LiteRT, the runtime that
MediaPipe itself uses. That lets the tracker point the mesh at any part of a frame.
"""

import math
from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from accessctl import shipped
from accessctl.errors import UserError
from accessctl.vision.align import Affine, Points, Square, inverse, move, warp
from accessctl.vision.face import Face
from accessctl.vision.frame import Image
from accessctl.vision.runtime.network import Network, Tensor

_MESH_SIDE = 192
# The networks answer in logits. MediaPipe cuts near 0, which loses one masked face in six.
_MIN_DETECTION = -0.7
_MIN_PRESENCE = -4.0


class Networks:
    """The mesh, and the two detectors, each of which is loaded when it is first needed."""

    def __init__(self) -> None:
        self._mesh = _Network("face_landmark", darkest=0.0)

    def detect(self, image: Image, window: Square, near: bool = False) -> list[Square]:
        """Where to look for a mesh in this part of the picture, the likeliest place first.

        The ``near`` detector takes a third of the time, and sees only large faces.
        """
        return (self._near if near else self._far).detect(image, window)

    def mesh(self, image: Image, around: Square) -> Face | None:
        """The face in this square, if there is one."""
        transform = around.onto(_MESH_SIDE)
        points, presence = self._mesh.run(warp(image, transform, _MESH_SIDE, _MESH_SIDE))
        if presence.item() < _MIN_PRESENCE:
            return None
        return Face(image, move(points.reshape(-1, 3), inverse(transform)), presence.item())

    @cached_property
    def _far(self) -> "_Detector":
        return _Detector("face_detection_full_range_sparse", side=192, grids=[(4, 1)], surround=1.7)

    @cached_property
    def _near(self) -> "_Detector":
        return _Detector("face_detection_short_range", side=128, grids=[(8, 2), (16, 6)], surround=1.6)


class _Detector:
    def __init__(self, name: str, side: int, grids: list[tuple[int, int]], surround: float) -> None:
        """Each grid of anchors is given by its stride and the number of anchors in a cell."""
        self._network = _Network(name, darkest=-1.0)
        self._side, self._surround = side, surround
        self._anchors = np.vstack(
            [
                (np.indices((side // stride,) * 2)[::-1].reshape(2, -1).T.repeat(count, axis=0) + 0.5)
                * stride
                for stride, count in grids
            ]
        )

    def detect(self, image: Image, window: Square) -> list[Square]:
        transform = window.onto(self._side)
        boxes, logits = self._network.run(warp(image, transform, self._side, self._side, cv2.BORDER_CONSTANT))
        boxes, logits = boxes.reshape(-1, 16), logits.ravel()
        likely = np.flatnonzero(logits > _MIN_DETECTION)
        likely = likely[np.argsort(-logits[likely])]
        found: list[Square] = []
        for square in self._decode(boxes[likely], self._anchors[likely], inverse(transform)):
            if all(math.dist((square.x, square.y), (seen.x, seen.y)) > seen.side / 3 for seen in found):
                found.append(square)
        return found

    def _decode(self, boxes: Tensor, anchors: Points, to_picture: Affine) -> Iterator[Square]:
        """A detection is its centre, its size and then key points, eyes first, all relative to its anchor."""
        places = np.column_stack([boxes[:, :2] + anchors, self._surround * boxes[:, 2:4].max(axis=1)])
        eyes = (boxes[:, 6:8] - boxes[:, 4:6]).tolist()
        for (x, y, side), (across, down) in zip(
            move(places.astype(np.float32), to_picture).tolist(), eyes, strict=True
        ):
            yield Square(x, y, side, math.atan2(down, across))


class _Network:
    def __init__(self, name: str, darkest: float) -> None:
        path = shipped.MODELS / "mediapipe" / f"{name}.tflite"
        if not path.exists():
            raise UserError(f"The face model {path} is missing. Run ./ctl, or install accessctl again.")
        self._network = Network.from_litert(path.read_bytes())
        self._levels = np.linspace(darkest, 1.0, 256, dtype=np.float32)

    def run(self, image: Image) -> list[Tensor]:
        return self._network(np.asarray(cv2.LUT(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), self._levels)))
