"""A running door with config.toml as it is shipped. Only the camera is a stand-in."""

import itertools
import time

from accessctl import shipped
from accessctl.hardware.camera import Camera
from accessctl.hardware.lock import LockState
from accessctl.hardware.video import VideoSource
from accessctl.service.service import Service
from accessctl.site import log
from accessctl.store.events import EVERYTHING, Kind
from accessctl.visits.sighting import Prompt, Reason
from tests.faces import STRANGER, face
from tests.support import wait_until
from tests.vision.attacks import blinking, film, pulse, staged

FPS = 15


def blinks(person):
    still = staged(face(person, 1))
    return [blinking(still, pulse(number / FPS, 0.5, 0.3)) for number in range(FPS)]


def test_only_a_live_member_opens_a_door_with_the_default_settings(enrolled_site):
    member, stranger, photo = blinks(10), blinks(STRANGER), [staged(face(10, 1)).image]
    empty = [photo[0] * 0 + 90]
    showing = [empty]

    def captures():
        for frame in film((showing[0][n % len(showing[0])] for n in itertools.count()), FPS):
            time.sleep(1 / FPS)
            yield time.monotonic(), frame.image.copy

    def visits():
        return [event for event in log.everything(enrolled_site, EVERYTHING) if event.kind is Kind.VISIT]

    def in_view():
        return door.lookout.view.scene.visitors if door.lookout.view else None

    def stay(pictures, until):
        showing[0] = pictures
        wait_until(until, 60)
        showing[0] = empty
        wait_until(lambda: in_view() == ())

    assert enrolled_site.config_file.read_bytes() == shipped.CONFIG.read_bytes()
    with Service(enrolled_site, cameras={"front": Camera(VideoSource("staged", captures))}) as service:
        door = service.door("front")
        stay(photo, lambda: any(visitor.prompt == Prompt.BLINK for visitor in in_view() or ()))
        stay(stranger, lambda: any(visit.reason == Reason.UNKNOWN for visit in visits()))
        assert (any(visit.allowed for visit in visits()), door.lock.state) == (False, LockState.LOCKED)
        stay(member, lambda: door.lock.state is LockState.UNLOCKED)
        wait_until(lambda: door.lock.state is LockState.LOCKED)
    assert [visit.person for visit in visits() if visit.granted] == ["ORL 10"]
