"""``bench liveness`` on a small set whose answers are known."""

import json

import pytest

from accessctl.cli.bench_liveness import liveness
from accessctl.errors import UserError
from tests.faces import face
from tests.media import write_clip
from tests.vision.attacks import blinking, film, pulse, staged


def test_both_kinds_of_error_are_counted_by_person(tmp_path, capsys):
    still = staged(face(10, 1))
    for name, blinks in {
        "live/a_1": 1,
        "live/b_1": 0,
        "print/a_1": 0,
        "print/a_2": 0,
        "print/b_1": 1,
    }.items():
        pictures = [blinking(still, blinks * pulse(number / 20, 0.3, 0.3)) for number in range(15)]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_clip(tmp_path / f"{name}.mp4", [frame.image for frame in film(pictures, 20)])
    liveness(tmp_path, as_json=True)
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["person"], round(row["apcer"]), row["bpcer"]) for row in rows] == [
        ("a", 0, 0),
        ("b", 100, 100),
        ("all", 33, 50),
    ]


def test_mistakes_are_named(tmp_path):
    with pytest.raises(UserError, match="live and print"):
        liveness(tmp_path)
    for kind in ("live", "print"):
        (tmp_path / kind).mkdir()
    (tmp_path / "live" / "notes.txt").write_text("not a clip")
    with pytest.raises(UserError, match=r"notes\.txt: not an MP4"):
        liveness(tmp_path)
