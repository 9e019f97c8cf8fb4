"""Clips made from one still: all that can be done with a print in front of a camera, and to its stream."""

import io
import math

import av
import cv2
import numpy as np

from accessctl.vision.align import fit_similarity, move, warp
from accessctl.vision.clips import read_clip
from accessctl.vision.face import Face
from accessctl.vision.frame import Frame

WIDTH, HEIGHT = 320, 320
EYES, MOUTH = [33, 133, 362, 263], [61, 291, 13, 14]


def staged(face, size=130, shift=0):
    """The face upright in the middle of a frame, ``size`` pixels wide."""
    corners = np.float32([[-0.32 * size, 0], [0.32 * size, 0]]) + np.float32([WIDTH / 2 + shift, 135])
    transform = fit_similarity(face.landmarks[[33, 263], :2], corners)
    return Face(warp(face.image, transform, WIDTH, HEIGHT), move(face.landmarks, transform))


def film(pictures, fps, seed=0, noise=2.0, shake=1.0):
    """What a camera makes of pictures held in a hand."""
    random = np.random.default_rng(seed)
    phases = random.uniform(0, 6, 4)
    for number, picture in enumerate(pictures):
        time = number / fps
        x, y, angle, zoom = shake * np.sin(phases + time * np.array([2.1, 2.9, 1.7, 1.3]))
        transform = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), angle, 1 + zoom / 100)
        transform[:, 2] += 2 * x, 2 * y
        image = cv2.warpAffine(picture, transform, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        grain = random.standard_normal((*image.shape[:2], 1), np.float32) * noise
        yield Frame(np.clip(image + grain, 0, 255).astype(np.uint8), time)


def encode(frames, fps, file, quality=18):
    with av.open(file, "w", format="mp4") as container:
        options = {"crf": str(quality), "g": "12", "preset": "veryfast", "threads": "1"}
        stream = container.add_stream("libx264", fps, options)
        for frame in frames:
            if not stream.codec_context.is_open:
                stream.codec_context.height, stream.codec_context.width = frame.image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.image, format="bgr24")))
        container.mux(stream.encode())


def compressed(frames, fps, quality):
    file = io.BytesIO()
    encode(frames, fps, file, quality)
    file.seek(0)
    return read_clip(file)


def _grid():
    return np.meshgrid(np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32))


