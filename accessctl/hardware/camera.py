"""Reads a camera without pause, keeps only its newest picture, and reconnects for ever."""

import math
import threading
import time

from accessctl.hardware.video import Capture, VideoSource, decoding, faults
from accessctl.hardware.video.faults import CameraFault
from accessctl.vision.frame import Frame

_FIRST_RETRY, _SLOWEST_RETRY = 0.25, 4.0
_BETWEEN_PLAYS = 2.0
"""A file starts again after a pause that is long enough to end its visits."""


class Camera:
    """A video source with a thread that reads it."""

    def __init__(self, source: VideoSource) -> None:
        self.source = source
        self._arrival = threading.Condition()
        self._newest: Capture | None = None
        self._pictured_at = time.monotonic()
        self._undecoded_at = -math.inf
        self._late_since = math.inf
        self._failure: CameraFault | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._read, name="camera", daemon=True)
        self.key_frame_wait = 0.0
        """For how many seconds the latest connection sent video before its first picture."""

    def start(self) -> None:
        self._pictured_at = time.monotonic()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(1)  # It may be waiting on a silent camera, and holds nothing that must be saved.

    @property
    def trouble(self) -> CameraFault | None:
        """Why the camera gives no pictures that a door can use, if it does not."""
        now = time.monotonic()
        if failure := self._failure:
            return failure
        if now - self._pictured_at > 2 * decoding.STREAM_TIMEOUT:
            return (
                faults.NO_KEY_FRAME if now - self._undecoded_at < decoding.STREAM_TIMEOUT else faults.SILENT
            )
        return faults.TOO_LATE if now - self._late_since > decoding.CATCH_UP_SECONDS else None

    @property
    def fault(self) -> str | None:
        """The trouble as an alarm tells it."""
        trouble = self.trouble
        return f"camera {self.source.label}: {trouble}" if trouble else None

    def await_frame(self, timeout: float) -> None:
        """Wait until ``next_frame`` has one to give."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._newest, timeout)

    def next_frame(self, timeout: float) -> Frame | None:
        """The newest frame. Each is given out once at most."""
        with self._arrival:
            capture = self._arrival.wait_for(lambda: self._newest, timeout)
            self._newest = None
        if not capture:
            return None
        frame, now = Frame(capture[1](), capture[0]), time.monotonic()
        is_late = now - frame.time > decoding.MAX_AGE_SECONDS
        self._late_since = min(self._late_since, now) if is_late else math.inf
        return frame

    def first_frame(self) -> Frame:
        """Waits for a frame, even for a slow key frame, and raises ``CameraError`` if none will come."""
        while not (frame := self.next_frame(0.2)):
            trouble = self.trouble
            if trouble and (self._failure or trouble is not faults.NO_KEY_FRAME):
                raise trouble.error()
        return frame

    def _read(self) -> None:
        retry = _FIRST_RETRY
        while not self._stopping.is_set():
            pictured_at = self._pictured_at
            try:
                self._follow_one_connection()
                retry = _BETWEEN_PLAYS
            except Exception as error:
                self._failure = faults.diagnose(error)
                if self._pictured_at > pictured_at:
                    retry = _FIRST_RETRY
            self._stopping.wait(retry)
            retry = min(2 * retry, _SLOWEST_RETRY)

    def _follow_one_connection(self) -> None:
        first_heard_at, has_pictures = math.inf, False
        for capture in self.source.captures():
            if self._stopping.is_set():
                return
            now = time.monotonic()
            if not has_pictures:
                first_heard_at = min(first_heard_at, now)
                self.key_frame_wait = now - first_heard_at
            if capture is None:
                self._undecoded_at = now
                if self._failure and self.key_frame_wait > decoding.STREAM_TIMEOUT:
                    self._failure = faults.NO_KEY_FRAME
                continue
            self._failure, self._pictured_at, has_pictures = None, now, True
            with self._arrival:
                self._newest = capture
                self._arrival.notify()
