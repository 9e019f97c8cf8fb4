"""Times a site on PostgreSQL, by the clock. Not a test.

python -m tests.store.postgres_speed PEOPLE EVENTS
"""

import io
import statistics
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import tests.conftest  # noqa: F401  (one thread for each numerical library, as in the service)
from accessctl.__main__ import collect_garbage_seldom
from accessctl.actor import COMMAND_LINE
from accessctl.site.people.roster import merge
from accessctl.site.people.roster.sheet import read_sheet
from accessctl.site.reports import catalogue, counting
from accessctl.site.site import Site
from accessctl.site.upkeep import backup, moving
from tests.panel.running import running
from tests.rigs.postgres import Cluster
from tests.site.roster_speed import roster

RUNS = 7
PAGES = """
    / /people /people?skip={last} /people?q=99 /log /log?before=100 /log?door=front&outcome=refused
    /log?outcome=alarm /log?until=300d /log?person=7&outcome=refused
"""

# A year of entries, of which one in eight is a stranger's refusal and one in forty a member's.
_LOG = """
    WITH RECURSIVE counter(n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < :events)
    INSERT INTO events
        (id, time, door, kind, outcome, reason, person_id, recognized, decided_by, cover, opened)
    SELECT hex(randomblob(16)), datetime('now', -(31e6 * (:events - n) / :events) || ' seconds') || '.000000',
        'front', 'visit', iif(n % 8 AND n % 40 <> 1, 'granted', 'refused'), 'a reason', people.id, n % 8 > 0,
        '', '', 0
    FROM counter LEFT JOIN people ON n % 8 AND people.rowid = 1 + n * 2654435761 / 97 % :people
"""


def show(what, work, runs=1):
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    print(f"{what:44} {1000 * statistics.median(seconds):8.0f} ms", flush=True)


def take_in(site, people, year):
    sheet = "\n".join(map(",".join, roster(people, year))).encode()
    merge.apply(site, COMMAND_LINE, read_sheet(io.BytesIO(sheet), site.zone))


def time_site(folder, server, people, events):
    with closing(Site(folder)) as site:
        take_in(site, people, 2030)
        with site.db.write() as connection:
            connection.exec_driver_sql("PRAGMA cache_size = -500000")
            connection.exec_driver_sql(_LOG, {"people": people, "events": events})
    site.config_file.write_text(f'database = "{server.new_database()}"\ntime_zone = "Europe/Prague"')
    with closing(Site(folder)) as site:
        show("moving from SQLite", partial(moving.move_to_server, site, COMMAND_LINE))
        show("counting the whole log, once", partial(counting.catch_up, site))
        with running(site) as panel:
            admin = panel.signed_in()
            reports = [
                f"/reports?report={name}" + "&since=365d" * ("since" in one.options)
                for name, one in catalogue.REPORTS.items()
            ]
            for page in (*PAGES.format(last=people - 50).split(), *reports):
                show(page, lambda page=page: admin.get(page).raise_for_status(), RUNS)
        show("a backup", partial(backup.back_up, site, COMMAND_LINE, folder / "saved.zip"))


def time_imports(folder, server, people):
    with closing(Site(folder)) as site:
        site.config_file.write_text(f'database = "{server.new_database()}"')
        assert site.id
        for case, year in (("adds everybody", 2030), ("changes nobody", 2030), ("changes everybody", 2031)):
            show(f"an import that {case}", partial(take_in, site, people, year))


if __name__ == "__main__":
    collect_garbage_seldom()
    with tempfile.TemporaryDirectory() as scratch, Cluster(fsync="on", shared_buffers="128MB") as cluster:
        time_imports(Path(scratch) / "new", cluster, int(sys.argv[1]))
        time_site(Path(scratch) / "moved", cluster, *map(int, sys.argv[1:]))
