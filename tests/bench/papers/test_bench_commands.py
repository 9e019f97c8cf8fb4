import csv
import re
import shutil

import pytest

from accessctl.bench.papers.experiments import EXPERIMENTS
from tests.bench.papers.conftest import picture, save
from tests.faces import PEOPLE, photo
from tests.support import shared


def accuracies(result):
    return {(row["method"], row["condition"]): row["accuracy"] for row in result.rows}


def test_list(cli):
    assert [row["experiment"] for row in cli("bench", "list", "--json").rows] == list(EXPERIMENTS)
    listed = cli("bench", "list").out
    for text in ("b-lrc-idef", "door-sface", "Xu, Lee and Lee 2015, tables 1 and 2", "A Robust Method for"):
        assert text in listed


@pytest.mark.parametrize("name", ["ar-disguise", "ar-sessions"])
def test_robust_on_ar(cli, data, name):
    result = cli("bench", "run", name, "--data", data / "AR", "--method", "robust", "--json")
    assert accuracies(result) == {("robust", "sunglasses"): 100, ("robust", "scarf"): 100}
    assert all(row["ms_per_probe"] > 0 and row["best_published"] is None for row in result.rows)
    assert "published figures are not shown" in result.err


def test_a_seed_repeats_and_another_differs(cli, tmp_path):
    for index in range(40):  # Unrelated pictures, so that accuracy depends on the draw alone.
        save(tmp_path / f"{index % 2}/{index}.png", picture(index, 0, (60, 70)))

    def run(seed):
        arguments = ["--data", tmp_path, "-m", "BLRC_iDEF", "--seed", seed, "--json"]
        return accuracies(cli("bench", "run", "folder", *arguments))

    assert run(0) == run(0) != run(1)


def test_all_runs_what_it_finds_names_the_rest_and_writes_reports(cli, data, tmp_path):
    files = ["--csv", tmp_path / "a.csv", "--html", tmp_path / "a.html"]
    result = cli("bench", "all", "--data", data, "-m", "lrc", "-m", "b-lrc-idef", "--quick", "--json", *files)
    ran = {row["experiment"] for row in result.rows}
    assert result.code == 0
    assert set(EXPERIMENTS) - ran == {"yale-fknn", "pie-fknn", "nir-fknn", "folder"}
    assert "Skipping pie-fknn: CMU PIE was not found" in result.err
    assert "No baboon.png" in result.err

    with (tmp_path / "a.csv").open() as file:
        assert [float(row["accuracy"]) for row in csv.DictReader(file)] == [
            r["accuracy"] for r in result.rows
        ]
    page = (tmp_path / "a.html").read_text()
    assert all(f'id="{name}"' in page for name in ran)
    assert {address[:10] for address in re.findall(r'src="([^"]*)"', page)} == {"data:image"}
    assert "data:image/jpeg" in page and "(93.5)" in page


def test_file_names_stay_text_in_the_report(cli, tmp_path):
    for person in range(3):
        for number in range(4):
            save(tmp_path / f"NIR/<b>{person}/{number}.png", picture(person, number, (60, 70)))
    (tmp_path / "NIR/<b>0/<script>.png").touch()
    result = cli("bench", "all", "--data", tmp_path, "-m", "lrc", "--html", tmp_path / "a.html")
    assert "nir-fknn" in result.out and "Too few faces for: 4 enrolled; 5 enrolled" in result.err
    assert "&lt;script&gt;.png" in (tmp_path / "a.html").read_text()


def test_mistakes_are_explained(cli, data, tmp_path):
    for path in (data / "AR").glob("?-00?-0*"):
        shutil.copy(path, tmp_path)
    mistakes = {
        "There are: yaleb-occlusion": ["run", "yale", "--data", data],
        "The methods are:": ["run", "orl-lrc", "--data", data, "-m", "best"],
        "Cannot write": ["run", "orl-lrc", "--data", data, "--html", tmp_path / "no/a.html"],
        "as the occluder": ["run", "orl-lrc", "--data", data, "--occluder", tmp_path / "no.png"],
        "too few faces for ar-sessions": ["run", "ar-sessions", "--data", tmp_path],
        "none of the databases": ["all", "--data", data / "AR/Thumbs.db"],
    }
    for message, arguments in mistakes.items():
        result = cli("bench", *arguments)
        assert result.code == 1 and message in result.err


def test_a_looser_crop_helps_lrc_through_sunglasses(cli, tmp_path):
    for person in PEOPLE[:8]:
        for number in range(1, 6):
            save(tmp_path / f"s{person}/{number}.pgm", photo(person, number)[..., 0])
    rows = cli("bench", "crops", "--data", tmp_path, "--json").rows
    lrc = {row["crop"]: row["sunglasses"] for row in rows if row["method"] == "lrc"}
    assert lrc["whole head"] > lrc["brows to chin"] + 15


def test_lrc_reproduces_its_paper_on_the_real_orl(cli):
    (row,) = cli("bench", "run", "orl-lrc", "--data", shared("faces/papers/orl"), "-m", "lrc", "--json").rows
    assert row["accuracy"] == pytest.approx(row["published"], abs=3)
