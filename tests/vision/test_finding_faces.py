import cv2
import numpy as np
import pytest

from accessctl.demo.visitors import visitor
from accessctl.errors import UserError
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.frame import Frame
from accessctl.vision.health import PictureWatch
from accessctl.vision.quality import Flaw, find_flaw
from accessctl.vision.selection import FACES_A_CLIP, best_of_clip, subject_of
from tests.faces import PEOPLE, photo
from tests.media import scene, standing


def timed(images, rate=10):
    return [Frame(image, number / rate) for number, image in enumerate(images)]


def test_tight_portraits_are_found():
    assert [len(find_faces(photo(person, 1))) for person in PEOPLE] == [1] * len(PEOPLE)


@pytest.mark.parametrize("place", [(10, 10), (900, 500), (1800, 950), (580, 560)])
def test_a_small_face_is_found_anywhere_in_a_1080p_frame(place):
    (face,) = find_faces(scene((photo(6, 1), *place), size=(1920, 1080)))
    assert face.holds(place[0] + 46, place[1] + 60)


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (480, 640)])
def test_noise_holds_no_face(shape):
    assert find_faces(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) == []


def test_each_flaw_has_its_advice():
    (face,) = find_faces(image := scene((visitor(5), 200, 100)))
    turned = face.landmarks @ np.array([[0.6, 0, 0.8], [0, 1, 0], [-0.8, 0, 0.6]], np.float32)
    flawed = {
        None: face,
        Flaw.TOO_DARK: Face(image // 12, face.landmarks),
        Flaw.TOO_BRIGHT: Face(cv2.multiply(image, 4), face.landmarks),
        Flaw.BLURRED: Face(cv2.GaussianBlur(image, (0, 0), 14), face.landmarks),
        Flaw.TOO_SMALL: Face(image[::9, ::9].copy(), face.landmarks / 9),
        Flaw.CUT_OFF: Face(image[:, :310].copy(), face.landmarks),
        Flaw.TURNED: Face(image, turned),
    }
    assert [find_flaw(face) for face in flawed.values()] == list(flawed)


def test_a_face_without_its_forehead_is_cut_off():
    (face,) = find_faces(visitor(5))
    top = round(face.box[1] + 0.15 * (face.box[3] - face.box[1]))
    assert find_flaw(Face(face.image[top:], face.landmarks - np.float32([0, top, 0]))) is Flaw.CUT_OFF


def test_a_lit_face_on_black_is_not_dark():
    frame = np.zeros((1080, 1920, 3), np.uint8)
    frame[400:680, 800:1030] = visitor(5)
    assert find_flaw(find_faces(frame)[0]) is None


def test_a_small_bystander_is_ignored_and_an_equal_one_is_not():
    assert subject_of(find_faces(scene((visitor(5), 20, 100), (photo(6, 1), 450, 100)))).holds(135, 250)
    with pytest.raises(UserError, match="two faces"):
        subject_of(find_faces(scene((visitor(5), 20, 100), (visitor(6), 380, 100))))


def test_a_clip_gives_a_few_different_faces_of_one_person():
    frames = [*standing(5, 30), *[scene()] * 15, *(np.roll(frame, 150, 1) // 2 for frame in standing(6, 10))]
    chosen = best_of_clip(timed(frames))
    assert len({face.image.tobytes() for face in chosen}) > 1
    assert len(chosen) == FACES_A_CLIP
    assert np.ptp([face.image.mean() for face in chosen]) < 10


@pytest.mark.parametrize(
    ("image", "fault"),
    [
        (lambda n: standing(5, 1)[0], "frozen"),
        (lambda n: np.full((48, 64, 3), n % 3, np.uint8), "covered"),
        (lambda n: np.roll(standing(5, 1)[0], n, 1) * (n % 2), None),
    ],
)
def test_a_camera_that_sees_nothing_is_noticed(image, fault):
    watch = PictureWatch()
    for frame in timed(map(image, range(40)), rate=1):
        watch.observe(frame)
    assert fault in watch.fault if fault else watch.fault is None
