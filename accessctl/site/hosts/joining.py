"""Makes a site a door host, and wipes its copy once the server has removed it."""

import shutil
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from accessctl.errors import UserError
from accessctl.site.hosts import lease
from accessctl.site.hosts.membership import Membership as Membership
from accessctl.site.site import Site, written_whole
from accessctl.store import admins, doors, facts, passes, people
from accessctl.store.hosts import copy, outbox

if TYPE_CHECKING:
    from accessctl.store.hosts.client import Client

REMOVED = "This host was removed from the site. To use it again, add it at the server and join anew."

HOST_ID, PLACE, ERASURES, RECEIVED = "host_id", "host_place", "host_erasures", "host_received"
"""The names of facts in a host's copy. Events go into the outbox once the first is there."""


def membership(site: Site) -> Membership | None:
    if not site.is_host:
        return None
    try:
        return Membership.model_validate_json(site.membership_file.read_bytes())
    except ValidationError:
        raise UserError(f"{site.membership_file} is damaged. Make a new join code, and join again.") from None


def join(site: Site, code: str) -> Membership:
    """Nothing is changed unless the server accepts the code. Joining again keeps unsent events."""
    joined = Membership.from_code(code)
    if site.database_url:
        raise UserError("This site has a database in config.toml, so it is a server. A host must have none.")
    with site.exclusive("Stop it before joining."):
        _check_empty(site)
        _try(site, joined)
        # First, so that a crash leaves a host that admits nobody, and not a site of its own.
        save(site, joined)
        begin_copy(site, joined)
    return joined


def check(site: Site) -> None:
    """Connect once as this host, and raise if the server would not serve it."""
    if not (joined := membership(site)) or not joined.password:
        raise UserError(REMOVED if joined else "This site has not joined a server.")
    _try(site, joined)


def check_not_stray(site: Site) -> None:
    """Run as a site of its own, a copy would admit its people for ever, and offer anybody to be its admin."""
    if not site.is_host and _holds_copy(site):
        raise UserError(
            f"The records here are a door host's copy, but {site.membership_file} is missing. "
            f"Join with a new code or, for a site of its own, delete {site.gallery_folder}."
        )


def count_unsent(site: Site) -> int:
    """At most this many events are not in the server's log. Those of the last minute may count wrongly."""
    with site.db.read() as connection:
        return outbox.count_after(connection, facts.get(connection, RECEIVED))


def begin_copy(site: Site, joined: Membership) -> None:
    """Mark the database as this host's copy, unless it is already."""
    with site.db.write() as connection:
        if facts.get(connection, HOST_ID) != joined.id:
            doors.add_first_doors(connection, ())
            for name in (lease.LEASE, lease.REMOVED, PLACE):
                facts.delete(connection, name)
            facts.put(connection, HOST_ID, joined.id)


def connect(site: Site, joined: Membership) -> "Client":
    from accessctl.store.hosts.client import Client

    # The driver takes a certificate only from a file.
    file = site.gallery_folder / "server.pem"
    with suppress(FileNotFoundError):
        if file.read_text() == joined.authority:
            return Client(joined.url(file), joined.id)
    _write(file, joined.authority)
    return Client(joined.url(file), joined.id)


def fault_in(greeting: dict[str, Any]) -> str | None:
    """Why the server will not serve this host, by its answer to ``hello``."""
    from accessctl.store.hosts.installing import release

    if greeting["standing"] == "removed":
        return REMOVED
    if greeting["standing"] != "member":
        return "The server does not know this host. Add it there again, and join with the new code."
    if (servers := greeting["release"]) != release():
        return f"This host runs accessctl {release()}, and the server {servers}. Install the same on both."
    return None


def save(site: Site, joined: Membership) -> None:
    _write(site.membership_file, joined.model_dump_json(indent=1))
    site.is_host = True


def wipe(site: Site) -> None:
    """The log stays, with nobody's name or picture, since it may be the only record of some unlocks."""
    with site.db.write() as connection:
        facts.put(connection, lease.REMOVED, "yes")
        for name in (lease.LEASE, PLACE):
            facts.delete(connection, name)
        copy.apply(connection, copy.compare(connection, {one.table.name: [] for one in copy.COPIED}, None))
        copy.erase(connection, copy.bare_ids(connection))
    shutil.rmtree(site.model_folder, ignore_errors=True)
    delete_backups(site)
    if not site.db.clear_traces():
        raise UserError(
            "The copy is wiped, but another program is reading it, so its journal still holds traces."
        )


def delete_backups(site: Site, older_than: float = 0) -> None:
    """An upgrade makes one, to fall back on. It would keep people whom the server has since erased."""
    for path in (site.gallery_folder / "backups").glob("*.*"):
        if abs(time.time() - path.stat().st_mtime) >= older_than:
            path.unlink()


def _try(site: Site, joined: Membership) -> None:
    with closing(connect(site, joined)) as client:
        if fault := fault_in(client.hello()):
            raise UserError(fault)


def _holds_copy(site: Site) -> bool:
    with site.db.read() as connection:
        return facts.get(connection, HOST_ID) is not None


def _check_empty(site: Site) -> None:
    if site.is_host or _holds_copy(site):
        return
    with site.db.read() as connection:
        if people.count(connection) or passes.count(connection) or admins.everybody(connection):
            raise UserError(
                f"The site in {site.folder} has people, passes or admins, and a host has none of its own. "
                "Join from an empty folder, with a copy of this config.toml."
            )


def _write(path: Path, text: str) -> None:
    with written_whole(path) as partial:
        partial.write_text(text)
