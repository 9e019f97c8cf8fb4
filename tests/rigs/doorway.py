"""A running service whose cameras show whoever a test sends."""

from contextlib import contextmanager

from accessctl.demo.visitors import StagedCamera, visitor
from accessctl.service.service import Service
from accessctl.site import log
from accessctl.store import events
from accessctl.store.events import Kind
from tests.support import wait_until

STILLS = 'visit.liveness = "off"'


class Doorway(Service):
    def __init__(self, site, staged):
        self.cameras = {door: StagedCamera() for door in staged}
        self.told = []
        super().__init__(site, cameras=self.cameras)
        self.listeners.append(self.told.append)

    @contextmanager
    def standing(self, person, door="front"):
        self.cameras[door].picture = visitor(person)
        yield
        self.cameras[door].picture = None
        wait_until(lambda: (view := self.doors[door].lookout.view) and not view.scene.visitors)

    def visit(self, person, door="front"):
        """The decision, once the relay has answered."""
        seen = len(self.told)
        with self.standing(person, door):
            return wait_until(lambda: [event for event in self.told[seen:] if event.kind is Kind.VISIT])[0]

    def alarm(self, name):
        return next((alarm.message for alarm in self.alarms.active() if alarm.name == name), None)

    def logged(self, kind):
        return [event for event in log.everything(self.site, events.EVERYTHING) if event.kind is kind]


def doorway(site, config="", staged=("front",)):
    """``config`` goes on from within ``[doors.front]``."""
    site.config_file.write_text(f"[doors.front]\n{STILLS}\n{config}")
    return Doorway(site, staged)
