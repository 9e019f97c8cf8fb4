"""A running door's liveness test, with and without its networks, and its lights."""

import itertools
import time

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UserError
from accessctl.hardware.camera import Camera
from accessctl.hardware.video import VideoSource
from accessctl.service.feedback import choose_signal
from accessctl.service.service import Service
from accessctl.site import log
from accessctl.site.enrollment import folders
from accessctl.site.models import networks
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import people, pins
from accessctl.site.sources import sources_in
from accessctl.store.events import EVERYTHING, Kind
from accessctl.vision.clips import read_clip
from accessctl.vision.quality import Flaw
from accessctl.visits.sighting import Prompt, Reason
from accessctl.visits.watcher import Visitor
from tests.faces import face
from tests.rigs.doorway import doorway
from tests.rigs.servers import mosquitto, mqtt_client
from tests.rigs.web import WebDevice
from tests.support import free_port, shared, wait_until


def playing(clip):
    with shared(f"faces/clips/{clip}.mp4").open("rb") as file:
        images = [frame.image for frame in itertools.islice(read_clip(file), 60)]

    def captures():
        for image in itertools.cycle(images + images[::-1]):
            time.sleep(1 / 17)
            yield time.monotonic(), image.copy

    return {"front": Camera(VideoSource("clip", captures))}


def visits(site, reason):
    return [e for e in log.everything(site, EVERYTHING) if e.kind is Kind.VISIT and e.reason == reason]


def alarms(service):
    return {alarm.name: alarm.message for alarm in service.alarms.active()}


def enroll(site, photos):
    assert any(
        r.accepted
        for r in folders.enroll_many(LiveGallery(site), COMMAND_LINE, [("Ada", sources_in([photos]))])
    )


def test_a_real_lock_takes_no_face_until_the_networks_come_and_pins_work(site):
    with WebDevice() as relay:
        lock = f'lock = {{ kind = "shelly", host = "{relay.host}" }}'
        site.config_file.write_text(f'[doors.front]\nentry = "face_or_pin"\nunlock_seconds = 0.1\n{lock}')
        clip = shared("faces/clips/live/0012_01_07_03.mp4")
        enroll(site, clip)
        with Service(site, cameras=playing("live/0012_01_07_03")) as service:
            wait_until(lambda: visits(site, Reason.NO_NETWORKS))
            assert "accessctl model fetch" in wait_until(lambda: alarms(service).get("liveness"))
            assert ("on" in relay.orders, service.door("front").status().liveness) == (
                False,
                "networks missing",
            )
            assert (
                service.door("front")
                .keypad.enter(pins.issue_pin(site, COMMAND_LINE, people.named(site, "Ada").id))
                .granted
            )
            networks.fetch(site, shared("models"))
            assert "like skin" in wait_until(lambda: visits(site, Reason.RECOGNIZED))[0].liveness
            wait_until(lambda: "liveness" not in alarms(service))
            assert "weaker until the camera has seen nobody" in service.door("front").status().liveness


def test_a_members_print_raises_the_alarm_and_the_log_says_whose(site):
    networks.fetch(site, shared("models"))
    enroll(site, shared("faces/clips/print/0005_00_00_01.mp4"))
    with Service(site, cameras=playing("print/0005_00_00_01")) as service:
        assert "Ada" not in wait_until(lambda: alarms(service).get("attack"))
        wait_until(lambda: [event for event in visits(site, Reason.ATTACK) if event.person == "Ada"])
    assert not visits(site, Reason.RECOGNIZED)


def test_the_lights_treat_a_suspended_member_as_a_stranger(enrolled_site):
    port, signals = free_port(), ("looking", "blink", "granted", "refused")
    config = "unlock_seconds = 0.5\n" + "".join(
        f'feedback.{name} = {{ kind = "mqtt", topic = "light", on = "{name}" }}\n' for name in signals
    )
    people.change(enrolled_site, COMMAND_LINE, people.named(enrolled_site, "ORL 6").id, suspended=True)
    with (
        mosquitto(port) as _,
        mqtt_client(port) as client,
        doorway(enrolled_site, f'{config}[mqtt]\nhost = "127.0.0.1"\nport = {port}') as service,
    ):
        heard = wait_until(lambda: client.heard.get("light"))
        for person, signal in ((26, "refused"), (6, "refused"), (5, "granted")):
            before = len(heard)
            service.visit(person)
            wait_until(lambda: signal in heard[before:] and heard[-1] == "OFF")  # noqa: B023
            assert set(heard[before:]) - {"looking", "OFF"} == {signal}
        assert "looking" in heard


def test_a_light_may_not_be_wired_to_a_lock(site):
    line = '{ kind = "gpio", chip = "pi", line = 17 }'
    site.config_file.write_text(f"doors.a.lock = {line}\ndoors.b.feedback.looking = {line}")
    with pytest.raises(UserError, match=r"doors\.b\.feedback\.looking has the line or topic of a lock"):
        _ = site.settings


def test_somebody_far_away_is_logged_but_not_answered(enrolled_site):
    with doorway(enrolled_site, "visit.smallest_face = 400") as service:
        assert service.visit(5).reason == Flaw.TOO_SMALL
        assert service.door("front").controller.latest is None


@pytest.mark.parametrize(
    ("prompt", "signal"),
    [(Prompt.BLINK, "blink"), (Prompt.SPEAK, "blink"), (Flaw.TOO_DARK, "looking"), (Prompt.TRY_AGAIN, None)],
)
def test_the_light_follows_the_prompt(prompt, signal):
    assert choose_signal(False, False, [Visitor(1, face(5, 1), prompt=prompt)]) == signal
