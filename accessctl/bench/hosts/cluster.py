"""A real PostgreSQL server for a benchmark or a test, in a private folder and on a port of its own."""

import itertools
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Self

import psycopg
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from accessctl.errors import UserError

OWNER = "accessctl"

_START_TIMEOUT = 120


def programs() -> Path:
    """The folder of the newest server that Debian has installed, or else of the one on the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    if not initdb:
        raise UserError("This needs PostgreSQL's server: apt install postgresql")
    return Path(initdb).resolve().parent


class Cluster:
    """Runs for the length of a ``with`` block. ``settings`` are those of postgresql.conf.

    With ``tls`` it refuses plain connections, and ``certificate`` is the file to trust. It does not sync to
    the disk unless given ``fsync="on"``, which loses nothing when only the server is killed.
    """

    def __init__(self, tls: bool = False, **settings: object) -> None:
        self._programs, self._tls, self._numbers = programs(), tls, itertools.count(1)
        self._settings: dict[str, object] = {"fsync": "off", "shared_buffers": "32MB", **settings}
        self._process: subprocess.Popen[bytes] | None = None
        self.password = secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as unused:
            self.port: int = unused.getsockname()[1]
        # The server refuses to run as root.
        nobody = pwd.getpwnam("nobody")
        as_nobody = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self._user: dict[str, Any] = as_nobody if os.geteuid() == 0 else {}

    def __enter__(self) -> Self:
        # Not under the caller's folder, which the server's user may be unable to enter.
        self.folder = Path(tempfile.mkdtemp(prefix="accessctl-postgres-"))
        self.data, self.certificate = self.folder / "data", self.folder / "server.crt"
        try:
            self._lay_out()
            self.start()
            self.sql(f"CREATE ROLE {OWNER} LOGIN CREATEROLE PASSWORD '{self.password}'")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)

    def start(self) -> None:
        settings = self._settings | {"port": self.port, "listen_addresses": "127.0.0.1"}
        settings |= {"unix_socket_directories": self.folder}
        if self._tls:
            settings |= {"ssl": "on", "ssl_cert_file": self.certificate, "ssl_key_file": self.folder / "key"}
        options = [f"--{name}={value}" for name, value in settings.items()]

        give_up = time.monotonic() + _START_TIMEOUT
        while time.monotonic() < give_up:
            # After a kill it refuses to start until the last of the old processes has gone.
            if not self._process or self._process.poll() is not None:
                self._process = self._launch("postgres", "-D", self.data, *options)
            with suppress(psycopg.OperationalError):
                self.sql("SELECT 1")
                return
            time.sleep(0.02)
        raise self._failure()

    def stop(self, how: int = signal.SIGINT) -> None:
        if self._process:
            self._process.send_signal(how)
            self._process.wait()
            self._process = None

    def kill(self) -> None:
        """As a crash would: no process gets to finish anything, or to tell its client."""
        os.kill(self.pids()[-1], signal.SIGSTOP)
        self.signal_all(signal.SIGKILL)
        self.stop(signal.SIGKILL)

    def signal_all(self, number: int) -> None:
        """SIGSTOP makes a server that accepts connections and answers nothing, until SIGCONT."""
        for process in self.pids():
            with suppress(ProcessLookupError):
                os.kill(process, number)

    def pids(self) -> list[int]:
        """Of all its processes. The one that starts the others comes last."""
        assert self._process
        pid = self._process.pid
        return [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()), pid]

    def sql(self, statement: str, database: str = "postgres") -> list[tuple[Any, ...]] | None:
        """Run it as the superuser, and give its rows."""
        with psycopg.connect(
            host=str(self.folder), port=self.port, user="postgres", dbname=database, autocommit=True
        ) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, template: str = "template0", options: str = "") -> str:
        """The URL of a new database, for its owner, who is no superuser."""
        name = f"site_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER {OWNER} TEMPLATE {template} {options}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        self.sql(f"DROP DATABASE {name_in(url)} WITH (FORCE)")

    def url(self, name: str) -> str:
        tls = f"?sslmode=verify-full&sslrootcert={self.certificate}" if self._tls else ""
        return f"postgresql://{OWNER}:{self.password}@127.0.0.1:{self.port}/{name}{tls}"

    def _lay_out(self) -> None:
        if self._tls:
            _make_certificate(self.certificate, self.folder / "key")
        for path in (self.folder, *self.folder.iterdir()) if self._user else ():
            os.chown(path, self._user["user"], self._user["group"])
        options = ("--no-sync", "--username=postgres", "--encoding=UTF8", "--locale=C")
        if self._launch("initdb", *options, self.data).wait():
            raise self._failure()
        network = "hostssl" if self._tls else "host"
        (self.data / "pg_hba.conf").write_text(
            f"local all postgres trust\n{network} all all 127.0.0.1/32 scram-sha-256\n"
        )

    def _failure(self) -> UserError:
        return UserError(f"PostgreSQL did not start:\n{(self.folder / 'log').read_text()[-2000:]}")

    def _launch(self, program: str, *arguments: str | Path) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("a") as log:
            streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen(
                [self._programs / program, *arguments], cwd=self.folder, **streams, **self._user
            )


def name_in(url: str) -> str:
    return str(psycopg.conninfo.conninfo_to_dict(url)["dbname"])


def _make_certificate(file: Path, key_file: Path) -> None:
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    now, day = datetime.now(UTC), timedelta(days=1)
    hosts = x509.SubjectAlternativeName([x509.DNSName("localhost"), x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    file.write_bytes(builder.add_extension(hosts, False).sign(key, hashes.SHA256()).public_bytes(pem))
    key_file.touch(0o600)
    key_file.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
