"""``bench door --visits`` on a small set whose answers are known."""

import shutil

import pytest

from tests.faces import photo_path
from tests.media import scene, standing, write_clip


@pytest.fixture
def door(tmp_path):
    for person in (5, 10):
        for part, numbers in (("enroll", range(1, 8)), ("probe/later", [9])):
            (folder := tmp_path / "door" / part / f"p{person}").mkdir(parents=True)
            for number in numbers:
                shutil.copy(photo_path(person, number), folder)
    (tmp_path / "clips").mkdir()
    return tmp_path / "door"


def test_each_stay_is_a_members_visit_at_one_door_and_a_strangers_at_the_others(cli, door, tmp_path):
    write_clip(tmp_path / "clips/p5_twice.mp4", standing(5, 6) + [scene()] * 6 + standing(5, 6))
    write_clip(tmp_path / "clips/outsider_1.mp4", standing(26, 6))
    (row,) = cli("bench", "door", door, "--visits", tmp_path / "clips", "--json").rows
    assert (row["members_accepted_count"], row["strangers_accepted_count"]) == ([2, 2], [0, 4])
    assert (row["first_frame"]["strangers_accepted_count"], row["median_seconds"]) == ([0, 4], 0.1)
    assert "first frame" in cli("bench", "door", door, "--visits", tmp_path / "clips").out


def test_mistakes_are_named(cli, door, tmp_path):
    (tmp_path / "clips/notes.txt").write_text("not a clip")
    assert "notes.txt: not an MP4" in cli("bench", "door", door, "--visits", tmp_path / "clips").err
    assert "one door set" in cli("bench", "door", door, "--visits", tmp_path / "clips", "--disguises").err
