import cv2
import numpy as np
import pytest

from accessctl.vision.disguises import draw_mask, draw_scarf, draw_sunglasses
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.infrared import is_infrared
from accessctl.vision.photos import decode_jpeg, encode_jpeg
from tests.faces import PEOPLE, face

EYE, LOWER_LIP = 159, 17


@pytest.mark.parametrize(
    ("draw", "hidden", "shown"),
    [(draw_sunglasses, EYE, LOWER_LIP), (draw_scarf, LOWER_LIP, EYE), (draw_mask, LOWER_LIP, EYE)],
)
def test_a_disguise_hides_its_part_and_leaves_the_rest(draw, hidden, shown):
    white = Face(np.full_like(face(5, 1).image, 255), face(5, 1).landmarks)
    drawn = [draw(white, np.random.default_rng(seed)) for seed in range(8)]
    (x, y), (clear_x, clear_y) = white.landmarks[[hidden, shown], :2].astype(int)
    assert len({image[y, x, 0] for image in drawn}) > 5
    assert all(image[clear_y, clear_x, 0] == 255 and is_infrared(image) for image in drawn)
    assert white.image.min() == 255


def test_sunglasses_in_a_tight_crop_are_not_taken_for_a_small_face():
    for person in PEOPLE:
        bare = face(person, 1)
        (found,) = find_faces(draw_sunglasses(bare, np.random.default_rng(person)))
        assert found.size == pytest.approx(bare.size, rel=0.2)


def test_night_vision_is_told_from_colour():
    grey = cv2.resize(face(5, 1).image, (320, 400))
    purple, skin = ((grey * tint).astype(np.uint8) for tint in ([1, 0.8, 0.95], [0.6, 0.75, 1]))
    against_a_wall = np.hstack([skin, grey])
    assert all(is_infrared(decode_jpeg(encode_jpeg(image, 60))) for image in (grey, purple, grey * 0))
    assert not any(is_infrared(image) for image in (skin, against_a_wall))
