"""The stored form of a face: its landmarks as little-endian floats, then its colour crop as a JPEG."""

import io

import numpy as np
from PIL import Image

from accessctl.vision.face import PORTRAIT_SIDE, Face
from accessctl.vision.photos import decode_jpeg, encode_jpeg

_LANDMARK_BYTES = 468 * 3 * 4


def pack(face: Face) -> bytes:
    portrait = face.portrait()
    return portrait.landmarks.astype("<f4").tobytes() + encode_jpeg(portrait.image)


def unpack(portrait: bytes) -> Face:
    landmarks = np.frombuffer(portrait[:_LANDMARK_BYTES], "<f4").reshape(-1, 3).astype(np.float32)
    return Face(decode_jpeg(jpeg_of(portrait)), landmarks)


def is_sound(portrait: bytes) -> bool:
    """For one that another machine made, before it is unpacked."""
    try:
        with Image.open(io.BytesIO(jpeg_of(portrait)), formats=["JPEG"]) as crop:
            if max(crop.size) > PORTRAIT_SIDE:
                return False
            crop.load()
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    face = unpack(portrait)
    return bool((np.abs(face.landmarks) < 4 * PORTRAIT_SIDE).all()) and face.size > 1


def jpeg_of(portrait: bytes) -> bytes:
    return portrait[_LANDMARK_BYTES:]
