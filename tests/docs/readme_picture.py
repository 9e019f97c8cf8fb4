"""Makes the README's picture: the real panel, while a door lets in a drawn member. Not a test.

    python -m tests.docs.readme_picture

The door really finds, recognizes and admits the drawing. It uses the blink test, which an animation can pass,
and not the default test. Only the log's earlier entries are sample data.
"""

import io
import itertools
import random
import tempfile
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from accessctl.actor import COMMAND_LINE, Role
from accessctl.hardware.camera import Camera
from accessctl.hardware.video import VideoSource
from accessctl.panel.server import serving
from accessctl.service.service import Service
from accessctl.site import log
from accessctl.site.enrollment.folders import enroll_many
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import people
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.site.staff import admins
from accessctl.site.upkeep import checklist
from accessctl.store.events import Event, Kind, Outcome, Relay
from accessctl.vision.photos import read_photo
from tests.docs.manual import ROOT
from tests.panel.chromium import chromium
from tests.panel.running import PASSWORD

DRAWING, PICTURE = Path(__file__).with_name("doorstep.svg"), ROOT / "docs/panel.png"
MEMBER, OTHERS = "Ann Lee", ("Bo Chen", "Cy Fox", "John Smith")
FRAMES_A_SECOND = 15
HOUR_OF_DAY = 19
SETTLING_MILLISECONDS = 4000
"""Until the dashboard shows the camera's steady frame rate."""
CONFIG = """
time_zone = "Etc/GMT{offset:+d}"
panel.port = 0
[doors.front]
name = "Front door"
unlock_seconds = 60
visit.liveness = "blink"
"""


def draw(page, tilt=0, shut=0):
    """A PNG of the drawing, with the head tilted by some degrees, and the eyes from 0 (open) to 1 (shut)."""
    upper_lid = f"M16 2Q35 {44 * shut - 24} 55 1"
    for part, attribute, value in (
        ("#head", "transform", f"rotate({tilt} 0 90)"),
        ("#lashes", "d", upper_lid),
        ("#eye", "d", f"{upper_lid}Q35 {max(16, 44 * shut - 24)} 16 2Z"),
    ):
        page.locator(part).evaluate("(part, change) => part.setAttribute(...change)", [attribute, value])
    return io.BytesIO(page.screenshot())


def blinking_camera(page, admitted):
    """The drawing blinks until it is let in. Without some noise, the camera would count as frozen."""
    opened, *closing_eyes = (read_photo(draw(page, shut=share)) for share in (0, 0.25, 0.5, 0.7, 0.9))
    noise = np.random.default_rng(0).integers(0, 3, (5, *opened.shape), np.uint8)

    def captures():
        for number, frame in enumerate(itertools.cycle([opened] * 12 + closing_eyes + closing_eyes[::-1])):
            time.sleep(1 / FRAMES_A_SECOND)
            shown = opened if admitted.is_set() else frame
            yield time.monotonic(), partial(cv2.add, shown, noise[number % len(noise)])

    return Camera(VideoSource("a drawing", captures))


def log_a_sample_day(site):
    chance, now = random.Random(4), datetime.now(UTC)
    members = itertools.cycle([people.add(site, COMMAND_LINE, name).id for name in OTHERS])
    for number, hours_ago in enumerate(
        sorted((chance.triangular(0, 12, 0.5) for _ in range(74)), reverse=True)
    ):
        entry = partial(Event, "front", Kind.VISIT, time=now - timedelta(hours=hours_ago))
        if number % 12 == 11:
            log.record(site, entry(Outcome.REFUSED, "unknown"))
        else:
            log.record(site, entry(Outcome.GRANTED, "recognized", next(members), True, relay=Relay.FIRED))


def photograph_dashboard(browser, address):
    page = browser.new_page(viewport={"width": 1200, "height": 660})
    page.set_default_timeout(120_000)
    page.goto(address)
    page.locator("[name=name]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.locator("#state-front", has_text="Unlocked").wait_for()
    page.locator("#latest li", has_text=MEMBER).filter(has_text="Granted").first.wait_for()
    page.locator("canvas.showing").wait_for()
    page.wait_for_timeout(SETTLING_MILLISECONDS)
    page.screenshot(path=PICTURE)


def main():
    with tempfile.TemporaryDirectory() as folder, closing(Site(Path(folder))) as site, chromium() as browser:
        # A zone in which it is evening, so that the sample day looks the same whenever this runs.
        site.config_file.write_text(
            CONFIG.format(offset=(datetime.now(UTC).hour - HOUR_OF_DAY + 12) % 24 - 12)
        )
        admins.add(site, COMMAND_LINE, "admin", Role.ADMIN, PASSWORD)
        checklist.dismiss(site, COMMAND_LINE)
        log_a_sample_day(site)
        easel = browser.new_page(viewport={"width": 800, "height": 560})
        easel.goto(DRAWING.as_uri())
        photos = [Source(f"tilted by {tilt}", draw(easel, tilt)) for tilt in (-4, -1, 2, 5)]
        for receipt in enroll_many(LiveGallery(site), COMMAND_LINE, [(MEMBER, photos)]):
            assert receipt.accepted, receipt
        admitted = threading.Event()
        service = Service(site, cameras={"front": blinking_camera(easel, admitted)})
        service.listeners.append(lambda event: event.allowed and admitted.set())
        with service, serving(service) as console:
            assert admitted.wait(120), "the door did not let the drawing in"
            photograph_dashboard(browser, console[0].removeprefix("Panel: "))


if __name__ == "__main__":
    main()
