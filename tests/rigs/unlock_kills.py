"""Kills a service in the middle of unlocking, runs the stop hook, and compares the log with the relay.

    python -m tests.rigs.unlock_kills 40

The relay is a serial board, which has no timer, so only the stop hook can lock the door.
"""

import multiprocessing
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from accessctl.actor import COMMAND_LINE
from accessctl.service.service import Service
from accessctl.site import audit, log
from accessctl.site.site import Site
from accessctl.store.events import EVERYTHING, Kind
from tests.rigs.kills import stop_hook
from tests.rigs.serial_board import SerialBoard


def victim(folder, tell):
    with Service(Site(folder)) as service:
        door = service.door("front")
        while True:
            tell.send("began")
            tell.send(door.unlock(COMMAND_LINE).outcome)
            door.lock.relock()


def kill_while_unlocking(folder, kills):
    """Goes on until that many kills have fallen within an unlock. Raises at the first broken promise."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["accessctl.cli.app", "accessctl.service.service", "tests.faces"])
    rng, counts = random.Random(0), Counter()
    with SerialBoard() as board, closing(Site(folder)) as site:
        lock = f'{{ kind = "serial", port = "{board.port}" }}'
        site.config_file.write_text(f'[doors.front]\ncamera = "absent.mp4"\nlock = {lock}')
        while counts["kills during an unlock"] < kills:
            hear, tell = processes.Pipe(duplex=False)
            process = processes.Process(target=victim, args=(folder, tell))
            process.start()
            tell.close()
            said = [hear.recv()]
            time.sleep(rng.uniform(0, 0.2))
            process.kill()
            process.join()
            with suppress(EOFError):
                while True:
                    said.append(hear.recv())
            counts["kills"] += 1
            counts["kills during an unlock"] += said[-1] == "began"
            counts["kills with the relay on"] += board.orders[-1:] == ["on"]
            counts["unlocks reported as granted"] += said.count("granted")
            hook = processes.Process(target=stop_hook, args=(folder,))
            hook.start()
            hook.join()
            assert (hook.exitcode, board.orders[-1]) == (0, "off")
            logged = _check(site, board.orders.count("on"), counts["unlocks reported as granted"])
        return counts + logged + Counter({"times that the relay was switched on": board.orders.count("on")})


def _check(site, switched_on, reported):
    site.db.verify()
    outcomes = Counter(
        event.outcome for event in log.everything(site, EVERYTHING) if event.kind is Kind.REMOTE
    )
    assert reported <= outcomes["granted"] <= switched_on <= outcomes["granted"] + outcomes["unconfirmed"]
    assert len(audit.latest(site, COMMAND_LINE, 10**6)) == outcomes.total()
    site.close()
    return Counter({f"log entries that are {outcome}": count for outcome, count in outcomes.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for what, count in sorted(kill_while_unlocking(Path(scratch), int(sys.argv[1])).items()):
            print(f"{count:6} {what}")
