"""Notices somebody who waits too far from the camera to be judged, so that the log can say so."""

import math
from collections.abc import Mapping

from accessctl.vision.face import Face
from accessctl.vision.quality import Flaw
from accessctl.visits.verdict import Verdict

WAIT_SECONDS = 3.0
REPORT_SECONDS = 60.0
"""People at desks face the camera too, so at most one entry is made in this time."""

_FACING = 25
"""Degrees of turn. The tilt is left out, since it depends on how high the camera hangs."""


class DistantFaces:
    """It never recognizes anybody: these may be passers-by."""

    def __init__(self) -> None:
        self._facing_since: dict[int, float] = {}
        self._reported_at = -math.inf

    def observe(self, faces: Mapping[int, Face], time: float) -> dict[int, Verdict]:
        """A verdict, by track, for a face that has now looked at the camera for long enough."""
        self._facing_since = {
            track: self._facing_since.get(track, time)
            for track, face in faces.items()
            if track in self._facing_since or abs(face.yaw) <= _FACING
        }
        for track, since in self._facing_since.items():
            face = faces[track]
            is_waiting = time - since >= WAIT_SECONDS and abs(face.yaw) <= _FACING
            if is_waiting and time - self._reported_at >= REPORT_SECONDS:
                self._reported_at, self._facing_since[track] = time, math.inf
                return {track: Verdict(False, None, Flaw.TOO_SMALL, time - since, face_size=int(face.size))}
        return {}
