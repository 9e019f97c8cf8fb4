"""That every part runs and measures something. How fast is for the benchmark to say, not for a test."""

import math
import shutil

import pytest

from accessctl.bench.speed import doors
from accessctl.bench.speed.figures import OURS, compared
from accessctl.bench.speed.parts import PARTS
from accessctl.bench.speed.workbench import Workbench
from accessctl.errors import UserError
from tests.media import standing, write_clip
from tests.support import shared


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("speed")
    for person in range(1, 21):
        shutil.copytree(shared(f"faces/papers/orl/s{person}"), folder / "people" / str(person))
    clip = write_clip(folder / "visit.mp4", standing(26, 60))
    return Workbench(folder / "people", [clip], shared("models"), folder, 12, share=0.002)


@pytest.mark.parametrize("part", PARTS)
def test_each_part_gives_figures(bench, part, monkeypatch):
    monkeypatch.setattr(doors, "_WARM_UP_SECONDS", 1)
    figures = list(PARTS[part](bench))
    assert figures
    assert all(math.isfinite(figure.median) for figure in figures)


def test_too_few_people_to_blend_is_explained(bench):
    with pytest.raises(UserError, match="blend into only 45"):
        bench.crowd.faces(45)


def test_ratios_count_the_slow_frames():
    ours, peer = compared("work", {OURS: [0.001, 0.001, 0.004], "peer": [0.004] * 3})
    assert (ours.median, ours.ratio, peer.ratio) == pytest.approx((1, 1, 2))
