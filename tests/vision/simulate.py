"""Writes the simulated clips of docs/benchmarks/liveness.md, in folders that ``bench liveness`` reads.

Run it as: python -m tests.vision.simulate FACES OUT, where FACES is the research data's ``faces`` folder.
"""

import itertools
import sys
from pathlib import Path

import cv2
import numpy as np

from accessctl.vision.clips import read_clip
from accessctl.vision.disguises import draw_mask, draw_sunglasses
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Frame
from accessctl.vision.tracker import Tracker
from tests.vision.attacks import ATTACKS, attack_clip, blinking, encode, film, speaking, staged, two_photos
from tests.vision.held_photos import HELD, held_clip
from tests.vision.screens import Screen, shown_on

FPS, QUALITY = 15, 23
SCREENS = {
    "bordered-in-hand": Screen(border=True, in_hand=True),
    "bordered-on-a-stand": Screen(border=True, in_hand=False),
    "borderless-in-hand": Screen(border=False, in_hand=True),
    "borderless-on-a-stand": Screen(border=False, in_hand=False),
    "borderless-grey": Screen(border=False, in_hand=True, grey=True),
    "borderless-faint-on-a-stand": Screen(border=False, in_hand=False, flaws=0.5),
}


def frames_of(path, seconds=float("inf")):
    with path.open("rb") as file:
        return list(itertools.takewhile(lambda frame: frame.time <= seconds, read_clip(file)))


def rate_of(frames):
    return round((len(frames) - 1) / frames[-1].time)


def disguised(frames, draw, seed):
    """The same mask or glasses in every frame, drawn on the largest face."""
    tracker = Tracker()
    for frame in frames:
        if faces := tracker.update(frame):
            face = max(faces.values(), key=lambda face: face.size)
            yield Frame(draw(face, np.random.default_rng(seed)), frame.time)


def photo_clips(photos):
    for seed, name in enumerate(ATTACKS, 3):
        for turn, (size, shake) in enumerate([(130, 1), (90, 0)]):
            person, photo = photos[(seed + 7 * turn) % len(photos)]
            clip = attack_clip(name, staged(find_faces(photo)[0], size), FPS, 3, seed, shake=shake)
            yield "print-simulated", f"{person}_{name} {turn}", clip, FPS
    for seed, (name, turn) in enumerate(itertools.product(HELD, range(3))):
        person, photo = photos[seed % len(photos)]
        yield "print-moved", f"{person}_{name} {turn}", held_clip(name, photo, FPS, seed=seed), FPS
    for seed, (person, photo) in enumerate(photos[:12]):
        pictures = two_photos(staged(find_faces(photo)[0]), (blinking, speaking)[seed % 2], seed)
        yield "screen-two-photos", f"{person}_{seed}", film(pictures, FPS, seed, shake=seed // 2 % 2), FPS


def video_clips(paths):
    for seed, path in enumerate(paths):
        frames = frames_of(path)
        rate, first_seconds = rate_of(frames), [frame for frame in frames if frame.time < 4]
        yield "live-mask", path.stem, disguised(frames, draw_mask, seed), rate
        yield "live-sunglasses", path.stem, disguised(frames, draw_sunglasses, seed), rate
        for name, screen in SCREENS.items():
            yield f"screen-{name}", path.stem, shown_on(screen, first_seconds, 200 + seed), rate


def main(faces, out):
    people = sorted((faces / "door/georgia_tech/enroll").iterdir())
    photos = [(person.name, cv2.imread(str(min(person.iterdir())))) for person in people]
    videos = sorted((faces / "clips/live").glob("*.mp4"))
    for kind, name, frames, rate in itertools.chain(video_clips(videos), photo_clips(photos)):
        (out / kind).mkdir(parents=True, exist_ok=True)
        with (out / kind / f"{name}.mp4").open("wb") as file:
            encode(frames, rate, file, QUALITY)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
