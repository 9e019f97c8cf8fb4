"""What the measurements share: networks, clips, generated sites, and how large to make things."""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import cv2

from accessctl.bench.speed.crowd import Crowd
from accessctl.config.recognition import RecognitionSettings
from accessctl.errors import UserError
from accessctl.published import SFACE
from accessctl.recognition.model import Model, with_sface
from accessctl.recognition.recognizer import Recognizer
from accessctl.site.models import networks
from accessctl.site.site import Site, written_whole
from accessctl.site.sources import sources_in
from accessctl.vision.clips import read_clip
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame, Image
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.vision.selection import best_of_clip

FRAME_RATE = 30
USUAL_PEOPLE = 100
SLOW_CAMERA = 10
"""Frames a second."""


@dataclass(frozen=True)
class Workbench:
    photos: Path
    """One subfolder a person."""
    clips: Sequence[Path]
    """Of people facing a camera."""
    networks: Path
    """Holds the published networks, and the peer's detector."""
    folder: Path
    """Where generated sites and files go."""
    many_people: int = 10_000
    share: float = 1.0
    """Scales every count and duration, the usual gallery's size included."""

    def scaled(self, count: int) -> int:
        return max(2, round(count * self.share))

    @property
    def usual_people(self) -> int:
        return self.scaled(USUAL_PEOPLE)

    @cached_property
    def crowd(self) -> Crowd:
        return Crowd(self.photos)

    @cached_property
    def usual_faces(self) -> list[list[Face]]:
        return [self.crowd.faces(person) for person in range(self.usual_people)]

    @cached_property
    def model(self) -> Model:
        return with_sface((self.networks / SFACE.file).read_bytes())

    @cached_property
    def texture_networks(self) -> TextureNetworks | None:
        return TextureNetworks.load(self.networks)

    @contextmanager
    def site(self, people: int, config: str = "") -> Iterator[Site]:
        with closing(Site(self.folder / f"{people}-people")) as site:
            site.config_file.write_text(f"panel.port = 0\nnetworks.download = 'never'\n{config}")
            networks.fetch(site, self.networks)
            if people:
                self.crowd.fill(site, people)
            yield site

    def recognizer(self, model: Model) -> Recognizer:
        recognizer = Recognizer(model, RecognitionSettings())
        recognizer.put_many(
            {str(n): list(map(model.template, faces)) for n, faces in enumerate(self.usual_faces)}
        )
        return recognizer

    def visits(self, frames: int) -> Iterator[tuple[list[Face], list[Frame]]]:
        """For each clip, faces to enroll from its second half, and its first frames at 640x480."""
        sources = sources_in(self.clips)
        if not sources:
            raise UserError("There are no clips in that folder.")
        for source in sources[: self.scaled(len(sources))]:
            with source.open() as file:
                clip = list(itertools.islice(read_clip(file), 2 * frames))
            clip = [Frame(fitted(frame.image, 640, 480), frame.time) for frame in clip]
            yield best_of_clip(clip[len(clip) // 2 :]), clip[: len(clip) // 2]

    def film(self, name: str, images: Sequence[Image] | Iterator[Image]) -> Path:
        """As a network camera would code it. One that an earlier run made of the same clips is used again."""
        path = self.folder / f"{name}-{zlib.crc32(repr(self.clips).encode()):x}.mp4"
        if path.exists():
            return path
        with written_whole(path) as partial, av.open(str(partial), "w", format="mp4") as container:
            stream = container.add_stream(
                "libx264", FRAME_RATE, {"preset": "veryfast", "tune": "zerolatency"}
            )
            for number, image in enumerate(images):
                if number == 0:
                    stream.codec_context.height, stream.codec_context.width = image.shape[:2]
                container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
            container.mux(stream.encode())
        return path


def rate_of(clip: Sequence[Frame]) -> float:
    return (len(clip) - 1) / (clip[-1].time - clip[0].time)


def fitted(image: Image, width: int, height: int) -> Image:
    """Scaled to fit, with grey at the sides."""
    scale = min(width / image.shape[1], height / image.shape[0])
    inner = cv2.resize(image, None, fx=scale, fy=scale)[:height, :width]
    top, left = (height - inner.shape[0]) // 2, (width - inner.shape[1]) // 2
    rest = (top, height - top - inner.shape[0], left, width - left - inner.shape[1])
    return cv2.copyMakeBorder(inner, *rest, cv2.BORDER_CONSTANT, value=(90, 90, 90))  # type: ignore[return-value]
