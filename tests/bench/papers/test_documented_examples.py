"""Runs every example on the two pages for researchers."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from accessctl.recognition.methods.catalog import METHODS
from accessctl.research import InputError, align_face, load_folder, load_splits
from tests.bench.papers.conftest import save
from tests.faces import PEOPLE, photo

DOCS = Path(__file__).parents[3] / "docs"


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Uncropped photos of three people, under the names that the examples use."""
    root = tmp_path_factory.mktemp("examples")
    for name, person in zip(["Ann", "Bo", "Cy"], PEOPLE, strict=False):
        for number in range(1, 6):
            frame = cv2.resize(np.pad(photo(person, number)[..., 0], 30, mode="edge"), None, fx=2, fy=2)
            save(root / f"faces/{'train' if number < 5 else 'test'}/{name}/{number}.jpg", frame)
    (root / "people").symlink_to("faces/train")
    (root / "photo.jpg").symlink_to("faces/test/Bo/5.jpg")
    return root


@pytest.fixture(autouse=True)
def _among_the_photos(photos, monkeypatch):
    monkeypatch.chdir(photos)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("mine", None)


def test_the_librarys_examples(capsys):
    for code in examples("methods.md", "python"):
        exec(code, {})
    printed = capsys.readouterr().out
    assert "100% of the probes" in printed and "(12, 120, 96) Ann" in printed and "most like Bo" in printed


def test_the_commands_examples(cli, data, photos):
    (photos / "mine.py").write_text(*examples("benchmarks/papers.md", "python"))
    for name in ("AR", "databases"):
        (photos / name).symlink_to(data / "AR")
    for person in PEOPLE[:2]:
        for number in (1, 6):
            save(photos / f"ORL/s{person}/{number}.pgm", photo(person, number)[..., 0])
    commands = "".join(examples("benchmarks/papers.md", "sh")).splitlines()
    assert len(commands) > 5
    for command in commands:
        result = cli(*shlex.split(command)[1:], *(["--quick", "-m", "lrc"] if "--data" in command else []))
        assert result.code == 0, f"{command}: {result.err}"
    assert "mine:MeanFace" in (photos / "scores.csv").read_text("utf-8")


def test_every_method_is_documented():
    assert set(METHODS) <= set(re.findall("`([^`\n]+)`", (DOCS / "methods.md").read_text("utf-8")))


def test_a_photo_is_aligned_alike_from_a_file_an_image_and_a_folder():
    expected = load_splits("faces")[1].faces[1]
    with Image.open("photo.jpg") as image:
        for given in ("photo.jpg", image, np.asarray(image)):
            np.testing.assert_array_equal(align_face(given), expected)
    assert (load_folder("faces/test", align=False).faces[1] != expected).mean() > 0.5


def test_loading_mistakes_are_explained(tmp_path):
    for name in ("day", "night"):
        shutil.copytree("faces/test", tmp_path / name)
    mistakes = {
        'Pass person_folder="outer"': lambda: load_folder(tmp_path),
        "Load it with load_splits": lambda: load_folder("faces"),
        "Load it with load_folder": lambda: load_splits("people"),
        "no folder": lambda: load_folder("absent"),
        "Cannot align absent.jpg: No such file": lambda: align_face("absent.jpg"),
        "no face was found": lambda: align_face(np.zeros((300, 300))),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            mistake()
