"""Reads video files, upright and in their own time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, cast

import av
import cv2
import numpy as np

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.vision.frame import Frame, Image

MAX_FRAME_PIXELS = 8192 * 4352
MAX_STRETCH = 4

# Playlists are left out: they would have FFmpeg open other files and addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,h264,hevc"}


class NotAClipError(UserError):
    """The file is in none of the video formats."""


def read_clip(file: BinaryIO, progress: Progress = unwatched) -> Iterator[Frame]:
    return (Frame(picture(), time) for time, picture in timed_pictures(file, progress))


def timed_pictures(
    file: BinaryIO, progress: Progress = unwatched
) -> Iterator[tuple[float, Callable[[], Image]]]:
    """Seconds from the start, and how to get the picture, for readers that will use only some."""
    try:
        container = av.open(file, "r", container_options=_CONTAINERS)
    except (av.FFmpegError, OSError, ValueError):
        raise NotAClipError("not an MP4, MOV, MKV, WebM or AVI clip, or one that was cut short") from None
    with container:
        stream = video_of(container)
        interval = 1 / float(stream.guessed_rate or 25)
        expected = stream.frames or round((container.duration or 0) / av.time_base / interval)
        start = None
        try:
            for number, picture in enumerate(container.decode(stream)):
                time = number * interval if picture.pts is None else picture.time
                start = time if start is None else start
                yield time - start, partial(upright, picture, pixel_aspect(stream))
                progress(number + 1, max(expected, number + 1))
        except av.FFmpegError as error:
            raise UserError(f"the clip is damaged ({error.strerror})") from None


def video_of(container: av.container.InputContainer) -> av.VideoStream:
    """The first video stream, set to refuse sizes that would exhaust memory."""
    if not container.streams.video:
        raise UserError("there is no video in it")
    stream = container.streams.video[0]
    if stream.codec_context is None:
        raise UserError("the video is in a coding that cannot be decoded")
    if stream.codec_context.width * stream.codec_context.height > MAX_FRAME_PIXELS:
        raise UserError("the video is larger than 8K")
    stream.codec_context.options["max_pixels"] = str(MAX_FRAME_PIXELS)
    stream.codec_context.thread_count = 1  # More would hold frames back, and each door has a thread already.
    return stream


def pixel_aspect(stream: av.VideoStream) -> float:
    """A pixel's width over its height, as the video declares it."""
    return float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)


def upright(picture: av.VideoFrame, pixel_aspect: float) -> Image:
    """With square pixels. Phones store video as the sensor saw it, with a note of how they were held."""
    image = cast(Image, picture.to_ndarray(format="bgr24", threads=1))
    return reshaped(image, pixel_aspect * picture.width / picture.height, round(picture.rotation / 90))


def reshaped(image: Image, aspect: float | None, quarter_turns: int) -> Image:
    """Stretched until its width over its height is ``aspect``, and then turned anticlockwise."""
    height, width = image.shape[:2]
    stretch = aspect * height / width if aspect else 1
    size = round(width * max(1, stretch)), round(height / min(1, stretch))
    is_credible = 1 / MAX_STRETCH <= stretch <= MAX_STRETCH and size[0] * size[1] <= MAX_FRAME_PIXELS
    if abs(stretch - 1) > 0.01 and is_credible:
        image = cast(Image, cv2.resize(image, size))
    if turns := quarter_turns % 4:
        code = (cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)[turns - 1]
        image = cast(Image, cv2.rotate(image, code))
    return np.ascontiguousarray(image)
