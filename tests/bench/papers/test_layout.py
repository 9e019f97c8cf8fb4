"""Folders as people lay them out. Each line of a case is the folder of one photo."""

import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessctl.bench.papers.layout import photos_below, read_layout
from accessctl.errors import UserError


def read(folders, person_folder=None):
    """Each split's people."""
    paths = [Path("/set", each) / ("" if "." in each else "1.jpg") for each in folders]
    layout = read_layout(photos_below(Path("/set"), paths), person_folder)
    splits = {}
    for entry in layout.entries:
        splits.setdefault(["gallery", *layout.probe_sets, "strangers"][entry.group], []).append(entry.person)
    return splits


def each_of(*patterns, people=("ann", "bo")):
    return [pattern.format(person) for pattern in patterns for person in people]


@pytest.mark.parametrize(
    ("gallery", "probes"),
    [
        ("train", "test"),
        ("Train", "TEST"),
        ("gallery", "probe"),
        ("Gallery", "Probes"),
        ("training_set", "testing_set"),
        ("TrainingData", "ValidationData"),
        ("01 enrolment", "02 query"),
        ("train2017", "val2017"),
        ("known", "unknown"),
    ],
)
@pytest.mark.parametrize("around", ["", "archive/faces/"])
def test_splits_by_their_usual_names(gallery, probes, around):
    folders = each_of(f"{around}{probes}/{{}}", f"{around}{gallery}/{{}}")
    assert read(folders) == {"gallery": ["ann", "bo"], probes: ["ann", "bo"]}


BOTH = ["ann", "bo"]
LAYOUTS = {
    "people": (each_of("{}"), {"gallery": BOTH}),
    "people called Val and Train": (["ann", "Val", "Jo Train"], {"gallery": ["ann", "Val", "Jo Train"]}),
    "people's days": (each_of("{}/day1", "{}/day2", "{}/2024-05-01"), {"gallery": BOTH * 3}),
    "more people than albums": (
        each_of("{}/home", "{}/work", people="abc"),
        {"gallery": ["a", "b", "c"] * 2},
    ),
    "unknown is nobody": ([*BOTH, "Unknown"], {"gallery": BOTH}),
    "three splits": (
        each_of("train/{}", "val/{}", "test/{}"),
        {"gallery": BOTH, "val": BOTH, "test": BOTH},
    ),
    "splits in each person": (each_of("{}/train", "{}/test"), {"gallery": BOTH, "test": BOTH}),
    "doubled folders": (each_of("train/train/{}", "test/test/{}"), {"gallery": BOTH, "test/test": BOTH}),
    "conditions": (
        each_of("enroll/{}", "probe/mask/{}", "probe/night/{}"),
        {"gallery": BOTH, "probe/mask": BOTH, "probe/night": BOTH},
    ),
    "one photo of each": (each_of("gallery/{}.jpg", "probe/{}"), {"gallery": BOTH, "probe": BOTH}),
    "a stranger": ([*each_of("train/{}", "test/{}"), "test/cy"], {"gallery": BOTH, "test": [*BOTH, "cy"]}),
    "a folder of strangers": (
        [*each_of("train/{}", "test/{}"), "impostors/x.jpg", "impostors/cy", "train/unknown"],
        {"gallery": BOTH, "test": BOTH, "strangers": ["impostors", "cy"]},
    ),
    "strays": (
        [*each_of("train/{}", "test/{}"), "plots/loss.png", "baboon.png", "test/a.png", "train/a.png"],
        {"gallery": BOTH, "test": BOTH},
    ),
    "other spellings": (
        ["train/Zoë Li", "train/s01", f"test/{unicodedata.normalize('NFD', 'zoë_li')}", "test/S1"],
        {"gallery": ["Zoë Li", "s01"], "test": ["Zoë Li", "s01"]},
    ),
}


@pytest.mark.parametrize(("folders", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(folders, expected):
    assert read(folders) == expected


AMBIGUOUS = {
    "splits of unknown names": (each_of("day/{}", "night/{}"), "people are day, night, or .* ann, bo"),
    "sessions": (each_of(*(f"session{n}/{{}}" for n in range(5))), "people are session0"),
    "groups of people": (["men/al", "men/bo", "women/cy", "women/di"], "--person-folder"),
    "people beside a stray folder": ([*each_of("faces/{}"), "plots"], "people are faces, plots"),
    "groups in the gallery": (each_of("train/day/{}", "train/night/{}", "test/{}"), "people are day, night"),
    "two galleries": (each_of("train/{}", "gallery/{}", "query/{}"), "train, gallery, query is the gallery"),
    "no probes": (each_of("train/{}", "holdout/{}"), "--gallery DIR and --probes DIR"),
    "no gallery": (each_of("val/{}", "test/{}"), "is the gallery"),
    "nobody in both": (["train/ann", "train/bo", "test/cy"], "has ann, bo, and the probes have cy"),
    "names only in files": (each_of("train/{}_1.jpg", "test/{}_2.jpg"), "the probes have no folders"),
    "several sets": (each_of("a/train/{}", "a/test/{}", "b/train/{}", "b/test/{}"), "own probes in: a, b"),
    "one name twice": (["Ann", "ann", "bo"], "Ann and ann are one person or two"),
    "members at two depths": (each_of("train/{}", "test/{}", "test/mask/{}"), "test/mask is a stranger or"),
}


@pytest.mark.parametrize(("folders", "message"), AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_an_ambiguity_is_named(folders, message):
    with pytest.raises(UserError, match=message):
        read(folders)


def test_the_user_can_settle_nested_folders():
    folders = each_of("day/{}", "night/{}")
    assert read(folders, "inner") == {"gallery": BOTH * 2}
    assert read(folders, "outer") == {"gallery": ["day", "day", "night", "night"]}
    poses = each_of("train/{}/left", "train/{}/right", "test/{}/up")
    assert read(poses, "outer") == {"gallery": BOTH * 2, "test": BOTH}
    assert read(["Val/a", "Val/b", *BOTH], "outer") == {"gallery": ["Val", "Val", *BOTH]}


NAMES = st.sampled_from(["train", "Test", "val", "unknown", "day1", "ann", "bo", "cy"])


@given(st.lists(st.lists(NAMES, min_size=1, max_size=4).map("/".join), min_size=1, max_size=8, unique=True))
def test_any_tree_gives_a_message_or_uses_each_photo_once_for_one_of_its_own_folders(folders):
    try:
        layout = read_layout(photos_below(Path("/"), [Path("/", each, "1.jpg") for each in folders]))
    except UserError:
        return
    assert len({entry.path for entry in layout.entries}) == len(layout.entries)
    assert all(entry.person in entry.path.parts or entry.person == "1" for entry in layout.entries)
