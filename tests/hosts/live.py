"""A server with its panel, and hosts that run the whole service or only report what a test says."""

from contextlib import ExitStack

from accessctl.demo.visitors import StagedCamera
from accessctl.service.service import Service
from accessctl.site.hosts import standing
from accessctl.site.hosts.link import Link
from tests.panel.running import CONFIG, Running
from tests.support import wait_until

HOST_DOOR = (
    'name = "Wet lab"\nunlock_seconds = 0.2\nvisit.liveness = "off"\napi_unlock = true\n[panel]\nport = 0\n'
)


def start_server(building):
    """It has the door ``front`` of its own."""
    building.configure(CONFIG.format(door="", rest=""))
    return Running(building.site, building)


def start_host(building, name="lab"):
    host = building.add_host(name, config=HOST_DOOR)
    host.camera, host.running = StagedCamera(), building.enter_context(ExitStack())
    host.service = host.running.enter_context(Service(host.site, cameras={name: host.camera}))
    await_state(building, host, "connected")
    wait_until(lambda: building.status_of(host).health.get("doors"))
    return host


def report(building, host, health):
    host.link.close()
    host.link = Link(host.site, lambda: health)
    host.step_until(lambda: building.status_of(host).health == health and host.link.is_ready)


def await_state(building, host, state):
    wait_until(lambda: standing.state_of(building.status_of(host)) == state)


def fall_silent(building, host):
    """Cut it off, and make that a minute ago."""
    host.network.cut()

    def is_silent():
        with building.site.db.write() as connection:
            connection.exec_driver_sql(
                f"UPDATE link.contacts SET time = now() - interval '1 minute' WHERE host_id = '{host.id}'"
            )
            sessions = f"SELECT count(*) FROM pg_stat_activity WHERE usename LIKE '%%{host.id}'"
            return not connection.exec_driver_sql(sessions).scalar()

    wait_until(lambda: is_silent() and is_silent())
