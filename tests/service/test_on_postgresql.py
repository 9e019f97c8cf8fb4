"""A service whose records are on a PostgreSQL server."""

from contextlib import closing
from unittest.mock import Mock

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import StoreError
from accessctl.service.alarms import Alarms
from accessctl.service.jobs import Jobs
from accessctl.service.service import Service
from accessctl.site.doors import remote
from accessctl.site.site import Site
from accessctl.site.upkeep import backup, retention
from accessctl.store.events import Relay
from tests.rigs.postgres import PASSWORD, Cluster
from tests.rigs.web import WebDevice
from tests.support import wait_until


def test_the_door_stays_locked_while_the_server_is_gone_and_works_once_it_is_back(tmp_path, caplog):
    with Cluster() as server, WebDevice() as relay, closing(Site(tmp_path / "site")) as site:
        site.config_file.write_text(
            f'database = "{server.new_database()}"\n'
            '[doors.front]\ncamera = "none"\nentry = "pin"\n'
            f'lock = {{ kind = "tasmota", host = "{relay.host}" }}'
        )
        with Service(site) as service:

            def alarms():
                return {alarm.name: alarm.message for alarm in service.alarms.active()}

            server.kill()
            with pytest.raises(StoreError, match="cannot be used"):
                service.door("front").unlock(COMMAND_LINE)
            assert "cannot be used" in wait_until(lambda: alarms().get("database"))
            assert "on" not in relay.orders and PASSWORD not in f"{alarms()} {caplog.text}"
            server.start()
            wait_until(lambda: "database" not in alarms())
            with closing(Site(site.folder)) as command:
                assert remote.unlock(command, COMMAND_LINE, "front").relay is Relay.FIRED


def test_two_services_on_one_database_do_each_job_once(postgres_site, tmp_path, monkeypatch):
    with closing(Site(tmp_path / "second")) as other:
        other.config_file.write_bytes(postgres_site.config_file.read_bytes())
        first, second = (Jobs(site, Alarms(site, print), Mock()) for site in (postgres_site, other))
        cleaned, backed_up = [], []
        monkeypatch.setattr(
            retention, "expire_pictures", lambda site: cleaned.append(site) or second.hourly()
        )
        monkeypatch.setattr(backup, "back_up_nightly", backed_up.append)
        first.hourly()
        first.nightly()
        second.nightly()
        assert cleaned == backed_up == [postgres_site]
