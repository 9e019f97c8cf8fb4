import json
import shutil

import numpy as np
from typer.testing import CliRunner

from accessctl.bench.door.outcomes import Outcomes
from accessctl.cli.app import app
from accessctl.recognition.match import Match
from accessctl.training.photo_sets import Half, read_sets
from tests.faces import PEOPLE, photo_path
from tests.support import shared


def bench(*arguments):
    result = CliRunner().invoke(app, ["bench", "door", *map(str, arguments)], catch_exceptions=False)
    return result.stdout


def door_set(folder, people):
    for person in people:
        for part, numbers in (("enroll", [1, 2, 3]), ("probe/later", [6, 7])):
            (folder / part / f"p{person:02}").mkdir(parents=True)
            for number in numbers:
                shutil.copy(photo_path(person, number), folder / part / f"p{person:02}")
    return folder


def test_found_counts_right_names_above_the_strangers_threshold():
    strangers = [Match(candidate="a", score=score / 100) for score in range(99)] + [Match()]
    members = [
        ("a", Match(candidate=name, score=score)) for name, score in [("a", 0.975), ("a", 0.97), ("b", 2)]
    ]
    outcomes = Outcomes([*members, ("a", Match())], strangers)
    assert outcomes.found_at(np.array([0, 0.01, 1])).tolist() == [0, 1, 2]
    assert outcomes.figures()["found_at_1pct_count"] == [1, 4]


def test_without_strangers_there_is_no_stranger_rate():
    figures = Outcomes([("a", Match("a", "a", 1))]).figures()
    assert (figures["members_accepted"], figures["strangers_accepted"], figures["found_at_1pct"]) == (
        100,
        None,
        None,
    )


def test_every_probe_is_a_member_once_and_a_stranger_once(tmp_path):
    folder = door_set(tmp_path / "door", PEOPLE[:6])
    (folder / "probe/later/p05/broken.jpg").write_text("no photo")
    (folder / "probe/later/p05/.DS_Store").touch()
    (row,) = map(json.loads, bench(folder, "--json", "--plot", tmp_path / "det.png").splitlines())
    assert row["condition"] == "later"
    assert row["strangers_accepted_count"] == [0, 13]
    assert 8 <= row["members_accepted_count"][0] <= row["found_at_1pct_count"][0] <= 12
    assert [stage["stage"] for stage in row["ablation"]] == ["primary", "with fallback"]
    assert [gallery["people"] for gallery in row["galleries"]] == [1, 2, 5]
    assert (tmp_path / "det.png").read_bytes().startswith(b"\x89PNG")


def test_disguises_add_conditions_to_the_table(tmp_path):
    table = bench(door_set(tmp_path / "door", PEOPLE[:2]), "--disguises")
    assert "later, drawn scarf" in table
    assert "later, all in one sunglasses" in table


def test_the_halves_share_nobody(tmp_path):
    (photos,) = read_sets(door_set(tmp_path / "door", PEOPLE[:6]))
    assert sorted(photos.half(Half.TUNING).enroll) == ["p05", "p06", "p12", "p16"]
    assert sorted(photos.half(Half.HELD_OUT).probes["later"]) == ["p10", "p11"]


def test_no_stranger_gets_in_at_the_hardest_camera():
    rows = [json.loads(line) for line in bench(shared("faces/door/nuaa"), "--json").splitlines()]
    assert {size["strangers_accepted_count"][0] for row in rows for size in (row, *row["galleries"])} == {0}
    assert {row["condition"]: row["members_accepted"] for row in rows}["same_day"] >= 80
