"""Alerts on their way through Apprise, to servers on this machine."""

import json
import time

import pytest

from accessctl.actor import COMMAND_LINE, Actor, Role
from accessctl.config.alert_kinds import AlertKind
from accessctl.errors import ForbiddenError, UserError
from accessctl.policy.records import Mode
from accessctl.service.alerts import Courier
from accessctl.site import audit, log
from accessctl.site.alerts import channels, outbox, sending
from accessctl.site.doors import modes
from accessctl.site.people import erasure, people
from accessctl.site.upkeep import backup, restore
from accessctl.store import database
from accessctl.store.events import Event, Kind, Outcome
from tests.rigs.doorway import doorway
from tests.rigs.mail import mail_server
from tests.rigs.stored import locked_by_another_program
from tests.rigs.web import WebDevice
from tests.support import wait_until


class Round:
    """A courier whose clock the test moves."""

    def __init__(self, site):
        self.now = 0
        self.courier = Courier(site, channels.with_addresses(site)[0], lambda: self.now)

    def after(self, seconds):
        self.now += seconds
        self.courier.step()


def raise_alarm(site, name="forced", message="the door was opened while locked"):
    log.record(site, Event("front", Kind.ALARM, Outcome.ALARM, message, decided_by=name))


def refuse(site, person):
    log.record(site, Event("front", Kind.VISIT, Outcome.REFUSED, "expired", person.id, recognized=True))


def test_a_running_service_alerts_a_channel_that_is_added_meanwhile(site, phone):
    with doorway(site) as service:
        channels.add(site, COMMAND_LINE, "Duty", phone.url, [AlertKind.FORCED])
        modes.set_mode(site, COMMAND_LINE, "front", Mode.LOCKDOWN)
        controller = service.door("front").controller
        for is_open in (False, True):
            controller.later(controller.contact_changed, is_open, time.monotonic())
        (alert,) = wait_until(lambda: phone.alerts)
    assert alert["title"].startswith("Front: the door was opened while")
    assert alert["type"] == "failure"
    assert "lockdown" not in alert["message"]


def test_a_mail_has_the_news_as_text_and_no_name_in_its_subject(site):
    person = people.add(site, COMMAND_LINE, "Žofie <b>Bold</b>")
    with mail_server() as server:
        channels.add(site, COMMAND_LINE, "Office", server.url, [AlertKind.REFUSED], with_names=True)
        refuse(site, person)
        Round(site).after(0)
    (mail,) = server.inbox
    assert (mail["Subject"], mail["To"]) == ("Front: a member was refused (expired)", "duty@example.org")
    assert "Žofie <b>Bold</b> was refused" in mail.get_content()
    assert mail.get_content_type() == "text/plain"


def test_nobody_is_named_unless_asked_or_once_they_are_erased(site, phone):
    ada, bea = (people.add(site, COMMAND_LINE, name) for name in ("Ada", "Bea"))
    channels.add(site, COMMAND_LINE, "Duty", phone.url, [AlertKind.REFUSED])
    route = Round(site)
    refuse(site, ada)
    route.after(0)
    channels.change(site, COMMAND_LINE, "duty", with_names=True)
    route.courier.channel = channels.with_addresses(site)[0]
    refuse(site, ada)
    refuse(site, bea)
    route.after(1)
    erasure.erase(site, COMMAND_LINE, ada.id)
    route.after(60)
    assert ["Bea" in alert["message"] for alert in phone.alerts] == [False, True]
    assert "Ada" not in str(phone.alerts)


def test_what_fails_is_tried_again_and_outlives_a_restart(site, phone):
    raise_alarm(site, "held", "from before the channel was added")
    channels.add(site, COMMAND_LINE, "Duty", phone.url)
    phone.status, route = 503, Round(site)
    for seconds in (0, 1, 10):
        raise_alarm(site)
        with pytest.raises(UserError, match="503") as fault:
            route.after(seconds)
    assert "hunter2" not in str(fault.value)
    phone.status = 200
    with pytest.raises(UserError, match="503"):
        route.after(29)
    Round(site).after(0)
    Round(site).after(0)
    (alert,) = phone.alerts
    assert "raised 3 times" in alert["message"]
    assert "from before" not in alert["message"]


def test_a_service_that_keeps_restarting_does_not_repeat_its_faults_each_time(site, phone):
    channels.add(site, COMMAND_LINE, "Duty", phone.url)
    for _ in range(5):
        raise_alarm(site, "camera", "no picture")
        route = Round(site)
        route.after(0)
        route.after(60)
    assert len(phone.alerts) == 1
    route.after(900)
    assert "raised 4 times" in phone.alerts[1]["message"]


