"""The site's doors and hosts as one request sees them. Each is read once, however many rows name a door."""

from contextlib import suppress

from flask import Response, g, request

from accessctl.actor import Role
from accessctl.errors import StoreError
from accessctl.panel.guard import may
from accessctl.panel.state import service, site
from accessctl.service.overview import Overview, of_site
from accessctl.site.doors import profiles
from accessctl.site.doors.profiles import DoorProfile
from accessctl.site.hosts import standing, status
from accessctl.site.hosts.status import HostStatus

BEHIND_HEADER = "X-Hosts-Behind"


def all_hosts() -> list[HostStatus]:
    if "hosts" not in g:
        g.hosts = standing.listed(status.of_hosts(site))
    return g.hosts


def all_doors() -> dict[str, DoorProfile]:
    if "doors" not in g:
        g.doors = profiles.of_site(site, all_hosts())
    return g.doors


def overview() -> Overview:
    return of_site(service.own_overview(), site, all_hosts(), all_doors())


def door_name(door_id: str) -> str:
    """A door that is gone is named after its id."""
    door = None if door_id in site.settings.doors else all_doors().get(door_id)
    return door.name if door else site.settings.door_name(door_id)


def unreached_warning() -> str:
    overdue = list(filter(standing.is_overdue, all_hosts()))
    return standing.warning(site, overdue) if overdue else ""


def overdue_hosts() -> list[HostStatus]:
    """For after a change. It waits a moment for the hosts that are connected."""
    if "overdue" not in g:
        g.overdue = standing.overdue_after_delivery(site)
    return g.overdue


def await_hosts(response: Response) -> Response:
    """A change is answered once it is on the connected hosts, so the next page can say who lacks it."""
    is_change = request.method not in ("GET", "HEAD") and response.status_code < 400
    if is_change and (may(Role.VIEWER) or may(Role.SYNC)):
        with suppress(StoreError):  # The change itself has been made.
            if overdue := overdue_hosts():
                response.headers[BEHIND_HEADER] = ", ".join(found.host.id for found in overdue)
    return response


GLOBALS = {function.__name__: function for function in (all_hosts, all_doors, door_name, unreached_warning)}
