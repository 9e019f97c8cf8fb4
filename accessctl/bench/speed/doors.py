"""The running service: an empty scene, busy doors, a change of model, and a long life."""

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
from accessctl.bench.speed.figures import Figure, on_cores, process_status, spread
from accessctl.bench.speed.workbench import FRAME_RATE, SLOW_CAMERA, Workbench, fitted, rate_of
from accessctl.errors import UserError
from accessctl.hardware.camera import Camera
from accessctl.hardware.video import VideoSource, video_source
from accessctl.published import SFACE
from accessctl.recognition.model import built_in_model
from accessctl.service.lookout import FRESH_SECONDS
from accessctl.service.service import Service
from accessctl.site import portraits
from accessctl.site.enrollment import enrollment
from accessctl.site.enrollment.samples import Examined, sample_of
from accessctl.site.models import networks
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import erasure, people, rules
from accessctl.site.site import Site
from accessctl.store import faces
from accessctl.store.events import Event, Kind
from accessctl.vision.frame import Frame, Image

_WATCHED_SECONDS = 20
_WARM_UP_SECONDS = 5
_BUSY_DOORS = 8
_IN_TIME = 0.5
_FRAMES_A_VISIT, _EMPTY_FRAMES = 45, 55


def empty_scene(bench: Workbench) -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    room = cv2.resize(rng.integers(40, 200, (12, 16, 3), np.uint8), (640, 480), interpolation=cv2.INTER_CUBIC)
    noise = [rng.integers(0, 6, room.shape, np.uint8) for _ in range(7)]
    seconds = bench.scaled(_WATCHED_SECONDS)
    clip = bench.film(
        f"empty-{seconds}",
        (room + noise[n % 7] for n in range((seconds + 2 * _WARM_UP_SECONDS) * FRAME_RATE)),
    )
    camera = Camera(video_source(str(clip), (640, 480), bench.folder))
    camera.start()
    decoding = _share_of_a_core(seconds, wait=partial(_take_frames, camera))
    camera.stop()
    with bench.site(bench.usual_people, f"doors.front.camera = '{clip}'") as site, Service(site):
        running = _share_of_a_core(seconds)
    yield Figure("Empty 640x480 scene", "decoding", "% of a core", decoding)
    yield Figure("Empty 640x480 scene", "the service, beyond that", "% of a core", running - decoding)


def busy_doors(bench: Workbench) -> Iterator[Figure]:
    """All doors are shown the same clip, so their visitors arrive at the same moments."""
    seconds = bench.scaled(_WATCHED_SECONDS)
    clip = busy_clip(bench, seconds + 2 * _WARM_UP_SECONDS, 1280, 720)
    config = "".join(f"doors.door{number}.camera = '{clip}'\n" for number in range(_BUSY_DOORS))
    with (
        bench.site(bench.usual_people, config) as site,
        members(bench, site),
        on_cores(2),
        Service(site) as service,
    ):
        for door in service.doors:
            rules.share_rules(site, COMMAND_LINE, door, True)
        time.sleep(_WARM_UP_SECONDS)
        watch = _DoorWatch(service)
        load = _share_of_a_core(seconds, warm_up=False)
        work = f"{_BUSY_DOORS} busy 720p doors at {FRAME_RATE} frames a second, two cores"
        yield from [*watch.figures(work), Figure(work, "load, with decoding", "% of a core", load)]


