"""Kills a busy service at random moments, and checks what is left.

    python -m tests.rigs.kills 200

The victim enrolls, suspends, erases, retrains, backs up and unlocks, and says after each that it is
done. Its relay is a serial board, which has no timer, so only the stop hook can lock the door.
"""

import multiprocessing
import random
import sys
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from accessctl.actor import COMMAND_LINE
from accessctl.cli.app import run
from accessctl.service.service import Service
from accessctl.site import log
from accessctl.site.enrollment import enrollment, retraining
from accessctl.site.enrollment.samples import examine
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import erasure, people
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.site.upkeep import backup
from accessctl.store import events
from tests.faces import PEOPLE, photo_path
from tests.rigs.serial_board import SerialBoard

WORK = ("enroll", "suspend", "erase", "retrain", "backup", "unlock")
PHOTOS = 2


def victim(folder, seed, tell):
    rng = random.Random(seed)
    with Service(site := Site(folder)) as service:
        for step in range(10**6):
            everybody = people.everybody(site)
            work = rng.choice(WORK) if len(everybody) > 3 else "enroll"
            person = rng.choice(everybody) if work in ("suspend", "erase") else None
            name = person.name if person else f"{seed}-{step}"
            tell.send(("began", work, name))
            match work:
                case "enroll":
                    photos = [
                        Source.at(photo_path(orl, n + 1))
                        for orl in [rng.choice(PEOPLE)]
                        for n in range(PHOTOS)
                    ]
                    examined = [examine(service.gallery, photo) for photo in photos]
                    enrollment.enroll_new(
                        service.gallery,
                        COMMAND_LINE,
                        name,
                        examined,
                        assurances=Assurances(look_alike=True, same_person=True),
                    )
                case "suspend":
                    people.change(site, COMMAND_LINE, person.id, suspended=True)
                case "erase":
                    erasure.erase(site, COMMAND_LINE, person.id)
                case "retrain":
                    retraining.retrain(service.gallery)
                case "backup":
                    backup.back_up(site, COMMAND_LINE, folder / "backup.zip")
                case "unlock":
                    service.door("front").unlock(COMMAND_LINE)
                    time.sleep(0.03)
            tell.send(("done", work, name))


def stop_hook(folder):
    sys.stderr = sys.stdout = Path("/dev/null").open("w")  # noqa: SIM115
    run(["--site", str(folder), "door", "relock"])


def kill_often(folder, kills):
    """Raises at the first broken promise. Returns counts of what happened."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["accessctl.cli.app", "accessctl.service.service", "tests.faces"])
    rng, counts, promised = random.Random(0), Counter(), {}
    with SerialBoard() as board, closing(Site(folder)) as site:
        lock = f'{{ kind = "serial", port = "{board.port}" }}'
        site.config_file.write_text(f'[doors.front]\ncamera = "absent.mp4"\nlock = {lock}')
        for seed in range(kills):
            hear, tell = processes.Pipe(duplex=False)
            process = processes.Process(target=victim, args=(folder, seed, tell))
            process.start()
            tell.close()
            said = [hear.recv()]
            time.sleep(rng.uniform(0, 0.8))
            assert process.is_alive()
            process.kill()
            process.join()
            with suppress(EOFError):
                while True:
                    said.append(hear.recv())
            counts[f"kills during {said[-1][1]}"] += 1
            counts["kills with the relay on"] += board.orders[-1] == "on"
            counts["changes acknowledged"] += _note_promises(said, promised)
            hook = processes.Process(target=stop_hook, args=(folder,))
            hook.start()
            hook.join()
            assert board.orders[-1] == "off"
            _check(site, board, promised)
        LiveGallery(site)
        return counts + Counter(kills=kills, unlocks=board.orders.count("on"))


def _note_promises(said, promised):
    changes = [(state, work, name) for state, work, name in said if work in ("enroll", "suspend", "erase")]
    for state, work, name in changes:
        if state == "done":
            promised[name] = work
        elif work == "erase":
            promised.pop(name, None)  # Until it is acknowledged, either outcome is right.
    return sum(state == "done" for state, _, _ in changes)


def _check(site, board, promised):
    site.db.verify()
    present = {person.name: person for person in people.everybody(site)}
    assert all(person.faces == PHOTOS for person in present.values())
    for name, work in promised.items():
        assert (name in present) == (work != "erase")
        assert work != "suspend" or present[name].suspended
    assert sum(event.allowed for event in log.everything(site, events.EVERYTHING)) >= board.orders.count("on")
    if (site.folder / "backup.zip").exists():
        with zipfile.ZipFile(site.folder / "backup.zip") as archive:
            assert archive.testzip() is None
    # An erasure that was begun but not acknowledged is finished here, as the service would on starting.
    erasure.finish_erasures(site)
    site.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for what, count in sorted(kill_often(Path(scratch), int(sys.argv[1])).items()):
            print(f"{count:6} {what}")
