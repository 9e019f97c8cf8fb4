"""The address of a PostgreSQL database: connecting to it, and saying plainly why that failed."""

import ipaddress
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown

from accessctl.config.database import EXPECTED, checked_url
from accessctl.errors import StoreError, UserError

ANSWER_TIMEOUT = 15.0
"""How long a statement may go unanswered, in seconds, before the server is taken to have hung."""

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


class _NumberLoader(Loader):
    """The sum of whole numbers is a whole number, as on SQLite, and not a ``Decimal``."""

    def load(self, data: Buffer) -> float:
        return int(digits) if (digits := bytes(data)).lstrip(b"-").isdigit() else float(digits)


class ServerConnection(psycopg.Connection[Any]):
    """Gives up on a server that has hung. Its system still answers TCP's keepalives, so they do not."""

    _is_unhurried = False

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        self._is_unhurried = True
        try:
            yield
        finally:
            self._is_unhurried = False

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        if timeout is not None or self._is_unhurried:
            return super().wait(gen, interval, timeout)
        try:
            return super().wait(gen, interval, ANSWER_TIMEOUT)
        except psycopg.errors._WaitTimeout:
            self.pgconn.finish()
            raise psycopg.OperationalError(f"no answer for {ANSWER_TIMEOUT:.0f} seconds") from None


def storable(text: str) -> str:
    return text.replace("\0", "\ufffd")


class ServerAddress:
    """A ``postgresql://`` URL. As text it is the database's name and host, and never the password."""

    def __init__(self, url: str) -> None:
        try:
            given = {name: str(value) for name, value in conninfo_to_dict(checked_url(url)).items()}
            # Without its host, an address has its password where the port should be.
            for port in filter(None, given.get("port", "").split(",")):
                int(port)
        except (ValueError, psycopg.Error):
            # The library's message quotes the address.
            raise UserError(
                f"The database's address {EXPECTED}. Only libpq's parameters may follow a question mark."
            ) from None
        hosts = (given.get("hostaddr") or given.get("host") or os.environ.get("PGHOST", "")).split(",")
        self.is_local = all(map(_is_this_machine, hosts))
        # By itself, libpq would believe any server, and go without TLS if that one asked it to.
        tls = {} if self.is_local else {"sslmode": "verify-full"}
        self.parameters: dict[str, Any] = _DEFAULTS | tls | given | {"client_encoding": "UTF8"}
        self.verifies_server = self.parameters.get("sslmode") in ("verify-ca", "verify-full")

    def __str__(self) -> str:
        name, host = self.parameters.get("dbname", ""), self.parameters.get("host") or "this machine"
        return f"{name} on {host}".lstrip()

    def connect(self) -> ServerConnection:
        """Each statement commits by itself, unless it follows a BEGIN."""
        connection = ServerConnection.connect(autocommit=True, prepare_threshold=None, **self.parameters)
        # A server can be set to round what it sends. Compiling a query takes longer than any of ours runs.
        connection.execute("SET extra_float_digits = 1; SET jit = off")
        connection.adapters.register_dumper(str, _TextDumper)
        connection.adapters.register_loader("numeric", _NumberLoader)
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