def change_of_model(bench: Workbench) -> Iterator[Figure]:
    """From the embedded model to SFace, at a busy door.

    Making every template would take minutes of the same work, so most are left from an earlier time.
    """
    clip = busy_clip(bench, bench.scaled(_WATCHED_SECONDS) + 2 * _WARM_UP_SECONDS, 1280, 720)
    config = f"doors.front.camera = '{clip}'"
    with bench.site(bench.many_people, config) as site, members(bench, site):
        (site.network_folder / SFACE.file).unlink()
        bench.crowd.fill(site, bench.many_people)
        _forget_sface_templates(site, bench.usual_people)
        with on_cores(2), Service(site) as service:
            time.sleep(_WARM_UP_SECONDS)
            watch, longest = _DoorWatch(service), 0.0
            networks.fetch(site, bench.networks)
            while not service.gallery.edition.model.embedding:
                time.sleep(0.02)
                view = service.door("front").lookout.view
                longest = max(longest, time.monotonic() - view.frame.time if view else FRESH_SECONDS)
            work = (
                f"A change of model among {bench.many_people:,} people, {bench.usual_people} of them remade"
            )
            yield from [
                Figure(work, "took", "s", watch.seconds),
                *watch.figures(work),
                Figure(work, "the latest judged frame, at its oldest", "ms", 1000 * longest),
            ]


class _DoorWatch:
    """Counts what the doors do from now on."""

    def __init__(self, service: Service) -> None:
        self._start = time.monotonic()
        self._frames_before = {door.lookout: door.lookout.frames for door in service.doors.values()}
        self._events: list[Event] = []
        service.listeners.append(self._events.append)
        for lookout in self._frames_before:
            lookout.decision_delays.clear()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    def figures(self, work: str) -> Iterator[Figure]:
        fewest = min(lookout.frames - before for lookout, before in self._frames_before.items())
        yield Figure(work, "the slowest door", "frames/s", fewest / self.seconds)
        visits = [event for event in self._events if event.kind is Kind.VISIT]
        yield Figure(work, "let in", "visits", sum(event.allowed for event in visits), samples=len(visits))
        if delays := [delay for lookout in self._frames_before for delay in lookout.decision_delays.copy()]:
            yield spread(work, "from the deciding frame to the log", delays)
            in_time = 100 * float(np.mean(np.less(delays, _IN_TIME)))
            yield Figure(work, f"decisions within {_IN_TIME} s", "%", in_time, samples=len(delays))


def _forget_sface_templates(site: Site, count: int) -> None:
    embedded = built_in_model().template_version
    with site.db.write() as connection:
        person_ids = [person_id for _, person_id in faces.changes_after(connection, 0)[:count]]
        face_ids = [face_id for _, face_id, _ in faces.templates_of(connection, person_ids, embedded)]
        faces.delete_other_templates(connection, face_ids, embedded)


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
        with members(bench, site):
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
    """Somebody new every second and a half. A slow camera's clips would be far too jerky at this rate."""

    def images() -> Iterator[Image]:
        clips = [clip for _, clip in bench.visits(_FRAMES_A_VISIT) if rate_of(clip) >= SLOW_CAMERA]
        if not clips:
            raise UserError(f"A busy door needs clips of at least {SLOW_CAMERA} frames a second.")
        for frame in itertools.islice(itertools.cycle(itertools.chain(*clips)), seconds * FRAME_RATE):
            yield fitted(frame.image, width, height)

    return bench.film(f"busy-{height}-{seconds}", images())


@contextmanager
def members(bench: Workbench, site: Site) -> Iterator[None]:
    """Enroll the people in the clips for a while, as refused strangers would slow the door down."""
    gallery, names = LiveGallery(site), []
    for number, (shown, _) in enumerate(bench.visits(_FRAMES_A_VISIT)):
        samples = [sample_of(gallery, portraits.pack(face)) for face in shown]
        (receipt,) = enrollment.enroll_new(
            gallery, COMMAND_LINE, f"Visitor {number}", [Examined("", samples)]
        )
        names += [receipt.name] if receipt.accepted else []
    del gallery
    try:
        yield
    finally:
        erasure.erase(site, COMMAND_LINE, *(people.named(site, name).id for name in names))


class _TirelessCamera(Camera):
    """Its clock runs ahead of the real one, so its frames are never stale."""

    def __init__(self, images: Sequence[Image]) -> None:
        super().__init__(VideoSource("tireless", lambda: iter(())))
        self._images = itertools.cycle(images)
        self._time = 0.0

    @property
    def fault(self) -> None:
        return None

    def await_frame(self, timeout: float) -> None:
        pass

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
