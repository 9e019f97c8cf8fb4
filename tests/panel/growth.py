"""Times the features for managing a site, by page, API and command, at two sizes. Not a test.

    python -m tests.panel.growth

Figures are milliseconds of processor time, less the start of a command. Everything is ten times as many
at the larger site, so work that lists everything may grow ten times, and no other should grow much.
"""

import io
import random
import shlex
import tempfile
import time
from collections import defaultdict
from contextlib import closing, redirect_stderr, redirect_stdout
from datetime import UTC, date, timedelta
from functools import partial
from pathlib import Path

import tests.conftest  # noqa: F401  (one thread for each numerical library, as in the service)
from accessctl.__main__ import collect_garbage_seldom
from accessctl.actor import COMMAND_LINE
from accessctl.cli.app import run
from accessctl.site.invitations import links
from accessctl.site.passes import passes
from accessctl.site.people import people, rules
from accessctl.site.people.roster import merge, sheet
from accessctl.site.site import Site
from tests.panel.running import running

SIZES = (150, 1500)
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]

PAGES = """
    / /people /people?q=ka /people/{person} /rules /passes /passes/{pass_id} /invitations /alerts /doors
    /api/v1/people/{person}/access /api/v1/groups /api/v1/hours /api/v1/holidays /api/v1/door-rules
    /api/v1/passes /api/v1/invitations /api/v1/alerts /api/v1/health /api/v1/metrics
"""
COMMANDS = [
    "people list",
    "people show M1",
    "people set M1 --email one@example.org",
    "groups list",
    "groups join 'Group 1' M3",
    "hours list",
    "holidays list",
    "door list",
    "door hold-open front --until 1h",
    "passes list",
    "passes export 'Visitor 1'",
    "passes add Guest --door front --until 2h",
    "invitations list",
    "invitations make M1",
    "alerts list",
    "enroll --preview --add-new --from-folder {folder}/photos",
]


def names(count, seed):
    chance = random.Random(seed)
    return [" ".join("".join(chance.choices(SYLLABLES, k=k)).title() for k in (3, 4)) for _ in range(count)]


def fill(site, size):
    """A third of the people have lapsed. Each fifteen have a group, with hours, and a holiday."""
    groups = size // 15
    rows = "".join(
        f"{name},M{number},Group {number % groups},{'yes' if number % 3 < 2 else 'no'}\n"
        for number, name in enumerate(names(size, seed=0))
    )
    roster = io.BytesIO(f"Name,Member ID,Groups,Active\n{rows}".encode())
    merge.apply(site, COMMAND_LINE, sheet.read_sheet(roster, UTC))
    for number in range(groups):
        rules.add_rule(
            site, COMMAND_LINE, f"Group {number}", None, rules.read_hours("mon-fri 08:00-17:00"), False
        )
        rules.add_holiday(site, COMMAND_LINE, date.today() + timedelta(days=number + 2), "Closed")  # noqa: DTZ011
    for number in range(size // 3):
        order = passes.Order(f"Visitor {number}", ["front"], passes.PassKind.QR, "2h")
        issued, _ = passes.issue(site, COMMAND_LINE, order)
    return {"person": people.named(site, "M1").id, "pass_id": issued.id}


def command(site, text):
    with redirect_stdout(io.StringIO()), redirect_stderr(said := io.StringIO()):
        try:
            run(["--site", str(site.folder), *shlex.split(text)])
        except SystemExit as ended:
            assert not ended.code, (text, said.getvalue())


def work_at(panel, size):
    """Each piece of work by name, and whether it can be repeated."""
    site, admin, script = panel.site, panel.signed_in(), panel.script()
    known = fill(site, size) | {"folder": site.folder}
    files = [f"{name}.jpg" for name in names(size // 2, seed=0) + names(size // 2, seed=1)]
    (site.folder / "photos").mkdir()
    for file in files:
        (site.folder / "photos" / file).touch()

    def request(method, address, **options):
        client = script if "/api/" in address else admin
        return lambda: client.request(method, address, **options).raise_for_status()

    invite = partial(links.invite, site, COMMAND_LINE, panel.address, [f"M{n}" for n in range(0, size, 3)])
    yield "invite a third of the people", invite
    yield (
        "POST /api/v1/photos/preview",
        request("POST", "/api/v1/photos/preview", json={"files": files, "add_new": True}),
    )
    for address in PAGES.split():
        yield f"GET {address}", request("GET", address.format(**known))
    for text in COMMANDS:
        yield text, partial(command, site, text.format(**known))


def milliseconds(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def main():
    figures = defaultdict(list)
    for size in SIZES:
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Site(Path(folder))) as site,
            running(site) as panel,
        ):
            panel.service.door("front").stop()  # Its frames would be counted too.
            for name, work in work_at(panel, size):
                figures[name].append(min(milliseconds(work) for _ in range(2)))
    print(f"{'People':66}", *(f"{size:7,}" for size in SIZES))
    for name, (usual, large) in figures.items():
        print(f"{name:66} {usual:7.0f} {large:7.0f} {large / usual:5.1f}x")


if __name__ == "__main__":
    collect_garbage_seldom()
    main()
