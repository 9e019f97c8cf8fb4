"""The program as users meet it: commands, the service's process, and the API."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
from PIL import Image as Pillow

from accessctl.actor import COMMAND_LINE
from accessctl.bench.speed.doors import busy_clip
from accessctl.bench.speed.figures import Figure, elapsed, on_cores, process_status, spread
from accessctl.bench.speed.workbench import Workbench, fitted
from accessctl.errors import UserError
from accessctl.site.people import erasure, people
from accessctl.site.site import Site

_PHONE_PHOTO = (3000, 4000)


def quick_commands(bench: Workbench) -> Iterator[Figure]:
    with bench.site(bench.usual_people) as site:
        for command in ("--help", "people", "log"):
            yield spread("Quick commands", command, elapsed(partial(_run, site, command), bench.scaled(15)))


def growth(bench: Workbench) -> Iterator[Figure]:
    """Whole commands, start-up included, at the usual size and at ten times it."""
    photos = _phone_photos(bench, bench.scaled(10))
    for size in (bench.usual_people, 10 * bench.usual_people):
        with bench.site(size) as site, on_cores(2):
            commands: dict[str, list[str | Path]] = {
                "identify a 12-megapixel photo": ["identify", photos[0]],
                f"identify {len(photos)} of them": ["identify", *photos],
                f"enroll {len(photos)} of them": [
                    "enroll",
                    "--look-alike",
                    "--same-person",
                    "Phone",
                    *photos,
                ],
                "retrain": ["retrain"],
                "backup": ["backup", bench.folder / "backup.zip"],
            }
            for name, arguments in commands.items():
                yield Figure(f"{size:,} people", name, "s", elapsed(partial(_run, site, *arguments))[0])
            erasure.erase(site, COMMAND_LINE, people.named(site, "Phone").id)
            yield from _api(bench, site, f"{size:,} people", photos[0])


def footprint(bench: Workbench) -> Iterator[Figure]:
    seconds = bench.scaled(20)
    config = f"doors.front.camera = '{busy_clip(bench, seconds, 640, 480)}'"
    for size in (bench.usual_people, bench.many_people):
        with bench.site(size, config) as site, on_cores(2):
            start = time.perf_counter()
            with _serving(site) as (pid, _):
                work = f"The service with {size:,} people and a busy door"
                yield Figure(work, "ready in", "s", time.perf_counter() - start)
                time.sleep(seconds)
                yield Figure(work, "memory at its peak", "MB", process_status("VmHWM", pid) / 1000)


def _api(bench: Workbench, site: Site, work: str, photo: Path) -> Iterator[Figure]:
    token = _run(site, "admin", "token", "add", f"speed {time.time_ns()}", "--role", "admin").strip()
    headers = {"Authorization": f"Bearer {token}"}
    with (
        _serving(site) as (_, address),
        httpx.Client(base_url=address, headers=headers, trust_env=False) as api,
    ):
        requests = {
            "API: a page of people": lambda: api.get("/api/v1/people").raise_for_status(),
            "API: identify a 12-megapixel photo": lambda: api.post(
                "/api/v1/identify", files={"photo": photo.read_bytes()}
            ).raise_for_status(),
        }
        for name, request in requests.items():
            yield spread(work, name, elapsed(request, bench.scaled(20)))


def _phone_photos(bench: Workbench, count: int) -> list[Path]:
    """Enlarged, with grain so that they are as costly to decode as a phone's."""
    grain = Pillow.effect_noise(_PHONE_PHOTO, 40).convert("RGB")
    paths = [bench.folder / f"phone-{number}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        face = Pillow.fromarray(fitted(bench.crowd.probe(number).image, 300, 400)[..., ::-1])
        Pillow.blend(face.resize(_PHONE_PHOTO), grain, 0.08).save(path, quality=92)
    return paths


def command_line(site: Site, *arguments: str | Path) -> list[str | Path]:
    return [sys.executable, "-m", "accessctl", "--site", site.folder, *arguments]


def _run(site: Site, *arguments: str | Path) -> str:
    result = subprocess.run(command_line(site, *arguments), capture_output=True, text=True)
    if result.returncode:
        raise UserError(f"accessctl {arguments[0]} failed: {result.stderr}")
    return result.stdout


@contextmanager
def _serving(site: Site) -> Iterator[tuple[int, str]]:
    with subprocess.Popen(
        command_line(site, "run"), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as service:
        try:
            said = ""
            while not (address := re.search(r"http://[\d.:]+", said)):
                if not (line := service.stderr and service.stderr.readline()):
                    raise UserError(f"The service did not start: {said}")
                said += line
            yield service.pid, address[0]
        finally:
            service.terminate()
