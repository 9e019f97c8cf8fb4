"""The kinds of camera: webcams, RTSP and MJPEG streams, and video files."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import cast
from urllib.parse import quote

import av
import cv2

from accessctl.errors import UserError
from accessctl.vision.clips import timed_pictures, upright, video_of
from accessctl.vision.frame import Image

STREAM_TIMEOUT = 5.0
MAX_LAG_SECONDS = 3.0

Capture = tuple[float, Callable[[], Image]]
"""When a picture was taken, on the monotonic clock, and how to get it. Most are dropped unconverted."""

_URL = re.compile(r"(?P<scheme>\w+)://(?:(?P<user>[^:/]+):(?P<password>.*)@)?(?P<host>[^/?#]*)(?P<rest>.*)")
_LOOKS_LIKE_A_PATH = re.compile(r"^\d+/|@[\w-]+[.:][\w.:-]+/")
_ALREADY_QUOTED = re.compile(r"([\w.~!$&'()*,;=-]|%[0-9a-fA-F]{2})*", re.ASCII)
_STREAM_FORMATS = {"rtsp": "rtsp", "rtsps": "rtsp", "http": "mpjpeg", "https": "mpjpeg"}
_STREAM_OPTIONS = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "probesize": "32",
    "fpsprobesize": "0",
}
_CLOCK_DRIFT = 1.02


class CameraError(UserError):
    """The message never holds a password or a stream's path, where some cameras want theirs."""


@dataclass(frozen=True)
class VideoSource:
    label: str
    """Safe to show and log."""
    captures: Callable[[], Iterator[Capture]] = field(repr=False)
    """Connects. Only a file ever ends without raising."""


def video_source(address: str, size: tuple[int, int], folder: Path) -> VideoSource:
    """``size`` is asked of a webcam, and ``folder`` is where a relative path starts."""
    address = address.strip()
    if address.isdecimal() or address.startswith("/dev/"):
        device = Path(f"/dev/video{int(address)}" if address.isdecimal() else address)
        return VideoSource(str(device), partial(_webcam, device, size))
    url = _URL.fullmatch(address)
    if url and (scheme := url["scheme"].lower()) in _STREAM_FORMATS:
        if _LOOKS_LIKE_A_PATH.search(url["password"] or ""):
            raise CameraError(
                "It is not clear which @ in the camera's address ends the login. "
                "Write any other @ as %40, and a / in the password as %2F."
            )
        login = f"{_quoted(url['user'])}:{_quoted(url['password'])}@" if url["user"] else ""
        whole = f"{scheme}://{login}{url['host']}{url['rest']}"
        label = f"{scheme}://{url['host'].rpartition('@')[2]}"
        return VideoSource(label, partial(_stream, whole, _STREAM_FORMATS[scheme]))
    path = folder / Path(address).expanduser()
    if re.search(r"://|[@?]", address) and not path.exists():
        raise CameraError("The camera's address must start with rtsp://, rtsps://, http:// or https://.")
    return VideoSource(str(path), partial(_file, path))


def source_or_fault(address: str, size: tuple[int, int], folder: Path) -> VideoSource:
    """Like ``video_source``, but a mistyped address gives a camera that fails, and stops nothing else."""
    try:
        return video_source(address, size, folder)
    except CameraError as error:
        return VideoSource("setting", partial(_mistyped, str(error)))


def _mistyped(message: str) -> Iterator[Capture]:
    raise CameraError(message)


def _quoted(text: str) -> str:
    return text if _ALREADY_QUOTED.fullmatch(text) else quote(text, safe="")


def _webcam(device: Path, size: tuple[int, int]) -> Iterator[Capture]:
    if not device.exists():
        raise CameraError("there is no such device; see what /dev/v4l/by-id/ lists")
    capture = cv2.VideoCapture(str(device), cv2.CAP_V4L2)
    try:
        if not capture.isOpened():
            raise CameraError("cannot be opened; is it in use, or is this user not in the video group?")
        # Uncompressed, USB 2 carries larger pictures at only a few frames a second.
        if size[0] * size[1] > 640 * 480:
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        while (read := capture.read())[0]:
            yield time.monotonic(), partial(cast, Image, read[1])
        raise CameraError("it stopped sending pictures")
    finally:
        capture.release()


def _stream(url: str, container_format: str) -> Iterator[Capture]:
    try:
        with av.open(url, "r", container_format, _STREAM_OPTIONS, timeout=STREAM_TIMEOUT) as container:
            # MJPEG has no time stamps; FFmpeg makes some up.
            yield from _timed(_pictures(container), stamped=container_format == "rtsp")
    except av.error.ExitError:
        raise CameraError(f"nothing came for {STREAM_TIMEOUT:g} seconds") from None
    except av.FFmpegError as error:
        raise CameraError(error.strerror) from None
    raise CameraError("the stream ended")


def _pictures(container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
    stream = video_of(container)
    stream.thread_count = 1  # More would hold frames back.
    for packet in container.demux(stream):
        # A stream that is joined between key frames starts with packets that make no picture.
        with suppress(av.InvalidDataError):
            yield from packet.decode()


def _timed(pictures: Iterator[av.VideoFrame], stamped: bool) -> Iterator[Capture]:
    """Pictures held up on the way arrive in a burst. Their stamps show how old they really are."""
    last: tuple[float, float] | None = None
    for picture in pictures:
        taken = arrived = time.monotonic()
        if stamped and picture.pts is not None:
            if last and picture.time > last[0]:
                taken = min(arrived, last[1] + (picture.time - last[0]) * _CLOCK_DRIFT)
            last = picture.time, taken
        if arrived - taken > MAX_LAG_SECONDS:
            raise CameraError("the stream fell behind; lower its size or frame rate")
        yield taken, partial(upright, picture)


def _file(path: Path) -> Iterator[Capture]:
    try:
        with path.open("rb") as file:
            start = time.monotonic()
            for seconds, picture in timed_pictures(file):
                time.sleep(max(0.0, start + seconds - time.monotonic()))
                yield start + seconds, partial(upright, picture)
    except OSError as error:
        raise CameraError(error.strerror) from None
