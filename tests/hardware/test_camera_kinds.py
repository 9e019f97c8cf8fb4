"""The cameras that people own: how they stream, log in, encrypt, hang and fail."""

import socket
import subprocess
import time
from urllib.parse import quote

import numpy as np
import pytest
from pydantic import ValidationError

from accessctl.config.door import DoorSettings
from accessctl.errors import UserError
from accessctl.hardware.camera import Camera
from accessctl.hardware.certificates import certificate_of
from accessctl.hardware.video import CameraError, VideoSource, decoding, faults
from tests.hardware.cameras import frame_of, opened, trouble_of
from tests.media import write_clip
from tests.rigs.servers import RtspServer
from tests.rigs.web_camera import WebCamera
from tests.support import free_port, program, wait_until

PASSWORD = "p@ss#/%!"
OTHER_CERTIFICATE = "0" * 64


@pytest.mark.parametrize("path", ["video", "snapshot", "live/flv", "live/mpegts"])
@pytest.mark.parametrize("login", ["basic", "digest"])
def test_every_kind_of_http_camera_works_without_a_setting(path, login):
    if path.startswith("live"):
        program("ffmpeg")
    with (
        WebCamera(PASSWORD, login=login) as device,
        opened(f"http://me:{PASSWORD}@{device.host}/{path}") as camera,
    ):
        first, second = camera.first_frame(), frame_of(camera)
    assert first.image.mean() == pytest.approx(90, abs=3)
    assert second.time > first.time


def test_a_camera_that_offers_only_udp(tmp_path, numbered_clip):
    server = RtspServer(tmp_path, transport="udp")
    with server.serving(), server.playing(numbered_clip), opened(server.url) as camera:
        assert frame_of(camera).image.shape == (48, 64, 3)


def test_a_slow_key_frame_is_an_alarm_but_is_waited_for(tmp_path, numbered_clip, monkeypatch):
    server = RtspServer(tmp_path)
    with server.serving(), server.playing(numbered_clip, "-g", "150", "-sc_threshold", "0"):
        with opened(server.url) as camera:
            frame_of(camera)
        monkeypatch.setattr(decoding, "STREAM_TIMEOUT", 1.0)
        with opened(server.url) as camera:
            wait_until(lambda: camera.trouble is faults.NO_KEY_FRAME)
            assert camera.first_frame().image.shape == (48, 64, 3)
            assert camera.key_frame_wait > 1
            assert not camera.trouble


def test_a_camera_that_sends_fewer_frames_than_it_stamps_does_not_go_blind(tmp_path, numbered_clip):
    server = RtspServer(tmp_path)
    with server.serving(), server.playing(numbered_clip, pace=0.7), opened(server.url) as camera:
        start = frame_of(camera).time
        wait_until(lambda: time.monotonic() > start + 5)
        # Without its pace learned, no picture would be this fresh from here until a reconnection.
        wait_until(lambda: time.monotonic() - frame_of(camera).time < 0.5)


