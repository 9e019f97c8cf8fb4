"""The address of a PostgreSQL database: connecting to it, and saying plainly why that failed."""

import ipaddress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown

from accessctl.config.database import EXPECTED, checked_url
from accessctl.errors import StoreError, UserError

_DEFAULTS = {
    "application_name": "accessctl",
    "connect_timeout": "5",
    # Of several servers in the address, the one that is not a standby.
    "target_session_attrs": "read-write",
    # A server that has vanished from the network is given up after about ten seconds.
    "keepalives_idle": "4",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
}
_DAMAGED = "is damaged: restore a backup"
_CAUSES = {
    "25006": "cannot be written: the server is read-only",
    "25P03": "ended a transaction that had stalled",
    "40P01": "is locked by another program",
    "42501": "does not allow this to the role in the address",
    "42P01": "has lost a table: restore a backup",
    "53100": "cannot be written: the server's disk is full",
    "55P03": "is locked by another program",
    "58030": "cannot be read or written: the server's disk is failing",
    "XX001": _DAMAGED,
    "XX002": _DAMAGED,
}
"""By SQLSTATE."""


class _TextDumper(StrDumperUnknown):
    """PostgreSQL's text cannot hold NUL, so it gets Unicode's replacement character."""

    def dump(self, obj: str) -> Any:
        return super().dump(storable(obj))


def storable(text: str) -> str:
    return text.replace("\0", "\ufffd")


class ServerAddress:
    """A ``postgresql://`` URL. As text it is the database's name and host, and never the password."""

    def __init__(self, url: str) -> None:
        try:
            given = {name: str(value) for name, value in conninfo_to_dict(checked_url(url)).items()}
        except (ValueError, psycopg.Error):
            # The library's message quotes the address.
            raise UserError(
                f"The database's address {EXPECTED}. Only libpq's parameters may follow a question mark."
            ) from None
        hosts = (given.get("hostaddr") or given.get("host", "")).split(",")
        self.is_local = all(map(_is_this_machine, hosts))
        # By itself, libpq would believe any server, and go without TLS if that one asked it to.
        tls = {} if self.is_local else {"sslmode": "verify-full"}
        self.parameters: dict[str, Any] = _DEFAULTS | tls | given | {"client_encoding": "UTF8"}

    def __str__(self) -> str:
        name, host = self.parameters.get("dbname", ""), self.parameters.get("host") or "this machine"
        return f"{name} on {host}".lstrip()

    def connect(self) -> psycopg.Connection[Any]:
        """Each statement commits by itself, unless it follows a BEGIN."""
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **self.parameters)
        connection.adapters.register_dumper(str, _TextDumper)
        return connection

    def failure(self, error: BaseException | None) -> StoreError | None:
        """None if the fault is in the statement, and not in the server or the way to it."""
        if not isinstance(error, psycopg.Error):
            return None
        if cause := _CAUSES.get(error.sqlstate or ""):
            return StoreError(f"The database {self} {cause}.")
        if not isinstance(error, psycopg.OperationalError):
            return None
        reason = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip(" .")
        return StoreError(f"The database {self} cannot be used: {reason}.")


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("", "localhost") or host.startswith("/")
