"""Kills enrollment, erasure, backup, restore and migration at random moments, and checks what is left.

    python -m tests.rigs.data_kills 30

Each round starts from the same site. A kill counts only if it came after the work began and before it ended.
The site must then be as it was before the work or as it is after it, and doing the work again must succeed.
"""

import logging
import multiprocessing
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from accessctl.actor import COMMAND_LINE
from accessctl.site import audit
from accessctl.site.enrollment import enrollment
from accessctl.site.enrollment.samples import examine
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import erasure, people
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.site.upkeep import archive, backup
from accessctl.site.upkeep.restore import restore
from accessctl.store import migrations
from tests.faces import photo_path
from tests.upgrade.old_site import assert_whole, unpack_fixture

PHOTOS = 3


class Work:
    """``prepare`` runs once, ``run`` is killed, and ``is_done`` checks the site and tells its state."""

    def warm_up(self, site):
        assert site.db


class Enrollment(Work):
    def prepare(self, site):
        gallery = LiveGallery(site)
        self.files = [examine(gallery, Source.at(photo_path(6, n + 1))) for n in range(PHOTOS)]

    def warm_up(self, site):
        self.gallery = LiveGallery(site)

    def run(self, site):
        enrollment.enroll_new(self.gallery, COMMAND_LINE, "Newcomer", self.files)

    def is_done(self, site):
        faces = [person.faces for person in people.everybody(site) if person.name == "Newcomer"]
        assert faces in ([], [PHOTOS]) and audited(site, "enrolled photos") == len(faces)
        return bool(faces)


class Erasure(Work):
    def prepare(self, site):
        self.id = people.named(site, "Zoë").id

    def run(self, site):
        erasure.erase(site, COMMAND_LINE, self.id)

    def is_done(self, site):
        erasure.finish_erasures(site)  # As the service does when it starts.
        site.db.clear_traces()
        done = people.name_of(site, self.id) is None
        assert (
            done == (self.id in erasure.erased_ids(site.gallery_folder)) == audited(site, "erased a person")
        )
        assert done == ("Zoë".encode() not in site.database_file.read_bytes())
        return done


class Backup(Work):
    def prepare(self, site):
        people.add(site, COMMAND_LINE, "Later")

    def run(self, site):
        backup.back_up(site, COMMAND_LINE, site.folder.parent / "backup.zip")

    def is_done(self, site):
        """The file is the earlier backup or the new one, and either restores."""
        with tempfile.TemporaryDirectory() as folder, closing(Site(Path(folder))) as new:
            restore(new, COMMAND_LINE, site.folder.parent / "backup.zip")
            assert people.count(new) in (3, 4)
            return people.count(new) == 4


class Restore(Work):
    def prepare(self, site):
        people.add(site, COMMAND_LINE, "Later")
        people.change(site, COMMAND_LINE, people.named(site, "Zoë").id, suspended=True)
        erasure.erase(site, COMMAND_LINE, people.named(site, "Banned").id)

    def run(self, site):
        assert not restore(site, COMMAND_LINE, site.folder.parent / "backup.zip").locked_down

    def is_done(self, site):
        names = [person.name for person in people.everybody(site)]
        assert (
            names in (["Later", "Visitor", "Zoë"], ["Visitor", "Zoë"]) and people.named(site, "Zoë").suspended
        )
        assert audited(site, "restored a backup") == ("Later" not in names)
        return "Later" not in names


class Migration(Work):
    def prepare(self, site):
        """The site stays as the old code left it."""

    def warm_up(self, site):
        """Opening the database is the work."""

    def run(self, site):
        assert site.db

    def is_done(self, site):
        """Opening it finishes the migration, and backs it up again if that had not been committed."""
        folder = archive.spare_folder(site)
        before = set(folder.glob("accessctl*.zip"))
        assert_whole(site, site.folder.parent)
        with site.db.read() as connection:
            assert migrations.revision_of(connection) == migrations.known_revisions()[-1]
        after = set(folder.glob("accessctl*.zip"))
        assert after
        return after == before


WORKS = (Enrollment, Erasure, Backup, Restore, Migration)


def audited(site, action):
    return sum(entry.action == action for entry in audit.latest(site, COMMAND_LINE, 100))


def victim(work, folder, tell):
    logging.disable()
    work.warm_up(site := Site(folder / "site"))
    tell.send(time.monotonic())
    work.run(site)
    tell.send(time.monotonic())
    time.sleep(60)


def interrupt(work, folder, delay):
    """Returns how long the work took, or None if it was killed before it ended."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(
        [
            "tests.upgrade.old_site",
            "accessctl.site.upkeep.restore",
            "accessctl.site.enrollment.enrollment",
            "tests.faces",
            "alembic.command",
            "accessctl.cli.app",
        ]
    )
    hear, tell = processes.Pipe(duplex=False)
    process = processes.Process(target=victim, args=(work, folder, tell))
    process.start()
    tell.close()
    began = hear.recv()
    hear.poll(delay)
    assert process.is_alive()
    process.kill()
    process.join()
    try:
        return hear.recv() - began
    except EOFError:
        return None


def kill_during(kind, folder, kills):
    """Raises at the first broken promise. Returns how many kills left the work undone, and how many done."""
    work, rng, counts, duration = kind(), random.Random(0), Counter(), None
    unpack_fixture(folder / "start")
    with closing(Site(folder / "start" / "site")) as site:
        work.prepare(site)
    while counts.total() < kills:
        shutil.rmtree(folder / "round", ignore_errors=True)
        shutil.copytree(folder / "start", folder / "round")
        took = interrupt(work, folder / "round", rng.uniform(0, duration) if duration else 600)
        duration = took or duration
        with closing(Site(folder / "round" / "site")) as site:
            done = work.is_done(site)
            site.db.verify()
            assert done or not took, "acknowledged work was lost"
            if not done:
                again = kind()
                vars(again).update(vars(work))
                again.warm_up(site)
                again.run(site)
                assert work.is_done(site)
        if not took:
            counts["done" if done else "undone"] += 1
    return counts


if __name__ == "__main__":
    logging.disable()
    for kind in WORKS:
        with tempfile.TemporaryDirectory() as scratch:
            print(kind.__name__, dict(kill_during(kind, Path(scratch), int(sys.argv[1]))), flush=True)
