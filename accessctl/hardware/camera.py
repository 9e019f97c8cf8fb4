"""Reads a camera without pause, keeps only its newest picture, and reconnects for ever."""

import threading
import time

from accessctl.errors import UserError
from accessctl.hardware.video import STREAM_TIMEOUT, Capture, VideoSource
from accessctl.vision.frame import Frame

_FIRST_RETRY, _SLOWEST_RETRY = 0.25, 4.0
_BETWEEN_PLAYS = 2.0
"""A file starts again after a pause that is long enough to end its visits."""


class Camera:
    """A video source with a thread that reads it."""

    def __init__(self, source: VideoSource) -> None:
        self._source = source
        self._arrival = threading.Condition()
        self._newest: Capture | None = None
        self._heard_at = time.monotonic()
        self._failure: str | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._read, name="camera", daemon=True)

    def start(self) -> None:
        self._heard_at = time.monotonic()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(1)  # It may be waiting on a silent camera, and holds nothing that must be saved.

    @property
    def fault(self) -> str | None:
        silent = time.monotonic() - self._heard_at > 2 * STREAM_TIMEOUT
        failure = self._failure or ("it sends no pictures" if silent else None)
        return failure and f"camera {self._source.label}: {failure}"

    def next_frame(self, timeout: float) -> Frame | None:
        """The newest frame. Each is given out once at most."""
        with self._arrival:
            capture = self._arrival.wait_for(lambda: self._newest, timeout)
            self._newest = None
        return Frame(capture[1](), capture[0]) if capture else None

    def _read(self) -> None:
        retry = _FIRST_RETRY
        while not self._stopping.is_set():
            try:
                for capture in self._source.captures():
                    if self._stopping.is_set():
                        return
                    self._failure, self._heard_at, retry = None, time.monotonic(), _FIRST_RETRY
                    with self._arrival:
                        self._newest = capture
                        self._arrival.notify()
                retry = _BETWEEN_PLAYS
            except UserError as error:
                self._failure = str(error)
            except Exception as error:
                # Only the kind is told, as the text might quote the address with its password.
                self._failure = f"unexpected {type(error).__name__}"
            self._stopping.wait(retry)
            retry = min(2 * retry, _SLOWEST_RETRY)
