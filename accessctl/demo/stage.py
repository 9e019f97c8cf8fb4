"""Enrolls a few people, and sends visitors through the real service one after another."""

import queue
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from accessctl.actor import COMMAND_LINE
from accessctl.demo.visitors import StagedCamera, orl_photo, visitor
from accessctl.progress import Progress
from accessctl.service.service import Service
from accessctl.site.enrollment import folders
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import people
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.store.events import Event, Kind
from accessctl.vision.disguises import draw_scarf, draw_sunglasses
from accessctl.vision.frame import Image

INTRODUCTION = """\
Eight people are enrolled from the ORL photos (AT&T Laboratories Cambridge). The visitors are other
photos, so liveness is turned OFF at the front door for them. At the side door it is on, and a photo
is refused. That is the blink test: the default test needs networks that the demo does not download.
The locks are simulated.
"""

_CONFIG = """
doors.front = { unlock_seconds = 2, visit.liveness = "off" }
doors.side = { visit.liveness = "blink" }
panel.port = 0
networks.download = "never"
"""
_MEMBERS = (5, 6, 10, 11, 12, 16, 18, 22)
_SUSPENDED, _STRANGER = 22, 26
_ENROLLED_PHOTOS = range(1, 8)
"""Each visitor is that person's photo 8, which is not enrolled."""
_DECISION_TIMEOUT = 3.0


@dataclass(frozen=True)
class Act:
    """One visitor's appearance at one door."""

    title: str
    door: str
    picture: Image


class Stage:
    """A service whose cameras show staged visitors, and the acts to play in front of them."""

    def __init__(self, site: Site) -> None:
        self._cameras = {door: StagedCamera() for door in site.settings.doors}
        self._decisions: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self.service = Service(site, cameras=self._cameras)
        self.service.listeners.append(
            lambda event: self._decisions.put(event) if event.kind is Kind.VISIT else None
        )
        self.acts = [
            Act(f"A member ({_name(5)})", "front", visitor(5)),
            Act(f"A member in drawn sunglasses ({_name(6)})", "front", visitor(6, draw=draw_sunglasses)),
            Act(f"A member in a drawn scarf ({_name(10)})", "front", visitor(10, draw=draw_scarf)),
            Act("A stranger", "front", visitor(_STRANGER)),
            Act(f"A suspended member ({_name(_SUSPENDED)})", "front", visitor(_SUSPENDED)),
            Act(f"A member's photo ({_name(5)}), with liveness on", "side", visitor(5)),
        ]

    def perform(self, act: Act, stop: threading.Event) -> Event | None:
        """Show the visitor until the door decides or the time is up, and then an empty scene."""
        decision = None
        for picture in (act.picture, None):
            self._cameras[act.door].picture = picture
            with suppress(queue.Empty):
                decision = decision or self._decisions.get(timeout=_DECISION_TIMEOUT)
            stop.wait(0.4)
        return decision


@contextmanager
def staged_site(progress: Progress) -> Iterator[Stage]:
    """A running stage on a temporary site, which is deleted afterwards."""
    photos = [(_name(n), [Source.at(orl_photo(n, number)) for number in _ENROLLED_PHOTOS]) for n in _MEMBERS]
    with tempfile.TemporaryDirectory(prefix="accessctl-demo-") as folder, closing(Site(Path(folder))) as site:
        site.config_file.write_text(_CONFIG)
        list(folders.enroll_many(LiveGallery(site), COMMAND_LINE, photos, progress))
        people.change(site, COMMAND_LINE, people.named(site, _name(_SUSPENDED)).id, suspended=True)
        stage = Stage(site)
        with stage.service:
            yield stage


def _name(person: int) -> str:
    return f"ORL {person}"
