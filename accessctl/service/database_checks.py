"""What ``doctor`` asks of a PostgreSQL server."""

from collections.abc import Iterator
from datetime import UTC, datetime

from accessctl.service.findings import Finding, Status, finding
from accessctl.store import postgres_status
from accessctl.store.postgres import PostgresDatabase

MAX_CLOCK_GAP = 30
"""In seconds."""
_CROWDED = 0.9


def of_server(database: PostgresDatabase) -> Iterator[Finding]:
    with database.read() as connection:
        status = postgres_status.status(connection)
    gap = abs((status.time - datetime.now(UTC)).total_seconds())
    is_local, is_verified = database.address.is_local, database.address.verifies_server
    way = "on this machine" if is_local else "over verified TLS" if is_verified else "over the network"
    yield finding(
        "server",
        f"{status.damaged_pages} damaged pages were found in {database}" if status.damaged_pages else None,
        f"PostgreSQL {status.version}, database {database}, reached {way}",
        "check its disk, and restore a backup into a new database",
    )
    if not is_local and not is_verified:
        fault = "does not check whose server it is" if status.is_encrypted else "is not encrypted"
        fix = "end the address with ?sslmode=verify-full&sslrootcert=FILE"
        yield Finding("server TLS", Status.FAILED, f"the connection {fault}", fix)
    yield finding(
        "server settings",
        f"turned off: {', '.join(status.turned_off)}" if status.turned_off else None,
        "each commit is synced to the disk",
        "turn them on in postgresql.conf, or a power cut may lose records and the tables will swell",
    )
    if status.is_superuser:
        fix = "give accessctl a role of its own: see docs/postgresql.md"
        yield Finding("server role", Status.WARNING, "the address names a superuser", fix)
    if status.connections > _CROWDED * status.max_connections:
        detail = f"{status.connections} of {status.max_connections} are in use"
        yield Finding("server connections", Status.WARNING, detail, "raise max_connections")
    if gap > MAX_CLOCK_GAP:
        detail = f"it is {gap:.0f} seconds from this machine's"
        yield Finding("server clock", Status.WARNING, detail, "have both follow a time server")
