"""A new user sets up a real door in the browser, and never touches a file."""

import re
import tomllib
from contextlib import ExitStack, closing

import pytest

from accessctl import shipped
from accessctl.panel.server import serving
from accessctl.service.service import Service
from accessctl.site import log
from accessctl.site.log import EVERYTHING
from accessctl.site.site import Site
from tests.panel.chromium import DESKTOP, PHONE, chromium, new_page
from tests.panel.running import PASSWORD
from tests.panel.test_browser import follow
from tests.rigs.servers import RtspServer
from tests.rigs.web import WebDevice
from tests.support import shared, wait_until

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

SLOW = 600
"""On a busy machine the door sees few frames. So it is waited for on pages that have no live view."""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def save(page, button="Save"):
    with page.expect_navigation(timeout=60_000):
        press(page, button)


def drag(page, start, end):
    """Between two points of the picture, given as shares of it."""
    box = page.locator("#frame").bounding_box()
    for (across, down), then in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
        then()


@pytest.fixture
def first_run(tmp_path, monkeypatch, mirror):
    """The shipped settings, but for a free port, and this machine in place of the networks' publishers."""
    mirror.publish_the_real_ones()
    text = shipped.CONFIG.read_text().replace("[panel]\n", "[panel]\nport = 0\n")
    monkeypatch.setattr(shipped, "CONFIG", tmp_path / "shipped.toml")
    shipped.CONFIG.write_text(re.sub(r"(\[networks\].*\n)", rf'\1mirror = "{mirror.url}/good"\n', text))
    with closing(Site(tmp_path / "new")) as site, Service(site) as service, serving(service) as console:
        service.fetcher.fetch_automatically()
        yield site, re.search(r"http\S+", console[-1])[0]


def test_from_first_run_to_a_member_opening_an_http_relay_from_an_rtsp_camera(first_run, tmp_path):
    site, link = first_run
    clip, camera, faults = shared("faces/clips/live/0012_01_07_03.mp4"), RtspServer(tmp_path), []
    with ExitStack() as stack:
        relay = stack.enter_context(WebDevice())
        stack.enter_context(camera.serving())
        stack.enter_context(camera.playing(clip, "-vf", "hflip,vflip"))  # It hangs from the ceiling.
        page = new_page(stack.enter_context(chromium()), link, faults, viewport=DESKTOP)

        page.goto(link)
        page.get_by_label("Your name").fill("Manager")
        page.locator("[name=password]").fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        press(page, "Create admin")

        follow(page, "Set up the camera")
        page.get_by_role("combobox", name="Camera").select_option("network")
        page.get_by_label("Stream address").fill(f"rtsp://127.0.0.1:{camera.port}/door")
        page.get_by_label("Camera's user name").fill("viewer")
        page.get_by_label("Camera's password").fill("a wrong one")
        press(page, "Use this camera")
        expect(page.locator(".problem")).to_contain_text("refused the user name or password")
        assert site.config_file.read_text() == shipped.CONFIG.read_text()
        page.get_by_label("Camera's password").fill(camera.PASSWORD)
        save(page, "Use this camera")

        expect(page.locator("#advice")).to_contain_text("upside down")
        drag(page, (0.1, 0.15), (0.8, 0.95))
        press(page, "Turn right")
        press(page, "Turn right")
        save(page)
        expect(page.locator("#advice")).to_contain_text(re.compile("is upright.*face is well lit", re.S))

        follow(page, "Next: lock")
        page.get_by_label("Kind of relay").select_option("http")
        page.get_by_label("Address that unlocks").fill(f"http://{relay.host}/on?for={{seconds}}")
        press(page, "Save")
        expect(page.locator(".problem")).to_contain_text("Nothing would relock")
        page.get_by_role("textbox", name="Address that locks").fill(f"http://{relay.host}/off")
        save(page)
        assert "on" not in relay.orders and relay.host not in page.content()
        press(page, "Unlock as a test")
        expect(page.locator("#result")).to_contain_text("the relay took the order")
        wait_until(lambda: relay.orders[-2:] == ["on", "off"])
        expect(page.locator("#state .badge")).to_have_text("Locked")

        # Not enrolled yet, they are a stranger.
        wait_until(lambda: any(event.reason == "unknown" for event in log.latest(site, EVERYTHING, 20)), SLOW)
        for step in ("Next: inputs", "Next: lights", "Next: cards", "Next: entry", "Done"):
            page.set_viewport_size(PHONE)
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], step
            follow(page, step)
        assert relay.orders.count("on") == 1

        follow(page, "Add a person")
        page.get_by_label("Name", exact=True).fill("Ada")
        page.get_by_label("They agree").check()
        press(page, "Continue")
        press(page, "Upload")
        page.locator("#files").set_input_files(sorted(shared("faces/door/nuaa/enroll/0012").iterdir()))
        expect(page.locator("#results .badge").last).to_have_text("Accepted")
        wait_until(lambda: relay.orders.count("on") >= 2, SLOW)
        follow(page, "Dashboard")
        expect(page.locator("#latest li", has_text=re.compile("Ada.*Granted", re.S)).first).to_be_visible()

    assert not faults
    text = site.config_file.read_text()
    door = tomllib.loads(text)["doors"]["front"]
    assert (door["camera_rotation"], list(door["visit"])) == (180, ["zone"])
    assert door["visit"]["zone"] == pytest.approx([0.2, 0.05, 0.9, 0.85], abs=0.01)
    assert re.findall("#.*", text) == re.findall("#.*", shipped.CONFIG.read_text())
