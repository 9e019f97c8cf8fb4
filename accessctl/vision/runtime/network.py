"""A network that all doors share. A runtime keeps its input and output in itself, so each run has a copy."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

Tensor = NDArray[np.float32]
_Copy = Callable[[Tensor], list[Tensor]]

_redirecting = threading.Lock()


class Network:
    """Takes one picture of rows x columns x channels, and gives each of its outputs.

    A run borrows an idle copy, or makes one, so there are only as many copies as ever ran at once.
    """

    def __init__(self, make_copy: Callable[[], _Copy]) -> None:
        self._make_copy = make_copy
        self._idle = [make_copy()]

    @classmethod
    def from_litert(cls, file: bytes) -> "Network":
        return cls(partial(_on_litert, file))

    @classmethod
    def from_published_onnx(cls, file: bytes, side: int, eight_bit: bool = False) -> "Network":
        """One of the networks in ``accessctl.published``, translated for LiteRT."""
        from accessctl.vision.runtime.translation import translate

        return cls.from_litert(translate(file, side, eight_bit))

    @classmethod
    def from_any_onnx(cls, file: bytes) -> "Network":
        """OpenCV is slower, but knows most operators. It raises ``cv2.error`` for what it cannot run."""
        return cls(partial(_on_opencv, file))

    def __call__(self, picture: Tensor) -> list[Tensor]:
        try:
            copy = self._idle.pop()
        except IndexError:
            copy = self._make_copy()
        outputs = copy(picture)
        self._idle.append(copy)
        return outputs


def _on_litert(file: bytes) -> _Copy:
    with _stderr_hidden():
        interpreter = Interpreter(model_content=file, num_threads=1)
        interpreter.allocate_tensors()
    input_index = interpreter.get_input_details()[0]["index"]
    output_indexes = [output["index"] for output in interpreter.get_output_details()]

    def run(picture: Tensor) -> list[Tensor]:
        interpreter.set_tensor(input_index, picture[None])
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in output_indexes]

    return run


def _on_opencv(file: bytes) -> _Copy:
    network = cv2.dnn.readNetFromONNX(np.frombuffer(file, np.uint8))

    def run(picture: Tensor) -> list[Tensor]:
        network.setInput(cv2.dnn.blobFromImage(picture))
        return [np.array(network.forward(), np.float32)]

    return run


@contextmanager
def _stderr_hidden() -> Iterator[None]:
    """LiteRT announces itself from C++ when a network loads, and has no switch for that.

    Whatever other threads print meanwhile is passed on.
    """
    with _redirecting, tempfile.TemporaryFile() as caught:
        kept = os.dup(2)
        os.dup2(caught.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
            caught.seek(0)
            os.write(2, b"".join(line for line in caught if not line.startswith(b"INFO: ")))
