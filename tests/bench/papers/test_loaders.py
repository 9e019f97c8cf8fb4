import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from accessctl.bench.papers.loaders import AR, ORL, PEOPLE, PIE, YALE, YALE_B
from accessctl.errors import UserError
from tests.bench.papers.conftest import picture, save
from tests.faces import photo
from tests.support import shared


def test_ar_in_any_case_and_format_with_its_corrupt_file(data):
    database = AR.load(data / "AR")
    assert database.faces.shape == (103, 165, 120)
    assert np.bincount(database.labels).tolist() == [26, 26, 26, 25]
    np.testing.assert_array_equal(database.faces[26 + 2], picture(1, 3, (120, 165)))
    assert database.groups[26 + 2] == 3
    assert "W-027-14.BMP" in database.notes[0]


def test_a_picture_in_two_formats_counts_once(data, tmp_path):
    shutil.copytree(data / "AR", tmp_path / "AR")
    save(tmp_path / "AR/M-001-01.bmp", picture(0, 1, (120, 165)))
    assert len(AR.load(tmp_path).faces) == 103


def test_yale_b_at_full_size_with_its_stray_files(data):
    database = YALE_B.load(data / "CroppedYale")
    assert database.faces.shape == (24, 96, 84)
    assert np.bincount(database.groups).tolist() == [0, 8, 4, 4, 4, 4]
    assert not database.complete
    assert "24 faces of 4 people" in database.notes[0] and "2,414" in database.notes[0]


def test_the_real_yale_b_has_the_usual_subsets():
    database = YALE_B.load(shared("faces/papers/yale_b"))
    assert np.bincount(database.groups).tolist() == [0, 263, 456, 455, 526, 714]
    assert database.complete


def test_orl_is_in_numerical_order(data):
    database = ORL.load(data)
    assert database.complete and not database.notes
    np.testing.assert_array_equal(database.faces[99], picture(10, 10, (92, 112)))


def test_yale_gifs_without_extensions_are_cropped_and_repeats_dropped(tmp_path):
    names = {
        "subject01.gif": (5, 1),
        "subject01.sad": (5, 2),
        "subject01.sad.gif": (5, 2),
        "subject02.wink": (6, 1),
    }
    for name, which in names.items():
        frame = np.pad(photo(*which)[..., 0], ((60, 71), (120, 108)), mode="edge")
        Image.fromarray(frame).save(tmp_path / name, "GIF")
    (tmp_path / "Readme.txt").touch()
    database = YALE.load(tmp_path)
    assert database.faces.shape == (3, 120, 96)
    assert database.labels.tolist() == [0, 0, 1]


def test_pie_rows_are_columns_first(tmp_path):
    faces = np.array([picture(person, 0, (32, 32)) for person in (1, 2)])
    savemat(
        tmp_path / "PIE_pose27.mat", {"fea": faces.swapaxes(1, 2).reshape(2, -1) / 255, "gnd": [[4], [9]]}
    )
    np.testing.assert_array_equal(PIE.load(tmp_path / "PIE_pose27.mat").faces, faces)
    (tmp_path / "PIE_pose27.mat").write_text("<html>404</html>")
    with pytest.raises(UserError, match="damaged"):
        PIE.load(tmp_path)


@pytest.mark.parametrize("places", [("{}/day1", "{}/day2"), ("enroll/{}", "probe/smiling/{}")])
def test_a_folder_of_people_or_a_door_set(tmp_path, places):
    for person, name in enumerate(["Zoë", "김"]):
        for number, place in enumerate(places):
            save(tmp_path / place.format(name) / "a.PNG", picture(person, number, (60, 70)))
    save(tmp_path / places[0].format("Zoë") / "wall.jpg", np.zeros((300, 400), np.uint8))
    database = PEOPLE.load(tmp_path)
    assert sorted(database.labels) == [0, 0, 1, 1]
    assert "wall.jpg: no face" in database.notes[0]


def test_wrong_folders_say_what_was_expected(data, tmp_path):
    with pytest.raises(UserError, match=r"does not hold AR\. Expected .* m-001-01\.bmp"):
        AR.load(data / "att_faces")
    with pytest.raises(UserError, match="no folder"):
        ORL.load(tmp_path / "missing")
    with pytest.raises(UserError, match="only one person"):
        ORL.load(data / "att_faces/s1")
    with pytest.raises(UserError, match="not sorted into folders"):
        PEOPLE.load(data / "att_faces/s1")
    save(tmp_path / "yaleB11_P00A+000E+00.pgm", np.zeros((480, 640), np.uint8))
    with pytest.raises(UserError, match=r"640x480.*cropped faces"):
        YALE_B.load(tmp_path)
