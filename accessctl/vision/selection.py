"""Chooses the face of a photo, and a few good, varied faces of a clip, for enrollment."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from accessctl.errors import UserError
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame
from accessctl.vision.orientation import is_upside_down
from accessctl.vision.quality import find_flaw, sharpness
from accessctl.vision.tracker import Tracker

NO_FACE = "no face found"
TWO_FACES = "two faces of similar size: show one person only"
UPSIDE_DOWN = "the face is upside down"
FACES_A_CLIP = 5
CLIP_SECONDS = 60
"""What comes later in a clip is not looked at."""

_SIMILAR_SIZE = 0.7
_TRACKED_EVERY = 0.09
_KEPT_EVERY = 0.3


@dataclass(frozen=True)
class _Shot:
    portrait: Face
    time: float
    sharpness: float


def subject_of(faces: Sequence[Face]) -> Face:
    """The one face that the picture is of. A much smaller bystander does not count."""
    if not faces:
        raise UserError(NO_FACE)
    largest, *others = sorted(faces, key=lambda face: -face.size)
    if others and others[0].size >= _SIMILAR_SIZE * largest.size:
        raise UserError(TWO_FACES)
    if flaw := find_flaw(largest):
        raise UserError(flaw)
    if is_upside_down(largest):
        raise UserError(UPSIDE_DOWN)
    return largest


def best_of_clip(frames: Iterable[Frame]) -> list[Face]:
    """All from one unbroken track, the longest, so that all are of one person."""
    tracker = Tracker()
    tracks: defaultdict[int, list[_Shot]] = defaultdict(list)
    problems: Counter[str] = Counter()
    tracked_at = kept_at = -math.inf
    for frame in frames:
        if frame.time > CLIP_SECONDS:
            break
        if frame.time - tracked_at < _TRACKED_EVERY:
            continue
        faces, tracked_at = tracker.update(frame), frame.time
        if not faces or frame.time - kept_at < _KEPT_EVERY:
            continue
        kept_at = frame.time
        try:
            subject = subject_of(list(faces.values()))
        except UserError as problem:
            problems[str(problem)] += 1
        else:
            track = next(track for track, face in faces.items() if face is subject)
            tracks[track].append(_Shot(subject.portrait(), frame.time, sharpness(subject)))
    shots = max(tracks.values(), key=len, default=[])
    if problems[TWO_FACES] > len(shots):
        raise UserError(TWO_FACES)
    if not shots:
        raise UserError(problems.most_common(1)[0][0] if problems else NO_FACE)
    return [shot.portrait for shot in _varied(shots)]


def _varied(shots: list[_Shot]) -> list[_Shot]:
    """Of the sharper shots, the most frontal, and then each time the one least like those chosen."""
    shots = sorted(shots, key=lambda shot: -shot.sharpness)[: max(FACES_A_CLIP, 3 * len(shots) // 4)]
    # A degree of turn counts as much as a second between shots.
    places = np.array([(shot.portrait.yaw, shot.portrait.pitch, shot.time) for shot in shots])
    chosen = [int(np.abs(places[:, :2]).sum(axis=1).argmin())]
    while len(chosen) < min(FACES_A_CLIP, len(shots)):
        chosen.append(int(np.linalg.norm(places[:, None] - places[chosen], axis=2).min(axis=1).argmax()))
    return [shots[index] for index in chosen]
