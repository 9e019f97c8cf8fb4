"""Chooses the thresholds of texture and stripes, on photos of people who are in none of the reported clips.

Run it as: python -m tests.vision.calibrate DATA, where DATA holds the research data's faces and models.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Frame
from accessctl.vision.liveness.moire import highest_peaks, highest_standing
from accessctl.vision.liveness.texture import TextureNetworks
from accessctl.vision.quality import find_flaw
from tests.vision.attacks import compressed

BARE_FACES = ("georgia_tech/enroll", "georgia_tech/probe", "mfr2/enroll")
ASKED_TO_BLINK, REFUSED = 0.05, 0.01
"""The shares of live photos that may score below CLEAR, and below DOUBTFUL."""
ATTACK_MARGIN = 1.0
"""How far below every live photo an attack begins."""
STRIPE_FACTORS = (1.25, 1.25, 1.5)
"""How many times above every live photo each limit of a band lies. The last one raises an alarm."""
EVERY_FEW = 5
"""One photo in so many is searched for stripes again after a camera's codec has been at it."""


def streamed(face, quality):
    height, width = (side // 2 * 2 for side in face.image.shape[:2])
    (frame,) = compressed([Frame(face.image[:height, :width].copy(), 0)], 15, quality)
    return replace(face, image=frame.image)


def measure(data):
    """Each photo's person, texture score and highest peaks: in each band, and of standing stripes."""
    networks = TextureNetworks.load(data / "models")
    paths = sorted(path for name in BARE_FACES for path in (data / "faces/door" / name).rglob("*.*g"))
    for number, path in enumerate(paths):
        face = max(find_faces(cv2.imread(str(path))), key=lambda face: face.size, default=None)
        if face and not find_flaw(face):
            copies = [face] if number % EVERY_FEW else [face, streamed(face, 23 + 7 * (number % 2))]
            peaks, standing = (
                np.max([*map(highest_peaks, copies)], axis=0),
                max(map(highest_standing, copies)),
            )
            yield path.parent.name, networks.score(face), peaks, standing


def choose(data):
    """Each person weighs the same, however many photos they have."""
    people, scores, peaks, standing = zip(*measure(data), strict=True)
    photos_of, order = Counter(people), np.argsort(scores)
    shares = np.cumsum([1 / photos_of[people[at]] for at in order]) / len(photos_of)
    clear, doubtful = (scores[order[np.searchsorted(shares, share)]] for share in (ASKED_TO_BLINK, REFUSED))
    return {
        "people": len(photos_of),
        "photos": len(people),
        "CLEAR": round(clear, 1),
        "DOUBTFUL": round(doubtful, 1),
        "ATTACK": round(min(scores) - ATTACK_MARGIN, 1),
        "BANDS": (np.max(peaks, axis=0) * STRIPE_FACTORS).round(1).tolist(),
        "MIN_STANDING": round(max(standing) * STRIPE_FACTORS[0], 1),
    }


if __name__ == "__main__":
    print(choose(Path(sys.argv[1])))
