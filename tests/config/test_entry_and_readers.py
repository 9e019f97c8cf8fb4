import pytest

from accessctl.config.entry import COMMON_ENTRIES, Factor, Ways
from accessctl.config.settings import load_settings
from accessctl.errors import UserError

KEY = "0123456789abcdef" * 2
USB = '{ kind = "usb", device = "/dev/reader" }'


def osdp(more=f'key = "{KEY}"'):
    return f'{{ kind = "osdp", port = "/dev/bus", {more} }}'


@pytest.fixture
def door(tmp_path):
    def door(text):
        (tmp_path / "config.toml").write_text(f"[doors.front]\n{text}")
        return load_settings(tmp_path / "config.toml").doors["front"]

    return door


@pytest.mark.parametrize("entry", COMMON_ENTRIES)
def test_entries_keep_their_spelling(door, entry):
    for spelling in (entry, entry.replace("_", " ").upper()):
        assert door(f'entry = "{spelling}"\nreaders = [{USB}]').entry == entry
    assert str(Ways.parse(Ways.parse(entry).words)) == entry


@pytest.mark.parametrize(
    ("text", "has_camera"),
    [
        ("", True),
        ('entry = "pin"', False),
        ('entry = "pin"\ncamera = 0', True),
        ('entry = "pin"\ncamera = "none"', False),
    ],
)
def test_a_door_has_a_camera_if_it_needs_or_names_one(door, text, has_camera):
    assert door(text).has_camera == has_camera


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('entry = "fob"', "join"),
        ('entry = ""', "join"),
        ('entry = "face, pin"', "join"),
        ('entry = "pin_and_pin"', "twice"),
        ('entry = "face_and_pin_or_face"', '"face" is enough'),
        ('entry = "face_or_card"', "needs a card reader"),
        ('camera = "none"', "needs a camera"),
        (f"readers = [{osdp('address = 1')}]", "needs a key"),
        (f"readers = [{osdp(f'key = {KEY[2:]!r}')}]", "32 random"),
        (f"readers = [{osdp(f'key = {bytes(range(0x30, 0x40)).hex()!r}')}]", "32 random"),
        (f"readers = [{osdp(f'key = {KEY!r}, secure = false')}]", "unused"),
        (f"readers = [{osdp()}]\n[doors.back]\nreaders = [{osdp()}]", "named twice"),
        (f"readers = [{USB}, {USB}]", "named twice"),
        (f"readers = [{osdp()}, {osdp('address = 2, baud = 19200, secure = false')}]", "same baud"),
        (
            f'readers = [{osdp()}]\nlock = {{ kind = "serial", port = "/dev/bus" }}',
            "both a reader and a lock",
        ),
        ('readers = [{ kind = "mqtt", topic = "card" }]', "no .mqtt. section"),
    ],
)
def test_a_mistake_names_its_cause_and_never_the_key(door, text, cause):
    with pytest.raises(UserError, match=cause) as error:
        door(text)
    assert KEY[2:] not in str(error.value)


@pytest.mark.parametrize(
    ("entry", "needed"),
    [
        ("card_and_face", "face"),
        ("face_or_card_and_pin", "face or PIN"),
        ("card_and_face_or_face_and_pin", "face"),
    ],
)
def test_somebody_with_a_card_is_told_only_what_they_still_need(entry, needed):
    assert Ways.parse(entry).beyond(Factor.CARD).words == needed
