"""Measures the panel on a large site, and what a busy panel costs a door. Not a test.

    python -m tests.panel.scale [pages | door]

The clients that keep the panel busy are another process, which shares the cores but not the interpreter.
"""

import io
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import tests.conftest  # noqa: F401  (one thread for each numerical library, as in the service)

# isort: split
import cv2
import httpx

from accessctl.__main__ import collect_garbage_seldom
from accessctl.actor import COMMAND_LINE
from accessctl.demo.visitors import visitor
from accessctl.site.enrollment import folders
from accessctl.site.people import people
from accessctl.site.people.roster import merge, sheet
from accessctl.site.reports import counting
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.vision.photos import encode_jpeg
from tests import faces
from tests.panel.running import running

PEOPLE, EVENTS, TRAIL = 10_000, 1_000_000, 50_000
VISITS, VIEWERS, UPLOADERS = 12, 8, 2


def fill(site):
    """People come from a roster and have no faces. The log covers a year."""
    chance, started = random.Random(0), time.perf_counter()
    rows = "".join(f"Person {number},Group {number % 20}\n" for number in range(PEOPLE))
    merge.apply(site, COMMAND_LINE, sheet.read_sheet(io.BytesIO(f"Name,Groups\n{rows}".encode()), UTC))
    print(f"Importing {PEOPLE:,} people: {time.perf_counter() - started:.1f} s")
    ids, now = [person.id for person in people.everybody(site)], datetime.now(UTC).replace(tzinfo=None)

    def events():
        for number in range(EVENTS):
            when = str(now - timedelta(days=364) * (1 - number / EVENTS))
            granted = ("granted", "recognized", chance.choice(ids), True)
            yield (f"{number:032x}", when, *(granted if number % 8 else ("refused", "unknown", None, False)))

    with site.db.write() as connection:
        connection.exec_driver_sql("PRAGMA cache_size = -500000")
        connection.connection.executemany(
            "INSERT INTO events (id, time, outcome, reason, person_id, recognized, door, kind, decided_by, "
            "cover, opened) VALUES (?, ?, ?, ?, ?, ?, 'front', 'visit', '', '', 0)",
            events(),
        )
        connection.connection.executemany(
            "INSERT INTO audit_log (time, actor, action, person_id, detail) "
            "VALUES (?, 'admin', 'renamed', ?, '')",
            ((str(now), chance.choice(ids)) for _ in range(TRAIL)),
        )
    counting.catch_up(site)  # Or the service would do it while the pages are timed.
    site.close()
    return ids[0]


def time_pages(panel, person):
    admin, script = panel.signed_in(), panel.script()
    pages = f"""
        / /start /people /people?skip={PEOPLE - 50} /people?q=99 /people?q=nobody /people/{person}
        /people/{person}/enroll /log /log?before=100 /log?outcome=alarm /log?door=front&outcome=refused
        /log?person=Person+7&outcome=refused /log?until=300d /log/500000 /rules /model /admins /admins/audit
        /api/v1/people /api/v1/events /api/v1/health /api/v1/metrics
    """
    for address in pages.split():
        client = script if "/api/" in address else admin
        times = [client.get(address).raise_for_status().elapsed.total_seconds() for _ in range(15)]
        print(f"{address[:44]:44} {_summary(times)}")
    started, before, first, size = time.perf_counter(), _resident_mb(), None, 0
    with admin.stream("GET", "/log.csv") as export:
        for piece in export.iter_raw():
            first, size = first or time.perf_counter() - started, size + len(piece)
    print(
        f"CSV export: first bytes after {1000 * first:.0f} ms, {size / 1e6:.0f} MB in "
        f"{time.perf_counter() - started:.0f} s, memory {_resident_mb() - before:+.0f} MB"
    )


def pester(address, cookies, headers, person, photo):
    """Live views at ten pictures a second, and uploads and retraining without a pause."""
    client = httpx.Client(base_url=address, cookies=cookies, headers=headers, trust_env=False, timeout=60)

    def repeat(pause, method, path, **options):
        while True:
            with suppress(httpx.HTTPError):
                client.request(method, path, **options)
            time.sleep(pause)

    for _ in range(VIEWERS):
        threading.Thread(target=repeat, args=(0.1, "GET", "/doors/front/view")).start()
    for _ in range(UPLOADERS):
        arguments = (0, "POST", f"/people/{person}/photos")
        threading.Thread(target=repeat, args=arguments, kwargs={"files": {"file": photo}}).start()
    threading.Thread(target=repeat, args=(1.5, "GET", "/")).start()
    repeat(0.3, "POST", "/model/retrain")


def time_door(panel):
    """From the capture of the frame that decides a visit until the decision is on disk."""
    photos = [(f"ORL {n}", [Source.at(faces.photo_path(n, k)) for k in range(1, 8)]) for n in faces.PEOPLE]
    list(folders.enroll_many(panel.service.gallery, COMMAND_LINE, photos))
    door, admin, delays = panel.service.door("front"), panel.signed_in(), []
    attempt = door.controller.submit

    def timed(*arguments):
        event = attempt(*arguments)
        delays.append(time.monotonic() - door.lookout.view.frame.time)
        return event

    def measure(label):
        delays.clear()
        visits = [panel.visit(faces.PEOPLE[number % 3]) for number in range(VISITS)]
        print(f"{label}: deciding frame to decision {_summary(delays)}")
        print(f"{label}: first frame to deciding frame {_summary([visit.seconds for visit in visits])}")
        pages = [admin.get("/log").elapsed.total_seconds() for _ in range(15)]
        print(f"{label}: the log page {_summary(pages)}")

    door.controller.submit = timed
    measure("Idle")
    twelve_megapixels = encode_jpeg(cv2.resize(visitor(40), (3000, 4000)))
    person = people.named(panel.site, "ORL 40").id
    arguments = (panel.address, dict(admin.cookies), dict(admin.headers), person, twelve_megapixels)
    clients = multiprocessing.get_context("spawn").Process(target=pester, args=arguments)
    clients.start()
    try:
        time.sleep(3)
        measure("Busy")
    finally:
        clients.kill()


def _summary(seconds):
    return f"median {1000 * statistics.median(seconds):4.0f} ms, worst {1000 * max(seconds):4.0f} ms"


def _resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main(parts):
    for part in parts:
        print(f"Load on the machine: {os.getloadavg()[0]:.1f}")
        with tempfile.TemporaryDirectory() as folder, closing(Site(Path(folder))) as site:
            person = fill(site) if part == "pages" else None
            with running(site) as panel:
                time_pages(panel, person) if person else time_door(panel)


if __name__ == "__main__":
    collect_garbage_seldom()
    main(sys.argv[1:] or ["door", "pages"])