@pytest.mark.parametrize("slow_step", ["network", "conversion"])
def test_a_camera_whose_frames_are_all_too_old_is_at_fault(slow_step, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_AGE_SECONDS", 0.05)
    monkeypatch.setattr(decoding, "CATCH_UP_SECONDS", 0.2)
    delays = {slow_step: 0.1}

    def captures():
        while True:
            time.sleep(0.01)
            yield time.monotonic() - delays.get("network", 0), lambda: time.sleep(delays.get("conversion", 0))

    camera = Camera(VideoSource("late", captures))
    camera.start()
    wait_until(lambda: camera.next_frame(1) and camera.trouble is faults.TOO_LATE)
    delays.clear()
    wait_until(lambda: camera.next_frame(1) and not camera.trouble)
    camera.stop()


def test_rtsps_takes_a_self_signed_certificate_and_with_a_pin_no_other(tmp_path, numbered_clip, certificate):
    server = RtspServer(tmp_path, certificate)
    with server.serving(), server.playing(numbered_clip):
        assert certificate_of(server.url) == certificate.sha256
        for pin in None, certificate.sha256:
            with opened(server.url, camera_certificate_sha256=pin) as camera:
                assert frame_of(camera).time < frame_of(camera).time
        assert certificate.sha256 in trouble_of(server.url, camera_certificate_sha256=OTHER_CERTIFICATE).cause


def test_https_takes_a_self_signed_certificate_and_with_a_pin_no_other(certificate):
    with WebCamera(certificate=certificate) as device:
        url = f"https://{device.host}/video"
        assert "not the pinned one" in trouble_of(url, camera_certificate_sha256=OTHER_CERTIFICATE).cause
        assert device.requests == []
        for pin in None, certificate.sha256:
            with opened(url, camera_certificate_sha256=pin) as camera:
                camera.first_frame()


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion.TLSv1 is deprecated")
def test_an_ancient_tls_works_but_is_too_weak_to_pin(certificate):
    certificate.is_ancient = True
    with (
        WebCamera(certificate=certificate) as device,
        opened(url := f"https://{device.host}/video") as camera,
    ):
        camera.first_frame()
        assert "firmware" in trouble_of(url, camera_certificate_sha256=certificate.sha256).next_step


def test_a_pinned_camera_is_never_read_in_the_clear(certificate):
    with WebCamera(certificate=certificate) as secure, WebCamera() as plain:
        target = f"http://{plain.host}/video"
        for url in target, f"https://{secure.host}/redirect/{quote(target)}":
            assert "encrypted" in trouble_of(url, camera_certificate_sha256=certificate.sha256).cause
        assert plain.requests == []


def test_a_login_is_not_given_to_a_host_that_the_camera_redirects_to():
    with WebCamera() as first, WebCamera("secret") as other:
        target = quote(f"http://localhost:{other.server_port}/video")
        assert "401" in trouble_of(f"http://me:secret@{first.host}/redirect/{target}").cause


@pytest.mark.parametrize("written", ["{}", " sha256:{} ", "sha256 Fingerprint={}"])
@pytest.mark.parametrize("digits", ["ab" * 32, ":".join(["AB"] * 32), " ".join(["AB"] * 32)])
def test_a_fingerprint_is_taken_as_browsers_and_openssl_show_it(written, digits):
    door = DoorSettings(camera_certificate_sha256=written.format(digits))
    assert door.camera_certificate_sha256 == ":".join(["AB"] * 32)


@pytest.mark.parametrize(
    "setting",
    [{"camera_certificate_sha256": value} for value in ("", "ab" * 20)]
    + [{"camera_aspect": value} for value in ("wide", "16:0", "100:1")]
    + [{"camera_rotation": 45}],
)
def test_a_camera_setting_that_makes_no_sense_is_refused(setting):
    with pytest.raises(ValidationError):
        DoorSettings(**setting)


@pytest.fixture
def marked_clip(tmp_path):
    """Black, with a white top left corner."""
    frame = np.zeros((576, 704, 3), np.uint8)
    frame[:100, :100] = 255
    return write_clip(tmp_path / "marked.mp4", [frame] * 5)


@pytest.mark.parametrize(
    ("settings", "size", "corner"),
    [
        ({"camera_rotation": 90}, (704, 576), (0, -1)),
        ({"camera_rotation": 180}, (576, 704), (-1, -1)),
        ({"camera_aspect": "16:9"}, (576, 1024), (0, 0)),
        ({"camera_aspect": "1:1"}, (704, 704), (0, 0)),
        ({"camera_aspect": "16:9", "camera_rotation": 270}, (1024, 576), (-1, 0)),
    ],
)
def test_the_picture_is_stretched_and_then_turned_clockwise(marked_clip, settings, size, corner):
    with opened(marked_clip, **settings) as camera:
        image = camera.first_frame().image
    assert image.shape[:2] == size
    assert image[corner].min() > 200


def test_pixels_that_are_declared_not_square_are_made_so(tmp_path, marked_clip):
    server, squeezed = RtspServer(tmp_path), tmp_path / "squeezed.mp4"
    command = [program("ffmpeg"), "-v", "error", "-i", marked_clip, "-vf", "setdar=16/9", squeezed]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    with server.serving(), server.playing(squeezed):
        for address in squeezed, server.url:
            with opened(address) as camera:
                assert frame_of(camera).image.shape[:2] == (576, 1024)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("http://me:hunter2@{locked}/video", "user name or password"),
        ("http://{open}/hunter2", "no stream at that path"),
        ("http://{open}/page", "a web page"),
        ("http://{open}/playlist", "HLS"),
        ("http://{open}/half-a-photo", "not video"),
        ("http://{open}/redirect/file%3A%2Fclip.mp4", "not video"),
        ("https://{open}/video", "no encrypted connection"),
        ("rtsps://{open}/video", "no encrypted connection"),
        ("http://me:hunter2@{closed}/", "refused the connection"),
        ("rtsp://me:hunter2@{closed}/", "refused the connection"),
        ("rtsp://{silent}/", "does not answer"),
        ("http://{silent}/", "does not answer"),
        ("rstp://me:hunter2@{closed}/", "not understood"),
    ],
)
def test_each_failure_has_its_own_cause_and_a_next_step(address, cause, monkeypatch, capfd):
    if "silent" in address:
        monkeypatch.setattr(decoding, "STREAM_TIMEOUT", 0.3)
    with WebCamera("x") as locked, WebCamera() as device, socket.create_server(("127.0.0.1", 0)) as silent:
        device.pages = {"page": b"\n<html>", "playlist": b"#EXTM3U\n", "half-a-photo": device.jpeg[:50]}
        hosts = {"closed": f"127.0.0.1:{free_port()}", "silent": f"127.0.0.1:{silent.getsockname()[1]}"}
        address = address.format(locked=locked.host, open=device.host, **hosts)
        with opened(address) as camera, pytest.raises(CameraError) as failure:
            camera.first_frame()
    assert cause in failure.value.cause
    assert failure.value.next_step in camera.fault
    assert "hunter2" not in camera.fault + "".join(capfd.readouterr())


def test_an_unknown_name_and_an_unknown_error_are_told_without_their_text():
    assert "name is not known" in faults.diagnose(socket.gaierror(-2, "Name or service not known")).cause
    assert "hunter2" not in str(faults.diagnose(ValueError("rtsp://me:hunter2@cam")))


def test_reading_a_certificate_says_why_it_cannot():
    with pytest.raises(UserError, match="Only an https"):
        certificate_of("http://127.0.0.1/")
    with pytest.raises(UserError, match="refused the connection"):
        certificate_of(f"https://127.0.0.1:{free_port()}/")
