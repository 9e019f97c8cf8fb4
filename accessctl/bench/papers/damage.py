"""The ways in which experiments spoil a probe."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from accessctl.bench.papers.database import list_files, read_picture
from accessctl.errors import UserError
from accessctl.recognition.contract import Faces
from accessctl.recognition.features.pixels import resize
from accessctl.vision.frame import Image

_BABOON = re.compile(r"(baboon|mandrill?|4\.2\.03)\.(png|jpe?g|tiff?|bmp|pgm|ppm|gif)", re.IGNORECASE)


@dataclass(frozen=True)
class Block:
    """A square picture over this percentage of the area, placed uniformly."""

    percent: int

    def apply(self, faces: Faces, occluder: Image, random: np.random.Generator) -> Faces:
        _, height, width = faces.shape
        side = min(round(math.sqrt(self.percent / 100 * height * width)), height, width)
        patch = resize(occluder[None], (side, side))[0].round()
        hidden = faces.copy()
        for face in hidden:
            top, left = random.integers(height - side + 1), random.integers(width - side + 1)
            face[top : top + side, left : left + side] = patch
        return hidden


@dataclass(frozen=True)
class Noise:
    """This percentage of the pixels replaced by uniform grey values."""

    percent: int

    def apply(self, faces: Faces, occluder: Image, random: np.random.Generator) -> Faces:
        corrupt = faces.copy()
        for face in corrupt:
            chosen = random.permutation(face.size)[: round(self.percent / 100 * face.size)]
            face.flat[chosen] = random.integers(256, size=len(chosen))
        return corrupt


def find_baboon(folder: Path) -> Path | None:
    """The papers' occluder: anywhere below a folder of data, or in one of the two folders above it."""
    above = [path for parent in folder.resolve().parents[:2] for path in sorted(parent.glob("*"))]
    return next((path for path in [*list_files(folder), *above] if _BABOON.fullmatch(path.name)), None)


def read_occluder(path: Path) -> Image:
    try:
        return np.asarray(cv2.cvtColor(read_picture(path), cv2.COLOR_BGR2GRAY), np.uint8)
    except UserError as error:
        raise UserError(f"Cannot use {path} as the occluder: {error}.") from None


def stand_in_occluder(side: int = 256) -> Image:
    """A texture with the 1/f spectrum of natural pictures, for those who have no baboon."""
    frequencies = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side)))
    spectrum = np.fft.fft2(np.random.default_rng(0).standard_normal((side, side)))
    texture = np.fft.ifft2(spectrum / np.maximum(frequencies, 1 / side)).real
    return np.clip(128 + 45 * (texture - texture.mean()) / texture.std(), 0, 255).astype(np.uint8)
