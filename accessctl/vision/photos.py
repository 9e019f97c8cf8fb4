"""Reads photos as phones and cameras save them, and writes the JPEGs that accessctl keeps."""

import os
import warnings
from typing import BinaryIO, cast

import cv2
import numpy as np
import pillow_heif
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from accessctl.errors import UserError
from accessctl.vision.frame import Image

MAX_BYTES = 200_000_000
MAX_PIXELS = 120_000_000
MAX_PIXELS_UNPACKED = 50_000_000
"""For formats other than the JPEG and HEIC of cameras, where a small file can unpack into gigabytes."""
LONGEST_SIDE = 2048
"""Larger photos are scaled down by a whole factor as they are read."""

_FORMATS = ["JPEG", "PNG", "HEIF", "WEBP", "BMP", "TIFF", "PPM", "GIF"]
_TOO_LARGE = f"the picture has more than {MAX_PIXELS // 10**6} megapixels"
_STRIP_ROWS = 128

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Sizes are checked here, and a photo with damaged metadata is still a photo.
warnings.filterwarnings("ignore", module=r"PIL\.")


class NotAPhotoError(UserError):
    """The file is in none of the photo formats. It may yet be a clip."""


def read_photo(file: BinaryIO) -> Image:
    """The picture upright and in 8-bit colour. The format is told from the content, not the name."""
    if file.seek(0, os.SEEK_END) > MAX_BYTES:
        raise NotAPhotoError(f"larger than the {MAX_BYTES // 10**6} MB that a photo may be")
    file.seek(0)
    try:
        photo: Pillow.Image = Pillow.open(file, formats=_FORMATS)
        if photo.width * photo.height > MAX_PIXELS:
            raise UserError(_TOO_LARGE)
        if photo.width * photo.height > MAX_PIXELS_UNPACKED and photo.format not in ("JPEG", "MPO", "HEIF"):
            most = MAX_PIXELS_UNPACKED // 10**6
            raise UserError(f"a {photo.format} picture may have at most {most} megapixels: save it as a JPEG")
        if (factor := _shrink_factor(photo)) > 1:
            photo.draft("RGB", (max(1, photo.width // factor), max(1, photo.height // factor)))
        ImageOps.exif_transpose(photo, in_place=True)
        photo = _eight_bit_colour(_shrunk(photo))
    except UnidentifiedImageError:
        raise NotAPhotoError("not a JPEG, PNG, HEIC, WebP, BMP, TIFF, GIF or PGM photo") from None
    except Pillow.DecompressionBombError:
        raise UserError(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UserError(f"the photo is damaged or cut short ({error})") from None
    return cast(Image, cv2.cvtColor(np.asarray(photo), cv2.COLOR_RGB2BGR))


def encode_jpeg(image: Image, quality: int = 95) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode_jpeg(data: bytes) -> Image:
    """The reverse of ``encode_jpeg``, for accessctl's own pictures only."""
    return cast(Image, cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR))


def _shrink_factor(photo: Pillow.Image) -> int:
    return -(-max(photo.size) // LONGEST_SIDE)


def _shrunk(photo: Pillow.Image) -> Pillow.Image:
    """A strip at a time, since converting a large picture whole would take several copies of it."""
    if (factor := _shrink_factor(photo)) == 1:
        return photo
    mode = "F" if photo.mode.startswith(("I", "F")) else "RGBA" if photo.has_transparency_data else "RGB"
    small = Pillow.new(mode, (-(-photo.width // factor), -(-photo.height // factor)))
    for row in range(0, small.height, _STRIP_ROWS):
        strip = photo.crop((0, row * factor, photo.width, min((row + _STRIP_ROWS) * factor, photo.height)))
        small.paste(strip.convert(mode).reduce(factor), (0, row))
    return small


def _eight_bit_colour(photo: Pillow.Image) -> Pillow.Image:
    if photo.mode.startswith(("I", "F")):
        # Pillow would clip these to white, and cameras put 10, 12 or 16 bits in them.
        levels = np.asarray(photo, np.float32).clip(min=0)
        photo = Pillow.fromarray((levels * (255 / (levels.max() or 1))).round().astype(np.uint8))
    if photo.has_transparency_data:
        photo = Pillow.alpha_composite(Pillow.new("RGBA", photo.size, "grey"), photo.convert("RGBA"))
    return photo.convert("RGB")
