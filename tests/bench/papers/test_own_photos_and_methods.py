"""``bench run`` with a researcher's own folders and methods, and with the door's recognizers."""

import csv
import shutil
import sys

import numpy as np
import pytest

from accessctl.published import SFACE
from accessctl.recognition.methods.catalog import make_method
from accessctl.research import load_splits
from accessctl.site.models import networks
from tests.bench.papers.conftest import picture, save
from tests.faces import PEOPLE, photo
from tests.support import shared

SIZE = (60, 75)

NEAREST = """
import numpy as np

class Nearest:
    def fit(self, faces, labels):
        print("fitting")
        self.classes_ = np.unique(labels)[::-1]
        self.means = np.array([faces[labels == each].mean(axis=0) for each in self.classes_])
        faces[:] = 0

    def score(self, faces):
        return -np.abs(faces[:, None] - self.means).mean(axis=(2, 3))
"""


@pytest.fixture
def split(tmp_path):
    """Three members and a stranger. One of the six members' probes is in the wrong folder."""
    root = tmp_path / "set"
    for person, name in enumerate(["=Ann", "Bo", "Cy"]):
        for number in range(3):
            save(root / f"Train/{name}/{number}.png", picture(person, number, SIZE))
        for number in (3, 4):
            shown = 0 if (person, number) == (2, 4) else person
            save(root / f"TEST/{name.lower()}/{number}.PNG", picture(shown, 10 * person + number, SIZE))
    save(root / "TEST/Di/1.png", picture(9, 0, SIZE))
    shutil.copy(root / "Train/Bo/0.png", root / "TEST/bo/copy.png")
    (root / "labels.txt").touch()
    (root / "Train/Bo/Thumbs.db").touch()
    return root


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    """Writes mine.py into the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield (tmp_path / "mine.py").write_text
    sys.modules.pop("mine", None)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_split_folder_is_tested_as_it_is_split(cli, split):
    result = cli("bench", "run", "folder", "--data", split, "-m", "lrc", "--json")
    rows = {row["condition"]: row for row in result.rows}
    for condition in ("TEST, 0%", "TEST with strangers, 0%"):
        assert [rows[condition][key] for key in ("accuracy", "probes", "people", "photos")] == [
            83.33,
            6,
            4,
            16,
        ]
    assert "Loaded 16 photos of 4 people. The gallery has 9 photos of 3 people." in result.err
    assert "1 photo of 1 person not in it: Di." in result.err
    assert "copy.png" in result.err and "labels.txt" in result.err and "Thumbs" not in result.err


def test_splits_of_any_name_can_be_named(cli, split):
    gallery, probes = (split / "Train").rename(split / "May"), (split / "TEST").rename(split / "June")
    unclear = cli("bench", "run", "folder", "--data", split)
    assert unclear.code == 1 and "--gallery DIR and --probes DIR" in unclear.err
    result = cli("bench", "run", "folder", "--gallery", gallery, "--probes", probes, "-m", "lrc", "--json")
    assert (result.rows[0]["condition"], result.rows[0]["accuracy"]) == ("June, 0%", 83.33)
    mistakes = {
        "overlap": ["folder", "--gallery", split, "--probes", probes],
        "Give either": ["folder", "--gallery", gallery],
        "for your own photos": ["orl-lrc", "--gallery", gallery, "--probes", probes],
        "same file name": ["folder", "--data", gallery, "--csv", split / "a", "--scores", split / "a"],
    }
    for message, arguments in mistakes.items():
        assert message in cli("bench", "run", *arguments).err


@pytest.mark.filterwarnings("ignore:Left out", "ignore:Passed over")
def test_the_scores_file_holds_what_the_library_gives_and_the_figures_follow_from_it(cli, split, tmp_path):
    file = tmp_path / "scores.csv"
    result = cli("bench", "run", "folder", "--data", split, "-m", "lrc", "--scores", file, "--json")
    for figure in result.rows[:3]:
        rows = [row for row in rows_of(file) if row["condition"] == figure["condition"]]
        assert round(100 * np.mean([row["named"] == row["person"] for row in rows]), 2) == figure["accuracy"]

    rows = [row for row in rows_of(file) if row["condition"] == "TEST with strangers, 0%"]
    gallery, probes = load_splits(split)
    method = make_method("lrc", size=(40, 50)).fit(gallery.faces, gallery.labels)
    assert [row["probe"] for row in rows] == probes.files.tolist()
    assert [row["enrolled"] == "0" for row in rows] == (probes.labels == "Di").tolist()
    written = [[float(row[f"score:{name}"]) for name in method.classes_] for row in rows]
    np.testing.assert_allclose(written, method.score(probes.faces), rtol=1e-6)
    assert "'=Ann" in {row["person"] for row in rows}


@pytest.mark.parametrize("name", ["mine:Nearest", "mine.py:Nearest"])
def test_an_own_method_runs_beside_the_papers(cli, data, own_module, name, tmp_path):
    own_module(NEAREST)
    result = cli("bench", "run", "orl-lrc", "--data", data, "-m", "lrc", "--also", name, "--json")
    assert [(row["method"], row["accuracy"]) for row in result.rows] == [("lrc", 100), (name, 100)]
    assert "Loaded 400 photos of 40 people." in result.err


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("absent:Nearest", ("", ""), "There is no module absent"),
        ("absent.py:Nearest", ("", ""), "There is no file"),
        (":Nearest", ("", ""), "module:Class"),
        ("mine:Other", ("", ""), "mine.py has no Other"),
        ("mine:Nearest", ("import numpy", "import absent"), "No module named 'absent'"),
        ("mine:Nearest", ("def score", "def predict"), "has no score()"),
        ("mine:Nearest", ('print("fitting")', "1 / 0"), "line 6, in fit"),
        ("mine:Nearest", ("3))", "3)).T"), "They must be (6, 3)"),
        ("mine:Nearest", ("3))", "3)) * np.nan"), "returned NaN"),
        ("mine:Nearest", ("faces[:] = 0", "self.classes_ = [7, 8, 9]"), "are not the labels"),
    ],
)
def test_slips_in_an_own_method_are_explained(cli, split, own_module, name, change, message):
    own_module(NEAREST.replace(*change))
    result = cli("bench", "run", "folder", "--data", split, "-m", name)
    assert result.code == 1 and message in result.err


def test_two_files_of_one_name_are_two_methods(cli, split, own_module, tmp_path):
    own_module(NEAREST)
    (tmp_path / "worse").mkdir()
    (tmp_path / "worse/mine.py").write_text(NEAREST.replace("-np.abs", "np.abs"))
    methods = ["-m", "mine.py:Nearest", "-m", "worse/mine.py:Nearest"]
    better, worse = cli("bench", "run", "folder", "--data", split, *methods, "--json").rows[:2]
    assert better["accuracy"] > worse["accuracy"]


def test_naming_nobody_is_never_right(cli, split, own_module, tmp_path):
    own_module(NEAREST.replace("3))", "3)) - np.inf"))
    arguments = ["--data", split, "-m", "mine:Nearest", "--scores", "s.csv", "--json"]
    result = cli("bench", "run", "folder", *arguments)
    assert {row["accuracy"] for row in result.rows} == {0} and "named nobody for 36 of 36" in result.err
    assert {row["named"] for row in rows_of(tmp_path / "s.csv")} == {""}


@pytest.mark.parametrize("name", ["door-embedded", "door-sface", "door-site"])
def test_the_doors_recognizers_name_real_faces(cli, site, tmp_path, name):
    for person in PEOPLE[:4]:
        for number in range(1, 5):
            save(
                tmp_path / f"set/{'train' if number < 4 else 'test'}/{person}/{number}.png",
                photo(person, number),
            )
    arguments = ["bench", "run", "folder", "--data", tmp_path / "set", "-m", name, "--json"]
    if name == "door-sface":
        assert "accessctl model fetch" in cli(*arguments).err
        networks.install(site, SFACE, shared(f"models/{SFACE.file}").read_bytes())
    assert cli(*arguments).rows[0]["accuracy"] == 100


def test_the_doors_recognizer_says_when_the_gallery_shows_no_face(cli, tmp_path):
    for index in range(4):
        save(tmp_path / f"set/{index % 2}/{index}.png", np.full((75, 60), index, np.uint8))
    assert (
        "finds no face"
        in cli("bench", "run", "folder", "--data", tmp_path / "set", "-m", "door-embedded").err
    )
