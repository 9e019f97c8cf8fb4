"""``bench liveness`` on a small set whose answers are known."""

from tests.faces import face
from tests.media import write_clip
from tests.vision.attacks import blinking, film, pulse, staged


def test_both_kinds_of_error_are_counted_by_person(cli, tmp_path):
    still = staged(face(10, 1))
    for name, blinks in {
        "live/a_1": 1,
        "live/b_1": 0,
        "print/a_1": 0,
        "print/a_2": 0,
        "screen-phone/b_1": 1,
    }.items():
        pictures = [blinking(still, blinks * pulse(number / 20, 0.3, 0.3)) for number in range(15)]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_clip(tmp_path / f"{name}.mp4", [frame.image for frame in film(pictures, 20)])
    result = cli("bench", "liveness", tmp_path, "--by", "kind", "--json")
    assert [row["prints_accepted"] for row in result.rows] == [0, 0, 1, 1]
    assert "the blink test is used" in result.err
    rows = cli("bench", "liveness", tmp_path, "--json").rows
    assert [(row["person"], round(row["apcer"]), row["bpcer"]) for row in rows] == [
        ("a", 0, 0),
        ("b", 100, 100),
        ("all", 33, 50),
    ]


def test_mistakes_are_named(cli, tmp_path):
    assert "live and print" in cli("bench", "liveness", tmp_path).err
    for kind in ("live", "print"):
        (tmp_path / kind).mkdir()
    (tmp_path / "live" / "notes.txt").write_text("not a clip")
    assert "notes.txt: not an MP4" in cli("bench", "liveness", tmp_path).err
