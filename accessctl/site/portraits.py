"""The stored form of a face: its landmarks as little-endian floats, then its colour crop as a JPEG."""

import numpy as np

from accessctl.vision.face import Face
from accessctl.vision.photos import decode_jpeg, encode_jpeg

_LANDMARK_BYTES = 468 * 3 * 4


def pack(face: Face) -> bytes:
    portrait = face.portrait()
    return portrait.landmarks.astype("<f4").tobytes() + encode_jpeg(portrait.image)


def unpack(portrait: bytes) -> Face:
    landmarks = np.frombuffer(portrait[:_LANDMARK_BYTES], "<f4").reshape(-1, 3).astype(np.float32)
    return Face(decode_jpeg(jpeg_of(portrait)), landmarks)


def jpeg_of(portrait: bytes) -> bytes:
    return portrait[_LANDMARK_BYTES:]
