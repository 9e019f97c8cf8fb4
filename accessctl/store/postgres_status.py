"""What a PostgreSQL server says about itself."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection


@dataclass(frozen=True, slots=True)
class ServerStatus:
    version: int
    """The major one, such as 15."""
    time: datetime
    is_encrypted: bool
    """Whether this connection is."""
    is_superuser: bool
    connections: int
    max_connections: int
    """For roles that are not superusers."""
    damaged_pages: int
    """How often a page of this database has failed its checksum."""
    turned_off: list[str]
    """Those of the settings that keep commits safe and tables small."""


_STATUS = """
    SELECT current_setting('server_version_num')::int / 10000,
        clock_timestamp(),
        (SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()),
        current_setting('is_superuser')::bool,
        (SELECT sum(numbackends) FROM pg_stat_database),
        current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int,
        (SELECT coalesce(checksum_failures, 0) FROM pg_stat_database WHERE datname = current_database()),
        ARRAY(
            SELECT name FROM pg_settings WHERE setting = 'off'
                AND name IN ('autovacuum', 'fsync', 'full_page_writes', 'synchronous_commit') ORDER BY name
        )
"""


def status(connection: Connection) -> ServerStatus:
    return ServerStatus(*connection.exec_driver_sql(_STATUS).one())
