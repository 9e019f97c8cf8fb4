"""A relay that is replaced or removed while it does not answer may still be on."""

import pytest

from accessctl.site.doors import former_relays, relock
from accessctl.site.doors.alarms import FORMER_RELAY
from accessctl.site.site import Site
from tests.panel.running import running
from tests.panel.setting_up import Installer, device
from tests.rigs.doorway import doorway
from tests.rigs.web import WebDevice
from tests.support import wait_until

SIMULATED = {"lock.kind": "simulated"}


def alarm_of(service, name):
    return next((alarm.message for alarm in service.alarms.active() if alarm.name == name), None)


@pytest.fixture
def relay():
    """It is on, and answers nothing but errors."""
    with WebDevice() as relay:
        relay.switch(True)
        relay.status = 500
        relay.urls = {"unlock_url": f"http://{relay.host}/on", "lock_url": f"http://{relay.host}/off"}
        urls = ", ".join(f'{key} = "{url}"' for key, url in relay.urls.items())
        relay.config = f'lock = {{ kind = "http", {urls} }}'
        yield relay


def test_it_is_tried_until_it_confirms_across_a_restart_and_by_the_stop_hook(site, relay):
    with running(site, relay.config) as panel:
        installer = Installer(panel)
        installer.save("front/lock", **SIMULATED)
        assert "HTTP 500" in wait_until(lambda: alarm_of(panel.service, FORMER_RELAY))
        assert "may still be on" in installer.client.get("/").text
    assert "HTTP 500" in relock.relock_site(site.folder)["front (former relay 1)"]
    with doorway(Site(site.folder)) as service:
        wait_until(lambda: alarm_of(service, FORMER_RELAY))
        relay.status = 200
        wait_until(lambda: not alarm_of(service, FORMER_RELAY))
    assert not relay.is_on and not former_relays.stored(site.folder)


def test_acknowledging_the_alarm_of_a_removed_door_ends_the_retries(site, relay):
    with running(site, relay.config, '[doors.side]\nentry = "pin"') as panel:
        installer = Installer(panel)
        installer.save("front/remove")
        wait_until(lambda: 'action="/doors/front/acknowledge"' in installer.client.get("/").text)
        installer.client.do("/doors/front/acknowledge", alarm=FORMER_RELAY)
        wait_until(lambda: not former_relays.stored(site.folder))
        assert not alarm_of(panel.service, FORMER_RELAY)


def test_one_that_is_put_back_is_left_to_its_door(site, relay):
    with running(site, relay.config) as panel:
        installer = Installer(panel)
        installer.save("front/lock", **SIMULATED)
        wait_until(lambda: alarm_of(panel.service, FORMER_RELAY))
        installer.save("front/lock", **device("lock", "http", **relay.urls), untried="on")
        wait_until(lambda: not alarm_of(panel.service, FORMER_RELAY))
        assert not former_relays.stored(site.folder) and wait_until(lambda: alarm_of(panel.service, "lock"))


def test_one_that_confirmed_is_not_tried_again(site, relay):
    relay.status = 200
    with running(site, relay.config) as panel:
        Installer(panel).save("front/lock", **SIMULATED)
        assert not relay.is_on and not former_relays.stored(site.folder)


def test_one_that_was_edited_out_while_the_service_was_down_is_switched_off(site, relay):
    with doorway(site, relay.config):
        pass
    relay.status = 200
    with doorway(Site(site.folder)):
        wait_until(lambda: not relay.is_on)


def test_addresses_that_were_the_wrong_way_round_are_never_used_again(site, relay):
    relay.status = 200
    mixed_up = relay.config.replace("/on", "/swap").replace("/off", "/on").replace("/swap", "/off")
    site.config_file.write_text(f"[doors.front]\n{mixed_up}")
    relock.remember_settings(site)
    site.config_file.write_text(f"[doors.front]\n{relay.config}")
    relay.orders.clear()
    assert (relock.relock_site(site.folder), relay.orders) == ({"front": None}, ["off"])
    relock.remember_settings(Site(site.folder))
    assert not former_relays.stored(site.folder)
