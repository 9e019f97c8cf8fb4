"""Decodes a live stream, and gives each picture the time at which it was taken."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import av

from accessctl.hardware.video import faults
from accessctl.hardware.video.timing import StreamClock
from accessctl.vision.clips import pixel_aspect, upright, video_of
from accessctl.vision.frame import Image

STREAM_TIMEOUT = 5.0
KEY_FRAME_TIMEOUT = 65.0
"""Cameras that save bandwidth send a key frame as seldom as once a minute."""
MAX_AGE_SECONDS = 1.0
"""An older picture is of no use to a door."""
CATCH_UP_SECONDS = 3.0
"""A stream whose pictures stay too old for this long is opened anew, which drops its backlog."""

QUICK_START = {"probesize": "32", "fpsprobesize": "0"}

Capture = tuple[float, Callable[[], Image]]
"""When a picture was taken, on the monotonic clock, and how to get it. Most are dropped unconverted."""
Captures = Iterator[Capture | None]
"""None stands for video that came but made no picture, as it does before the first key frame."""


def decode(container: av.container.InputContainer, stamped: bool) -> Captures:
    """``stamped`` is false for MJPEG, whose time stamps FFmpeg makes up."""
    stream = video_of(container)
    clock, waited = StreamClock(), 0.0
    idle_since = decoded_at = in_time_at = time.monotonic()
    for packet in container.demux(stream):
        waited += time.monotonic() - idle_since
        if not (pictures := _pictures(packet)):
            if time.monotonic() - decoded_at > KEY_FRAME_TIMEOUT:
                raise faults.NO_KEY_FRAME.error()
            yield None
        for picture in pictures:
            taken = decoded_at = time.monotonic()
            if stamped and picture.pts is not None:
                taken, waited = clock.taken(picture.time, decoded_at, waited), 0.0
            if decoded_at - taken <= MAX_AGE_SECONDS:
                in_time_at = decoded_at
            elif decoded_at - in_time_at > CATCH_UP_SECONDS:
                raise faults.TOO_LATE.error()
            yield taken, partial(upright, picture, pixel_aspect(stream))
        idle_since = time.monotonic()
    raise faults.DROPPED.error()


def _pictures(packet: "av.Packet[av.VideoStream]") -> list[av.VideoFrame]:
    try:
        return packet.decode()
    except av.InvalidDataError:
        return []  # The stream was joined between key frames, or lost a packet.
