import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from accessctl.errors import UserError
from accessctl.vision.photos import LONGEST_SIDE, read_photo
from tests.faces import photo_path

Turn = Image.Transpose
STORED_AS = {2: Turn.FLIP_LEFT_RIGHT, 3: Turn.ROTATE_180, 4: Turn.FLIP_TOP_BOTTOM, 5: Turn.TRANSPOSE}
STORED_AS |= {6: Turn.ROTATE_90, 7: Turn.TRANSVERSE, 8: Turn.ROTATE_270}


@pytest.fixture
def grey():
    return Image.open(photo_path(5, 1)).point(lambda level: min(255, level * 1.4))


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file


def assert_shows(file, grey):
    assert np.abs(read_photo(file) - np.asarray(grey, float)[..., None]).mean() < 4


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *((kind, "RGB") for kind in ("JPEG", "PNG", "HEIF", "WEBP", "BMP", "TIFF", "PPM")),
        *(("PNG", mode) for mode in ("L", "LA", "RGBA", "P")),
        *[("PPM", "L"), ("JPEG", "CMYK"), ("TIFF", "CMYK"), ("GIF", "P")],
    ],
)
def test_formats_and_colour_modes(grey, kind, mode):
    assert_shows(
        saved(grey.convert(mode), kind, quality=95) if kind != "TIFF" else saved(grey.convert(mode), kind),
        grey,
    )


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
@pytest.mark.parametrize("bits", [10, 16])
def test_deep_grey_does_not_turn_white(grey, kind, bits):
    assert_shows(saved(Image.fromarray(np.asarray(grey, np.uint16) << (bits - 8)), kind), grey)


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_every_orientation_comes_upright(grey, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert_shows(saved(grey.transpose(STORED_AS[orientation]), kind, exif=exif.tobytes()), grey)


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_large_photos_are_scaled_down(grey, kind):
    assert LONGEST_SIDE / 2 < max(read_photo(saved(grey.resize((3000, 4000)), kind)).shape) <= LONGEST_SIDE


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [10_900, 12_000, 60_000])
def test_a_pixel_bomb_is_refused_from_its_header(side):
    png = saved(Image.new("L", (1, 1)), "PNG").getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(UserError, match="megapixels"):
        read_photo(io.BytesIO(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "WEBP", "TIFF"])
def test_a_photo_that_was_cut_short_is_refused(grey, kind):
    data = saved(grey, kind).getvalue()
    with pytest.raises(UserError):
        read_photo(io.BytesIO(data[: len(data) // 2]))


@pytest.mark.parametrize("mode", ["RGBA", "P", "I;16"])
def test_a_large_picture_is_the_same_when_shrunk_in_strips(grey, mode):
    large = grey.resize((2300, 2801))
    stored = Image.fromarray(np.asarray(large, np.uint16) << 8) if mode == "I;16" else large.convert(mode)
    assert_shows(saved(stored, "PNG", compress_level=0), large.reduce(2))
