"""The running service: an empty scene, four busy doors, and a long life."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from accessctl.actor import COMMAND_LINE
from accessctl.bench.speed.figures import Figure, on_cores, process_status
from accessctl.bench.speed.workbench import FRAME_RATE, Workbench, fitted
from accessctl.hardware.camera import Camera
from accessctl.hardware.video import VideoSource, video_source
from accessctl.service.service import Service
from accessctl.site import portraits
from accessctl.site.enrollment import enrollment
from accessctl.site.enrollment.samples import Examined, sample_of
from accessctl.site.people import erasure, people
from accessctl.store.events import Kind
from accessctl.vision.frame import Frame, Image

_WATCHED_SECONDS = 20
_WARM_UP_SECONDS = 5
_FRAMES_A_VISIT, _EMPTY_FRAMES = 45, 55


def empty_scene(bench: Workbench) -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    room = cv2.resize(rng.integers(40, 200, (12, 16, 3), np.uint8), (640, 480), interpolation=cv2.INTER_CUBIC)
    noise = [rng.integers(0, 6, room.shape, np.uint8) for _ in range(7)]
    seconds = bench.scaled(_WATCHED_SECONDS)
    clip = bench.film(
        "empty", (room + noise[n % 7] for n in range((seconds + 2 * _WARM_UP_SECONDS) * FRAME_RATE))
    )
    camera = Camera(video_source(str(clip), (640, 480), bench.folder))
    camera.start()
    decoding = _share_of_a_core(seconds, wait=partial(_take_frames, camera))
    camera.stop()
    with bench.site(bench.usual_people, f"doors.front.camera = '{clip}'") as site, Service(site):
        running = _share_of_a_core(seconds)
    yield Figure("Empty 640x480 scene", "decoding", "% of a core", decoding)
    yield Figure("Empty 640x480 scene", "the service, beyond that", "% of a core", running - decoding)


def four_doors(bench: Workbench) -> Iterator[Figure]:
    seconds = bench.scaled(_WATCHED_SECONDS)
    clip = busy_clip(bench, seconds + 2 * _WARM_UP_SECONDS, 1280, 720)
    config = "".join(f"doors.door{number}.camera = '{clip}'\n" for number in range(4))
    with (
        bench.site(bench.usual_people, config) as site,
        on_cores(2),
        Service(site) as service,
        members(bench, service),
    ):
        time.sleep(_WARM_UP_SECONDS)
        before = [door.lookout.frames for door in service.doors.values()]
        load = _share_of_a_core(seconds, warm_up=False)
        slowest = min(
            door.lookout.frames - start for door, start in zip(service.doors.values(), before, strict=True)
        )
    work = f"Four busy 720p doors at {FRAME_RATE} frames a second, two cores"
    yield Figure(work, "the slowest door", "frames/s", slowest / seconds)
    yield Figure(work, "load, with decoding", "% of a core", load)


def long_life(bench: Workbench) -> Iterator[Figure]:
    """The whole service, with frames as fast as it takes them. Liveness is off, so that every visit ends."""
    visits = [
        [frame.image for frame in clip] for _, clip in itertools.islice(bench.visits(_FRAMES_A_VISIT), 4)
    ]
    empty = [np.full_like(visits[0][0], 90)] * _EMPTY_FRAMES
    camera = _TirelessCamera([image for visit in visits for image in visit + empty])
    frames, decided = bench.scaled(500_000), itertools.count()
    config = 'doors.front = { visit.liveness = "off", unlock_seconds = 0.1 }'
    with bench.site(bench.usual_people, config) as site, Service(site, cameras={"front": camera}) as service:
        service.listeners.append(lambda event: event.kind is Kind.VISIT and next(decided))
        with members(bench, service):
            for goal in (frames // 10, frames):
                while service.door("front").lookout.frames < goal:
                    time.sleep(0.1)
                work = f"The service after {goal:,} frames"
                yield Figure(
                    work, "memory, with the clips that it is shown", "MB", process_status("VmRSS") / 1000
                )
                yield Figure(work, "threads", "", threading.active_count())
                yield Figure(work, "file handles", "", len(list(Path("/proc/self/fd").iterdir())))
    yield Figure(work, "visits decided", "", next(decided))


def busy_clip(bench: Workbench, seconds: int, width: int, height: int) -> Path:
    """Somebody new every second and a half."""
    images = [frame.image for _, clip in bench.visits(_FRAMES_A_VISIT) for frame in clip]
    looped = itertools.islice(itertools.cycle(images), seconds * FRAME_RATE)
    return bench.film(f"busy-{height}", (fitted(image, width, height) for image in looped))


@contextmanager
def members(bench: Workbench, service: Service) -> Iterator[None]:
    """Enroll the people in the clips for a while, as refused strangers would slow the door down."""
    names = []
    for number, (faces, _) in enumerate(bench.visits(_FRAMES_A_VISIT)):
        samples = [sample_of(service.gallery, portraits.pack(face)) for face in faces]
        (receipt,) = enrollment.enroll_new(
            service.gallery, COMMAND_LINE, f"Visitor {number}", [Examined("", samples)]
        )
        names += [receipt.name] if receipt.accepted else []
    try:
        yield
    finally:
        erasure.erase(service.site, COMMAND_LINE, *(people.named(service.site, name).id for name in names))


class _TirelessCamera(Camera):
    """Its clock runs ahead of the real one, so its frames are never stale."""

    def __init__(self, images: Sequence[Image]) -> None:
        super().__init__(VideoSource("tireless", lambda: iter(())))
        self._images = itertools.cycle(images)
        self._time = 0.0

    @property
    def fault(self) -> None:
        return None

    def next_frame(self, timeout: float) -> Frame:
        self._time = max(self._time + 1 / FRAME_RATE, time.monotonic())
        return Frame(next(self._images), self._time)


def _take_frames(camera: Camera, seconds: float) -> None:
    """Decoding ends with colour pixels, which are made only for a frame that is taken."""
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        camera.next_frame(1)


def _share_of_a_core(
    seconds: float, warm_up: bool = True, wait: Callable[[float], None] = time.sleep
) -> float:
    wait(_WARM_UP_SECONDS * warm_up)
    start = time.process_time()
    wait(seconds)
    return 100 * (time.process_time() - start) / seconds
