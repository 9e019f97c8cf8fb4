"""Writes the simulated clips of docs/benchmarks/liveness.md, in folders that ``bench liveness`` reads.

Run it as: python -m tests.vision.simulate FACES OUT [SEED], where FACES is the research data's ``faces``
folder. Another seed gives other screens, movements and pairings of people with attacks.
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
from tests.vision.animated_photos import ANIMATED, animated_clip
from tests.vision.attacks import ATTACKS, attack_clip, blinking, encode, film, speaking, staged, two_photos
from tests.vision.held_photos import HELD, held_clip, waved_card
from tests.vision.screens import Screen, shown_on

FPS, QUALITY = 15, 23
SCREENS = {
    "bordered-in-hand": Screen(border=True, in_hand=True),
    "bordered-on-a-stand": Screen(border=True, in_hand=False),
    "borderless-in-hand": Screen(border=False, in_hand=True),
    "borderless-on-a-stand": Screen(border=False, in_hand=False),
    "borderless-grey": Screen(border=False, in_hand=True, grey=True),
    "borderless-faint-on-a-stand": Screen(border=False, in_hand=False, flaws=0.5),
    "borderless-square-on-a-stand": Screen(border=False, in_hand=False, is_square=True),
    "borderless-wide-stripes-on-a-stand": Screen(border=False, in_hand=False, periods=(10, 40)),
    "borderless-pixel-grid-on-a-stand": Screen(border=False, in_hand=False, periods=None),
    "phone-in-hand": Screen(border=True, in_hand=True, flaws=0.5, is_phone=True),
    "phone-on-a-stand": Screen(border=True, in_hand=False, flaws=0.2, is_phone=True),
}
SIGNERS = ("help", "milk", "school", "sister", "want")
"""One clip of each person."""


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


def photo_clips(photos, seeds):
    def trials(kinds, turns):
        for kind, turn in itertools.product(kinds, range(turns)):
            seed = next(seeds)
            person, photo = photos[seed % len(photos)]
            yield kind, turn, f"{person}_{kind} {turn}", photo, seed

    for kind, turn, name, photo, seed in trials(ATTACKS, 2):
        face = staged(find_faces(photo)[0], (130, 90)[turn])
        yield "print-simulated", name, attack_clip(kind, face, FPS, 3, seed, shake=1 - turn), FPS
    for kind, _, name, photo, seed in trials(HELD, 3):
        yield "print-moved", name, held_clip(kind, photo, FPS, seed=seed), FPS
    for _, _, name, photo, seed in trials(["card"], 50):
        yield "print-card", name, waved_card(photo, FPS, seed=seed), FPS
    for kind, turn, name, photo, seed in trials(["eyes", "mouth"], 6):
        pictures = two_photos(staged(find_faces(photo)[0]), blinking if kind == "eyes" else speaking, seed)
        yield "screen-two-photos", name, film(pictures, FPS, seed, shake=turn % 2), FPS


def animated_clips(photos, background, seeds):
    for (kind, turn), seed in zip(itertools.product(ANIMATED, range(5)), seeds, strict=False):
        person, photo = photos[seed % len(photos)]
        name, frames = f"{person}_{kind} {turn}", list(animated_clip(kind, photo, FPS, seed=seed))
        yield f"screen-animated-flawless-{background}", name, frames, FPS
        yield "screen-animated", name, shown_on(SCREENS["borderless-on-a-stand"], frames, seed), FPS


def disguised_clips(paths, seeds):
    for path in paths:
        frames = frames_of(path)
        yield "live-mask", path.stem, disguised(frames, draw_mask, next(seeds)), rate_of(frames)
        yield "live-sunglasses", path.stem, disguised(frames, draw_sunglasses, next(seeds)), rate_of(frames)


def screen_clips(paths, seeds):
    for path in paths:
        frames = frames_of(path, 4)
        frames = frames[:: max(1, rate_of(frames) // FPS)]
        for name, screen in SCREENS.items():
            yield f"screen-{name}", path.stem, shown_on(screen, frames, next(seeds)), rate_of(frames)


def main(faces, out, seed=0):
    people = sorted((faces / "door/georgia_tech/enroll").iterdir())
    photos = [(person.name, cv2.imread(str(min(person.iterdir())))) for person in people]
    sitters = sorted((faces / "clips/live").glob("*.mp4"))
    signers = [faces / f"clips/intel/sign-{word}.mkv" for word in SIGNERS]
    stills = [(path.stem, frames_of(path, 0)[0].image) for path in sitters + signers]
    seeds = itertools.count(10_007 * seed)
    clips = (
        screen_clips(sitters + signers, seeds),
        photo_clips(photos, seeds),
        animated_clips(photos, "bookcase", seeds),
        disguised_clips(sitters, seeds),
        animated_clips(stills, "room", seeds),
    )
    for kind, name, frames, rate in itertools.chain(*clips):
        (out / kind).mkdir(parents=True, exist_ok=True)
        with (out / kind / f"{name}.mp4").open("wb") as file:
            encode(frames, rate, file, QUALITY)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
