"""A door's frame loop: from the newest frame to the visits that it concludes."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from accessctl.config.door import DoorSettings
from accessctl.hardware.camera import Camera
from accessctl.service.cores import Cores
from accessctl.service.trace import VisitTrace
from accessctl.vision.frame import Frame
from accessctl.vision.health import PictureWatch
from accessctl.visits.watcher import Scene, Visitor, Watcher

FRESH_SECONDS = 1.0
"""No frame that is older opens the door."""

SCAN_SECONDS = 15
"""How long one press of the scan button lasts."""


@dataclass(frozen=True, slots=True)
class View:
    """The latest frame and what was seen in it."""

    frame: Frame
    scene: Scene


class Lookout:
    def __init__(
        self,
        settings: DoorSettings,
        camera: Camera,
        watcher: Watcher,
        conclude: Callable[[Visitor, float], None],
        can_recognize: Callable[[], bool],
        trace: VisitTrace,
        cores: Cores,
    ) -> None:
        """``conclude`` is given each visitor who has a verdict, and the time at which it goes stale."""
        self._camera, self._conclude, self._cores = camera, conclude, cores
        self._watcher, self._can_recognize, self._trace = watcher, can_recognize, trace
        self._picture = PictureWatch()
        self._scan_until = -math.inf if settings.press_to_scan else math.inf
        self._frame_seconds = 1.0
        self._has_camera, self._must_look_again = settings.has_camera, False
        self.view: View | None = None
        self.frames = 0
        self.decision_delays: deque[float] = deque(maxlen=100)
        """For the latest visits, the seconds from the taking of the deciding frame to the logged decision."""

    @property
    def fault(self) -> str | None:
        return self._camera.fault or self._picture.fault if self._has_camera else None

    @property
    def is_scanning(self) -> bool:
        return time.monotonic() < self._scan_until

    @property
    def frames_a_second(self) -> float:
        return 1 / self._frame_seconds if self.view else 0.0

    def request_scan(self) -> None:
        self._scan_until = max(self._scan_until, time.monotonic() + SCAN_SECONDS)

    def look_again(self) -> None:
        """Judge afresh whoever is in view, even if their visit is over. Any thread may call this."""
        self._must_look_again = True

    def step(self) -> None:
        self._camera.await_frame(FRESH_SECONDS)
        ended: list[Scene] = []
        try:
            # The frame is taken only now, so that it has not aged during the wait for a core.
            with self._cores.turn():
                view = self.view = self._look(self._camera.next_frame(0), ended)
        finally:
            for last in ended:
                self._trace.follow(last)
                for visitor in last.concluded:
                    self._conclude(visitor, -math.inf)
        if view:
            self._trace.follow(view.scene)
            for visitor in view.scene.concluded:
                self._conclude(visitor, view.frame.time + FRESH_SECONDS)
                self.decision_delays.append(time.monotonic() - view.frame.time)

    def _look(self, frame: Frame | None, ended: list[Scene]) -> View | None:
        """Visits that have to be cut short are added to ``ended``, even if this raises."""
        if frame is None or time.monotonic() - frame.time > FRESH_SECONDS:
            ended.append(self._watcher.interrupt())
            return None
        self.frames += 1
        if self._must_look_again:
            self._must_look_again = False
            ended.append(self._watcher.finish())
        if self.view:
            self._frame_seconds += 0.1 * (max(frame.time - self.view.frame.time, 0.001) - self._frame_seconds)
        self._picture.observe(frame)
        if self._picture.fault or not self.is_scanning or not self._can_recognize():
            ended.append(self._watcher.finish())
            return View(frame, Scene())
        try:
            return View(frame, self._watcher.process(frame))
        except Exception:
            ended.append(self._watcher.interrupt())
            raise
