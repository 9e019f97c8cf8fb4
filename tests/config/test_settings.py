import re

import pytest

from accessctl import shipped
from accessctl.config.settings import Settings, load_settings
from accessctl.errors import UserError


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "config.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "config.toml")

    return load


def test_the_shipped_file_is_the_defaults_and_they_are_safe(load):
    settings = load(shipped.CONFIG.read_text())
    assert settings == load("")
    door = settings.doors["front"]
    assert (door.lock.kind, door.visit.liveness, settings.panel.host) == ("simulated", "passive", "127.0.0.1")
    assert settings.retention.stranger_picture_hours == 0


def test_every_commented_example_is_valid(load, tmp_path):
    text = re.sub(r"^# (?=\w+ = |\[)", "", shipped.CONFIG.read_text(), flags=re.MULTILINE)
    settings = load(re.sub(r"\{ (file|env) = [^}]*\}", '"postgresql://a-secret"', text))
    assert settings.mqtt
    assert settings.webhooks


def test_a_file_from_notepad_reads_the_same(load):
    text = '[doors.front]\nname = "Dveře"\n'
    assert load(text.replace("\n", "\r\n"), "utf-8-sig") == load(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[doors.front]\nunlock_secs = 3",
            "doors.front.unlock_secs: unknown key; did you mean unlock_seconds?",
        ),
        ("camera = 0", "camera: unknown key in this section"),
        ("[doors.front]\nunlock_seconds = 9999", "less than or equal to 60"),
        ("[doors.'Front door']", "an id has up to 32"),
        ('time_zone = "Prague"', "unknown time zone"),
        ("[doors.front]\nname = “Front”", "line 2"),
        ('doors.a.hold_open = ["weekdays 9-5"]', "mon-fri 09:00-17:00"),
        ('doors.a.lock = { kind = "shelly", host = "http://x" }', "should be like relay.local"),
        ('doors.a.lock = { kind = "http", unlock_url = "x" }', "nothing would relock"),
        ('doors.a.lock = { kind = "mqtt", topic = "x" }', "no [mqtt] section"),
        ('doors.a.camera = { env = "NOT_SET_ANYWHERE" }', "NOT_SET_ANYWHERE is not set"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_explained(load, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(text)


def test_utf_16_is_refused_with_the_fix(load):
    with pytest.raises(UserError, match="UTF-8"):
        load("", "utf-16")


def test_secrets_come_from_files_and_the_environment_and_are_never_shown(load, tmp_path, monkeypatch):
    (tmp_path / "secret").write_text("from a file\r\n")
    monkeypatch.setenv("CAMERA", "rtsp://me:hunter2@cam")
    settings = load('doors.a.camera = { env = "CAMERA" }\n[mqtt]\nhost = "b"\npassword = { file = "secret" }')
    assert settings.mqtt.password.get_secret_value() == "from a file"
    assert settings.doors["a"].camera.get_secret_value() == "rtsp://me:hunter2@cam"
    assert "hunter2" not in repr(settings)
    with pytest.raises(UserError) as failure:
        load('[[webhooks]]\nurl = "x"\nsecret = "hunter2"\npasword = "hunter2"')
    assert "hunter2" not in str(failure.value)


def test_every_key_is_documented():
    manual = "".join(path.read_text() for path in (shipped.CONFIG.parent / "docs").glob("*.md"))
    sections = [Settings.__base__]
    for section in sections:
        sections += section.__subclasses__()
    assert [key for section in sections for key in section.model_fields if f"`{key}`" not in manual] == []


def test_opening_hours_that_look_like_a_12_hour_slip_must_say_next_day(site):
    site.config_file.write_text('doors.front.hold_open = ["sat 9:00-5:00"]')
    with pytest.raises(UserError, match=r'run all night.*write "Sat 09:00-17:00"'):
        _ = site.settings
    site.config_file.write_text(
        'doors.front.hold_open = ["sat 9:00-5:00 next day", "fri 22:00-02:00", "sun 9:00-0:00"]'
    )
    assert [hours.end for hours in site.settings.doors["front"].hold_open] == [300, 120, 0]
