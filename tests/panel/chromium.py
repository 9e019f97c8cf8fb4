"""Chromium, with a clip for its camera."""

from contextlib import contextmanager

import av
import pytest

from accessctl.demo.visitors import visitor
from tests.media import scene
from tests.support import program

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}


def write_camera_clip(path, person, numbers):
    """Each photo shows for a second. Y4M is the format that Chromium plays as a camera."""
    with av.open(str(path), "w", format="yuv4mpegpipe") as container:
        stream = container.add_stream("wrapped_avframe", 2)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = 640, 480, "yuv420p"
        for number in numbers:
            for _ in range(2):
                frame = av.VideoFrame.from_ndarray(scene((visitor(person, number), 200, 100)), "bgr24")
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@contextmanager
def chromium(camera_clip=None):
    executable = program("chromium")
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    flags += [f"--use-file-for-fake-video-capture={camera_clip}"] if camera_clip else []
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=flags)


def new_page(browser, address, faults, **options):
    """Script errors and breaches of the content security policy are added to ``faults``."""
    page = browser.new_context(base_url=address, **options).new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    return page
