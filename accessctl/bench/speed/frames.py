"""The cost of an embedding, a match and a visit, beside the peer's, on one core."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from accessctl.bench.speed import by_hand
from accessctl.bench.speed.figures import OURS, Figure, compared, on_cores, spread, timed
from accessctl.bench.speed.workbench import FRAME_RATE, SLOW_CAMERA, Workbench, rate_of
from accessctl.config.visit import VisitSettings
from accessctl.recognition.embedding import arcface_crop
from accessctl.recognition.match import Match
from accessctl.recognition.model import Model, built_in_model
from accessctl.recognition.recognizer import Recognizer
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame
from accessctl.visits.watcher import Watcher

FRAMES_A_CLIP = 150
VISITOR = "visitor"

_VISITS_A_CLIP = 3
_PEER_FRAMES_A_VISIT = 5
"""It keeps nothing between frames, so a sample of them costs what each would."""


@dataclass(frozen=True, slots=True)
class TimedVisit:
    frames: Sequence[Frame]
    seconds: list[float]
    """The processor time of each frame."""
    passed: bool


@dataclass
class _Camera:
    """What was measured on the clips of one range of frame rates."""

    rates: list[float] = field(default_factory=list)
    visits: list[TimedVisit] = field(default_factory=list)
    peer_seconds: list[float] = field(default_factory=list)


def visits_in(
    bench: Workbench, match: Callable[[Face], Match], clip: Sequence[Frame]
) -> Iterator[TimedVisit]:
    """With the default settings. A new visit starts as soon as one is decided, so no frame is idle."""
    while clip:
        watcher, seconds = Watcher(VisitSettings(), match, bench.texture_networks), []
        for frame in clip:
            start = time.process_time()
            concluded = watcher.process(frame).concluded
            seconds.append(time.process_time() - start)
            if concluded:
                break
        passed = any(visitor.verdict and visitor.verdict.passed for visitor in concluded)
        yield TimedVisit(clip[: len(seconds)], seconds, passed)
        clip = clip[len(seconds) :]


def welcome(recognizer: Recognizer, model: Model, faces: Sequence[Face]) -> None:
    recognizer.put(VISITOR, [model.template(face) for face in faces])


def one_face(bench: Workbench) -> Iterator[Figure]:
    """Ten faces at a time, each subject in turn, so that all meet the same state of the machine."""
    sface, embedding = by_hand.Recognizer(bench.networks).sface, bench.model.embedding
    assert embedding

    def by_opencv(face: Face) -> Any:
        return sface.feature(arcface_crop(face.image, face.landmarks)).ravel()

    def by_us(face: Face) -> Any:
        return embedding(face.image, face.landmarks)

    faces = [bench.crowd.probe(person) for person in range(bench.usual_people)]
    subjects = {
        "embedding": by_us,
        "OpenCV": by_opencv,
        "embedded model": bench.recognizer(built_in_model()).match,
        "default model": bench.recognizer(bench.model).match,
    }
    seconds = defaultdict[str, list[float]](list)
    with on_cores(1):
        for start in [*range(0, len(faces), 10)] * 2:
            for name, subject in subjects.items():
                seconds[name] += timed(subject, map(replace, faces[start : start + 10]))  # Nothing is cached.
    peer = {"FaceRecognizerSF": seconds["OpenCV"]}
    yield from compared("One SFace embedding", {OURS: seconds["embedding"]} | peer)
    real = bench.crowd.real_faces[: bench.scaled(200)]
    cosines = [by_us(face) @ (theirs := by_opencv(face)) / np.linalg.norm(theirs) for face in real]
    yield Figure(
        "One SFace embedding", "least cosine to OpenCV's", "%", 100 * float(min(cosines)), samples=len(real)
    )
    for model in ("embedded model", "default model"):
        work = f"Landmarks to scores, {model}, {bench.usual_people} people"
        yield from compared(work, {OURS: seconds[model]} | peer)


def visits(bench: Workbench) -> Iterator[Figure]:
    """The peer has no end to a visit, so it is given the frames that accessctl took to decide."""
    recognizer, peer = bench.recognizer(bench.model), by_hand.Recognizer(bench.networks)
    recognizer.train_fallback()
    peer.names = [member.id for member in recognizer.members for _ in member.records]
    peer.vectors = np.vstack([member.records["embedding"] for member in recognizer.members], dtype=np.float32)
    door, cameras = by_hand.Door(bench.networks, peer), defaultdict[bool, _Camera](_Camera)
    with on_cores(1):
        for enrolled, clip in bench.visits(FRAMES_A_CLIP):
            welcome(recognizer, bench.model, enrolled)
            camera = cameras[rate_of(clip) >= SLOW_CAMERA]
            camera.rates.append(rate_of(clip))
            door.process(clip[0].image)  # Its first frame of any size is slow.
            for visit in itertools.islice(visits_in(bench, recognizer.match, clip), _VISITS_A_CLIP):
                sample = visit.frames[:: math.ceil(len(visit.frames) / _PEER_FRAMES_A_VISIT)]
                a_frame = np.mean(timed(door.process, (frame.image for frame in sample)))
                camera.visits.append(visit)
                camera.peer_seconds.append(float(a_frame) * len(visit.frames))
    for _, camera in sorted(cameras.items()):
        work = f"A visit, {min(camera.rates):.0f}-{max(camera.rates):.0f} frames a second"
        ours, count = [sum(visit.seconds) for visit in camera.visits], len(camera.visits)
        yield from compared(work, {OURS: ours, by_hand.NAME: camera.peer_seconds})
        lengths = [len(visit.frames) for visit in camera.visits]
        yield Figure(
            work, "length", "frames", float(np.median(lengths)), float(np.mean(lengths)), samples=count
        )
        yield Figure(work, "let in", "visits", sum(visit.passed for visit in camera.visits), samples=count)


def time_to_identity(bench: Workbench) -> Iterator[Figure]:
    """A member appears in an empty scene. Frames come on time, and those that come during work are lost."""
    seconds, missed = [], 0
    with on_cores(1):
        recognizer = bench.recognizer(bench.model)
        for enrolled, clip in bench.visits(FRAMES_A_CLIP):
            welcome(recognizer, bench.model, enrolled)
            for start in range(0, len(clip) - 10, 5):
                waited = _wait_for_name(recognizer, clip[start : start + FRAME_RATE], lead=6 + start % 4)
                seconds += [] if waited is None else [waited]
                missed += waited is None
    work = f"Face in view to identity, {FRAME_RATE} frames a second"
    yield spread(work, OURS, seconds or [math.nan])
    yield Figure(work, "not named within a second", "arrivals", missed, samples=missed + len(seconds))


def _wait_for_name(recognizer: Recognizer, clip: Sequence[Frame], lead: int) -> float | None:
    watcher = Watcher(VisitSettings(liveness="off"), recognizer.match)
    images = [np.full_like(clip[0].image, clip[0].image.mean())] * lead + [frame.image for frame in clip]
    now, number = 0.0, 0
    while number < len(images):
        start = time.process_time()
        scene = watcher.process(Frame(images[number], number / FRAME_RATE))
        now = max(now, number / FRAME_RATE) + time.process_time() - start
        if any(visitor.verdict and visitor.verdict.passed for visitor in scene.concluded):
            return now - lead / FRAME_RATE
        number = max(number + 1, math.floor(now * FRAME_RATE))
    return None