def test_a_channel_that_is_down_raises_an_alarm_that_the_others_tell(site, phone, monkeypatch):
    monkeypatch.setattr(outbox, "FAULT_GRACE", 0)
    monkeypatch.setattr(outbox, "MIN_GAP", 0)
    monkeypatch.setattr(sending, "DELIVERY_TIMEOUT", 3)
    with WebDevice() as dead:
        dead.trickles = True
        channels.add(site, COMMAND_LINE, "Dead", f"json://{dead.host}/")
        channels.add(site, COMMAND_LINE, "Duty", phone.url)
        with doorway(site) as service:
            modes.set_mode(site, COMMAND_LINE, "front", Mode.LOCKDOWN)
            wait_until(lambda: "alerts to Dead failed: the service did not answer" in str(phone.alerts))
            channels.remove(site, COMMAND_LINE, "Dead")
            wait_until(lambda: not service.alarm("alerts to Dead"))


def test_an_alarm_gets_out_once_while_the_database_cannot_be_written(site, phone, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.01)
    channels.add(site, COMMAND_LINE, "Duty", phone.url)
    route, forced = Round(site), Event("front", Kind.ALARM, Outcome.ALARM, "forced", decided_by="forced")
    with locked_by_another_program(site):
        route.courier.tell_unlogged(forced)
        route.after(0)
    log.record(site, forced)
    route.after(100)
    assert len(phone.alerts) == 1


def test_the_test_says_what_became_of_it(site, phone):
    channels.add(site, COMMAND_LINE, "Duty", phone.url)
    channels.send_test(site, COMMAND_LINE, "Duty")
    assert "A door was forced open" in phone.alerts[0]["message"]
    phone.status = 401
    with pytest.raises(UserError, match=r"not delivered.*401"):
        channels.send_test(site, COMMAND_LINE, "Duty")
    with pytest.raises(ForbiddenError):
        channels.send_test(site, Actor("Eve", Role.ENROLLER), "Duty")
    assert "hunter2" not in str([audit.latest(site, COMMAND_LINE, 10), channels.with_addresses(site)])


@pytest.mark.parametrize(
    ("url", "options", "cause"),
    [
        ("", {}, "one address"),
        ("hunter2", {}, "not an address"),
        ("nosuch://hunter2@127.0.0.1", {}, "not an address"),
        ("json://127.0.0.1/a json://127.0.0.1/b", {}, "one address"),
        ("json://127.0.0.1/a,json://127.0.0.1/b", {}, "several"),
        ("json://127.0.0.1/" + "x" * 2000, {}, "at most"),
        ("json://127.0.0.1/", {"kinds": []}, "at least one"),
        ("json://127.0.0.1/", {"doors": ["attic"]}, "no door"),
    ],
)
def test_a_bad_channel_is_refused_with_the_cause(site, url, options, cause):
    with pytest.raises(UserError, match=cause) as fault:
        channels.add(site, COMMAND_LINE, "Duty", url, **options)
    assert "hunter2" not in str(fault.value)
    assert not channels.with_addresses(site)


def test_an_address_cannot_send_a_file_of_this_machine(site, phone, tmp_path):
    (secret := tmp_path / "secret.json").write_text('{"text": "from the disk"}')
    url = f"workflow://{phone.host}/{'a' * 32}/{'b' * 32}"
    channels.add(site, COMMAND_LINE, "Plain", url)
    with pytest.raises(UserError, match="not an address"):
        channels.add(site, COMMAND_LINE, "With a file", f"{url}?template={secret}")


def test_a_restore_brings_back_no_removed_channel_and_repeats_no_alert(site, phone, tmp_path):
    channels.add(site, COMMAND_LINE, "Former", phone.url)
    raise_alarm(site)
    backup.back_up(site, COMMAND_LINE, tmp_path / "backup.zip")
    channels.remove(site, COMMAND_LINE, "Former")
    for _ in range(3):
        raise_alarm(site)
    channels.add(site, COMMAND_LINE, "Duty", phone.url)
    restore.restore(site, COMMAND_LINE, tmp_path / "backup.zip")
    assert [channel.name for channel in channels.with_addresses(site)] == ["Duty"]
    raise_alarm(site, "held", "left open")
    Round(site).after(0)
    assert [alert["title"] for alert in phone.alerts] == ["Front: left open"]


def test_a_webhook_gets_only_its_kinds_and_doors(site):
    with WebDevice() as receiver:
        hook = f'[[webhooks]]\nurl = "http://{receiver.host}/"\nsecret = "{"s" * 16}"\n'
        config = f'[doors.back]\n{hook}kinds = ["mode"]\ndoors = ["back"]'
        with doorway(site, config, staged=("front", "back")) as service:
            service.door("back").unlock(COMMAND_LINE)
            for door in ("front", "back"):
                modes.set_mode(site, COMMAND_LINE, door, Mode.LOCKDOWN)
            wait_until(lambda: receiver.posts)
    (sent,) = (json.loads(body)["data"] for _, body in receiver.posts)
    assert (sent["door"], sent["kind"]) == ("back", "mode")


@pytest.mark.parametrize(
    ("line", "cause"), [('kinds = ["forsed"]', "one of forced, attack"), ('doors = ["attic"]', "attic")]
)
def test_a_mistyped_filter_does_not_silence_a_webhook(site, line, cause):
    site.config_file.write_text(f'[[webhooks]]\nurl = "http://127.0.0.1/"\nsecret = "{"s" * 16}"\n{line}')
    with pytest.raises(UserError, match=cause):
        assert site.settings
