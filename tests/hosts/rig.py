"""A server and its door hosts, with a network between them that fails to order."""

import time
from contextlib import ExitStack, closing

from sqlalchemy import text

from accessctl.actor import COMMAND_LINE
from accessctl.bench.hosts.proxy import Proxy
from accessctl.errors import UnavailableError
from accessctl.policy.request import AccessRequest, Way
from accessctl.recognition.model import built_in_model
from accessctl.site import log
from accessctl.site.doors import decisions
from accessctl.site.hosts import intake, joining, registry, status, terms
from accessctl.site.hosts.link import Link
from accessctl.site.hosts.membership import Membership
from accessctl.site.people import people
from accessctl.site.site import Site
from accessctl.store import doors
from accessctl.store.hosts import outbox
from tests.support import wait_until


class Building(ExitStack):
    """Nothing runs by itself: ``settle`` turns the hosts' links and the server's intake."""

    def __init__(self, cluster, folder):
        super().__init__()
        self.cluster, self.folder, self.hosts = cluster, folder, []
        self.url = cluster.new_database()
        self.callback(cluster.drop_database, self.url)
        self.configure("")

    def configure(self, more):
        """Open the server's site anew, with these lines in its config.toml."""
        self.site = self.enter_context(closing(Site(self.folder / "server")))
        self.site.config_file.write_text(f'database = "{self.url}"\n{more}')
        if self.hosts:
            self.publish()

    def publish(self):
        terms.publish(self.site, built_in_model().template_version)

    def add_host(self, name, *door_ids, config="", shares_rules=True):
        """``config`` goes on from within the section of its last door."""
        door_ids = door_ids or (name,)
        code = registry.add(self.site, COMMAND_LINE, name, door_ids)
        with self.site.db.write() as connection:
            for door in door_ids:
                doors.put(connection, doors.DoorState(door, shares_rules=shares_rules))
        self.publish()
        site = self.enter_context(closing(Site(self.folder / f"host {len(self.hosts)}")))
        site.config_file.write_text("".join(f"[doors.{door}]\n" for door in door_ids) + config)
        host = DoorHost(site, self.enter_context(Proxy(self.cluster.port)), door_ids[0])
        self.callback(lambda: host.link.close())
        host.join(code)
        self.hosts.append(host)
        return host

    def person(self, name, **details):
        return people.add(self.site, COMMAND_LINE, name, **details).id

    def settle(self, *hosts):
        """Until these hosts, or all, have every change, and the server has all their events."""
        hosts = hosts or self.hosts

        def is_settled():
            for host in hosts:
                host.step()
            intake.take_in(self.site)
            current = {one.host.id for one in status.of_hosts(self.site) if one.is_current}
            return all(host.link.is_ready and host.id in current and self.has_all_of(host) for host in hosts)

        wait_until(is_settled, 60)

    def has_all_of(self, host):
        with self.site.db.read() as connection:
            received = connection.scalar(text("SELECT received FROM hosts WHERE id = :id"), {"id": host.id})
        with host.site.db.read() as connection:
            return not outbox.count_after(connection, received)

    def status_of(self, host):
        return next(one for one in status.of_hosts(self.site) if one.host.id == host.id)

    def log(self, door=None):
        return list(log.everything(self.site, log.Filter(door=door)))


class DoorHost:
    def __init__(self, site, network, door):
        self.site, self.network, self.door = site, network, door
        self.link, self.fault = Link(site), None

    def join(self, code):
        through_proxy = Membership.from_code(code).model_copy(
            update={"address": f"127.0.0.1:{self.network.port}"}
        )
        self.id = joining.join(self.site, through_proxy.as_code()).id

    def step(self):
        self.fault = None
        try:
            self.link.step()
        except UnavailableError as error:
            self.fault = str(error)

    def step_until(self, condition):
        return wait_until(lambda: self.step() or condition())

    def await_fault(self, words):
        self.step_until(lambda: words in (self.fault or ""))

    def restart(self):
        self.link.close()

        self.site.close()
        self.site = Site(self.site.folder)
        self.link = Link(self.site)

    def ask(self, person_id=None, way=Way.CARD, portrait=None, **more):
        """Decide on a verified credential, as a door would."""
        values = {"door": self.door, "reason": "shown", "is_verified": True, "person_id": person_id} | more
        request = AccessRequest(way=way, deadline=time.monotonic() + 60, **values)
        return decisions.decide(self.site, request, portrait=portrait and (lambda: portrait))

    def answer(self, person_id=None, **more):
        event = self.ask(person_id, **more)
        return "allowed" if event.allowed else event.reason

    def due_rows(self):
        """All that the server would give it for a new copy."""
        with closing(joining.connect(self.site, joining.membership(self.site))) as client:
            return client.changes("")["rows"]

    def holds(self, secret):
        """Whether these bytes are anywhere in the host's files."""
        return any(secret in path.read_bytes() for path in self.site.folder.rglob("*") if path.is_file())
