"""Reads video files, upright and in their own time."""

from collections.abc import Iterator
from typing import BinaryIO, cast

import av
import numpy as np

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.vision.frame import Frame, Image

MAX_FRAME_PIXELS = 8192 * 4352

# Playlists are left out: they would have FFmpeg open other files and addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,h264,hevc"}


class NotAClipError(UserError):
    """The file is in none of the video formats."""


def read_clip(file: BinaryIO, progress: Progress = unwatched) -> Iterator[Frame]:
    return (Frame(upright(picture), time) for time, picture in timed_pictures(file, progress))


def timed_pictures(file: BinaryIO, progress: Progress = unwatched) -> Iterator[tuple[float, av.VideoFrame]]:
    """Seconds from the start, and the picture as decoded, for readers that will use only some."""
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
                yield time - start, picture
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
    if stream.width * stream.height > MAX_FRAME_PIXELS:
        raise UserError("the video is larger than 8K")
    stream.codec_context.options["max_pixels"] = str(MAX_FRAME_PIXELS)
    return stream


def upright(picture: av.VideoFrame) -> Image:
    """Phones store video as the sensor saw it, with a note of how they were held."""
    image = picture.to_ndarray(format="bgr24")
    return cast(Image, np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90))))
