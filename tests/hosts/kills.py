"""A door host in a process of its own, which keeps unlocking until it is killed."""

import os
import threading
import time
from contextlib import suppress

from accessctl.errors import UnavailableError
from accessctl.site.doors import decisions
from accessctl.site.hosts import link, session
from accessctl.site.site import Site
from accessctl.store.events import Relay
from accessctl.store.hosts import client
from tests.hosts.rig import DoorHost


def run(folder, door, person_id, witness):
    """Each line of ``witness`` is an unlock: the id of its event, written where the lock would move."""
    session.TURN_SECONDS, link.RETRY_SECONDS, client.CALL_TIMEOUT = 0.02, 0.05, 1
    host = DoorHost(Site(folder), None, door)
    unlocks = os.open(witness, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def keep_in_touch():
        while True:
            with suppress(UnavailableError):
                host.link.step()

    host.site.db  # noqa: B018
    threading.Thread(target=keep_in_touch, daemon=True).start()
    while True:
        if (event := host.ask(person_id)).relay:
            os.write(unlocks, f"{event.id}\n".encode())
            decisions.note_answer(host.site, event.with_relay(Relay.FIRED))
        time.sleep(0.02)
