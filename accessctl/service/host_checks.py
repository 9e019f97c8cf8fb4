"""What ``doctor`` says about door hosts: at the server about them all, and at a host about itself."""

from collections.abc import Iterator

from accessctl.errors import UserError
from accessctl.service.door_status import DoorStatus
from accessctl.service.findings import Finding, Status
from accessctl.site.doors.alarms import Alarm
from accessctl.site.hosts import joining, lease, registry, standing, status
from accessctl.site.hosts.reported import reported
from accessctl.site.hosts.standing import State
from accessctl.site.hosts.status import HostStatus
from accessctl.site.site import Site


def of_stopped_server(site: Site) -> Iterator[Finding]:
    if registry.door_hosts(site):
        detail = "not running, so the hosts' events do not reach the log, and no alarm tells of a silent host"
        yield Finding("service", Status.WARNING, detail, "start it")


def at_server(site: Site) -> Iterator[Finding]:
    hosts = standing.listed(status.of_hosts(site))
    troubles = [list(_troubles(site, found)) for found in hosts if not found.host.wiped_at]
    if well := troubles.count([]):
        yield Finding("hosts", Status.OK, f"in touch and up to date: {well} of {len(troubles)}")
    for found in troubles:
        yield from found


def at_host(site: Site) -> Iterator[Finding]:
    joined = joining.membership(site)
    assert joined
    try:
        joining.check(site)
    except UserError as error:
        fix = f"check that PostgreSQL runs at {joined.address}, and run doctor at the server"
        yield Finding("server", Status.FAILED, str(error), fix if joined.password else "")
    else:
        yield Finding("server", Status.OK, f"{joined.address} accepts this machine as the host {joined.name}")
    if fault := lease.fault(site):
        fix = "start the service, and let it reach the server" if fault != lease.WAS_REMOVED else ""
        yield Finding("copy", Status.FAILED, f"only exit buttons work, because {fault}", fix)
    else:
        unsent = joining.count_unsent(site)
        yield Finding("copy", Status.OK, f"the doors can decide from it; events not yet sent: {unsent}")
    for door in sorted(set(joined.doors) ^ set(site.own_door_ids)):
        if door in joined.doors:
            detail, fix = "config.toml lacks this door of the host", f"add a section [doors.{door}]"
        else:
            detail = "the server has not given this host that door, so it admits nobody"
            fix = f"in config.toml, use only these ids: {', '.join(joined.doors)}"
        yield Finding(f"{door} door", Status.FAILED, detail, fix)


def _troubles(site: Site, found: HostStatus) -> Iterator[Finding]:
    host = standing.summarize(found)
    check, on_it = f"host {host.name}", "run doctor on that machine"
    heard = host.last_contact and f"{host.last_contact.astimezone(site.zone):%Y-%m-%d %H:%M}"
    match host.state:
        case State.NOT_JOINED:
            yield Finding(check, Status.WARNING, "has not joined", "on it, run: sudo ./ctl install --join")
        case State.SILENT:
            detail = f"out of touch since {heard}" + ", and lacks later changes" * bool(host.behind_since)
            yield Finding(check, Status.FAILED, detail, f"check its power and its network, and {on_it}")
        case State.FAULTY:
            yield Finding(check, Status.FAILED, host.fault or "", "install the same version on both")
        case State.CATCHING_UP:
            yield Finding(check, Status.WARNING, "is still copying", f"if that lasts, {on_it}")
        case State.REMOVED:
            fix = "connect it once more or, if it is gone for good, run: accessctl hosts forget NAME"
            yield Finding(check, Status.WARNING, "was removed, and has not wiped its copy", fix)
        case State.CONNECTED:
            running = {door.id for door in reported(found, "doors", DoorStatus)}
            for door in (door for door in host.doors if door not in running):
                yield Finding(check, Status.FAILED, f'does not run its door "{door}"', on_it)
            for alarm in reported(found, "alarms", Alarm):
                yield Finding(
                    check, Status.WARNING, ": ".join(filter(None, (alarm.door, alarm.message))), on_it
                )
    for door in (door for door in host.doors if door in site.own_door_ids):
        detail = f'config.toml has a door "{door}", and so has this host'
        yield Finding(check, Status.FAILED, detail, "give this machine's door another id")