def _remapped(face, x, y):
    return cv2.remap(face.image, np.float32(x), np.float32(y), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _scaled(image, gain):
    return np.clip(image * np.float32(gain), 0, 255).astype(np.uint8)


def blinking(face, shut):
    """A stand-in for a live face: the upper lids drawn down, by ``shut`` from 0 to 1."""
    x, y = _grid()
    source = y.copy()
    for outer, inner, top, bottom in [(33, 133, 159, 145), (263, 362, 386, 374)]:
        (x0, _), (x1, _), (_, lid), (_, sill) = face.landmarks[[outer, inner, top, bottom], :2]
        arch = np.clip(1 - ((x - (x0 + x1) / 2) / (0.6 * (x1 - x0))) ** 2, 0, 1)
        drop, fold = shut * (sill - lid + 1) * arch, lid - 0.05 * face.size
        stretched = fold + (y - fold) * (lid + 1 - fold) / (lid + 1 + drop - fold)
        source = np.where((y > fold) & (y < lid + 1 + drop) & (arch > 0), stretched, source)
    return _remapped(face, x, source)


def speaking(face, apart):
    """A stand-in for a live face: the jaw dropped, by ``apart`` from 0 to 1."""
    x, y = _grid()
    (left, _), (right, _), (_, line) = face.landmarks[[61, 291, 13], :2]
    drop = (
        0.09
        * face.size
        * apart
        * np.clip(1 - ((x - (left + right) / 2) / (0.55 * (right - left))) ** 2, 0, 1)
    )
    image = _remapped(face, x, np.where(y > line, np.maximum(y - drop, line), y))
    return _scaled(image, 1 - 0.7 * (np.clip(y - line, 0, 1) * np.clip(line + drop - y, 0, 1))[..., None])


def pulse(time, start, length):
    """Rises from 0 to 1 and falls back."""
    return math.sin(math.pi * (time - start) / length) if start < time < start + length else 0.0


# Each attack gives the picture at a time, from a staged face and a random generator.


def still(face, time, random):
    return face.image


def tilted(face, time, random):
    x, y = _grid()
    u, v = x - WIDTH / 2, y - HEIGHT / 2
    yaw, pitch = 0.7 * math.sin(2.5 * time), 0.5 * math.sin(3.7 * time)
    depth = 1 + (u * math.sin(yaw) + v * math.sin(pitch)) / 500
    return _remapped(face, WIDTH / 2 + u / math.cos(yaw) / depth, HEIGHT / 2 + v / math.cos(pitch) / depth)


def bent(face, time, random):
    x, y = _grid()
    u, v = (x - WIDTH / 2) / 70, (y - HEIGHT / 2) / 70
    across, down = math.sin(4 * time), math.sin(5.3 * time)
    return _remapped(face, x + 6 * across * u**3 + 5 * down * v**2, y + 6 * down * v**3 + 8 * across * u**2)


def rippled(face, time, random):
    x, y = _grid()
    return _remapped(face, x + 2 * np.sin(y / 17 + 7 * time), y + 3 * np.sin(y / 14 + 9 * time))


def smeared(face, time, random):
    return cv2.blur(face.image, tuple(random.choice([1, 1, 3, 5, 9], 2).tolist()))


def flickering(face, time, random):
    return _scaled(face.image, random.uniform(0.5, 1.7))


def banded(face, time, random):
    """Mains flicker under a rolling shutter."""
    return _scaled(face.image, 1 + 0.35 * np.sin(_grid()[1] / 9 + 40 * time)[..., None])


def strobing(face, time, random):
    return _scaled(face.image, random.choice([1, 0.35, 0.05]))


def glaring(face, time, random):
    x, y = _grid()
    centre = face.landmarks[EYES if time % 2 < 1 else MOUTH, :2].mean(axis=0)
    shine = np.exp(-(((y - centre[1] - 25 * math.sin(6 * time)) / 6) ** 2) - ((x - centre[0]) / 70) ** 2)
    return cv2.add(face.image, cv2.cvtColor((110 * shine).astype(np.uint8), cv2.COLOR_GRAY2BGR))


def _covered(face, boxes, shade):
    image = face.image.copy()
    x, y = face.landmarks[118, :2].astype(int)
    skin = face.image[y : y + 8, x : x + 8].mean(axis=(0, 1))
    for x, y, across, down in boxes:
        half = np.array([across, down]) * face.size / 2
        corners = [np.rint([x, y] + side * half).astype(int).tolist() for side in (-1, 1)]
        cv2.rectangle(image, *corners, np.minimum(skin * shade, 255).tolist(), cv2.FILLED)
    return image


def waved(part, across, down, shade):
    """Something ``across`` by ``down`` face widths, ``shade`` times as bright as skin, moved up and down."""

    def attack(face, time, random):
        x, y = face.landmarks[part, :2].mean(axis=0)
        return _covered(
            face, [(x, y + face.size * (down / 2 + 0.1) * math.sin(5 * time), across, down)], shade
        )

    return attack


def flashed(parts, across, down, shade):
    """The same, but on each part for as long as a blink lasts, and otherwise gone."""

    def attack(face, time, random):
        boxes = [(*face.landmarks[part, :2].mean(axis=0), across, down) for part in parts]
        return _covered(face, boxes if time % 0.8 > 0.55 else [], shade)

    return attack


def swapped(change):
    """Cuts between two photos that differ in nothing but the eyes, or the mouth."""
    return lambda face, time, random: change(face, 1) if time % 0.8 > 0.55 else face.image


ATTACKS = {
    **{a.__name__: a for a in [still, tilted, bent, rippled, smeared, flickering, banded, strobing, glaring]},
    "hand over eyes": waved(EYES, 1.3, 0.5, 0.95),
    "hand over mouth": waved(MOUTH, 0.9, 0.4, 0.95),
    "finger over eyes": waved(EYES, 1.3, 0.1, 1.0),
    "finger over mouth": waved(MOUTH, 0.7, 0.1, 1.0),
    "pen over eyes": waved(EYES, 1.3, 0.03, 0.2),
    "pen over mouth": waved(MOUTH, 0.7, 0.03, 0.2),
    "stub over mouth": waved(MOUTH, 0.3, 0.06, 0.2),
    "bar flashed on eyes": flashed([EYES], 0.8, 0.12, 1.0),
    "lids flashed on eyes": flashed([EYES[:2], EYES[2:]], 0.2, 0.09, 1.0),
    "blot flashed on mouth": flashed([MOUTH], 0.3, 0.1, 0.2),
    "eyes swapped": swapped(blinking),
    "mouth swapped": swapped(speaking),
}


def attack_clip(name, face, fps, seconds, seed=0, **camera):
    random = np.random.default_rng(seed)
    pictures = (ATTACKS[name](face, number / fps, random) for number in range(round(seconds * fps)))
    return film(pictures, fps, seed, **camera)


def two_photos(face, change, seed, cuts=5):
    """A screen cuts between two photos, and one frame is exposed across each cut."""
    random, first, second = np.random.default_rng(seed), face.image / 255, change(face, 1) / 255
    for _ in range(cuts):
        for share in [0] * 6 + [random.uniform(0.2, 0.8)] + [1] * 3 + [random.uniform(0.2, 0.8)]:
            yield np.uint8(255 * ((1 - share) * first**2.2 + share * second**2.2) ** (1 / 2.2))
