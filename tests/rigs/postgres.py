"""A real PostgreSQL server of the tests' own, in a private folder and on a port of its own."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import psycopg
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support import free_port, require, wait_until

OWNER, PASSWORD = "accessctl", "swordfish-of-the-tests"


def programs():
    """The folder of the newest server that Debian has installed, or else of the one on the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    require(initdb, "needs PostgreSQL's server: apt install postgresql")
    return Path(initdb).resolve().parent


class Cluster:
    """Runs for the length of a ``with`` block. ``settings`` are those of postgresql.conf.

    With ``tls`` it refuses plain connections, and ``certificate`` is the file to trust. It does not sync to
    the disk unless given ``fsync="on"``, which loses nothing when only the server is killed.
    """

    def __init__(self, tls=False, **settings):
        self._programs, self._tls, self._numbers = programs(), tls, itertools.count(1)
        self._settings = {"fsync": "off", "shared_buffers": "32MB", **settings}
        self.port, self._process = free_port(), None
        # The server refuses to run as root.
        nobody = pwd.getpwnam("nobody")
        as_nobody = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self._user = as_nobody if os.geteuid() == 0 else {}

    def __enter__(self):
        # Not under pytest's folder, which only its owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="accessctl-postgres-"))
        self.data, self.certificate = self.folder / "data", self.folder / "server.crt"
        try:
            self._lay_out()
            self.start()
            self.sql(f"CREATE ROLE {OWNER} LOGIN CREATEROLE PASSWORD '{PASSWORD}'")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)

    def start(self):
        settings = self._settings | {"port": self.port, "listen_addresses": "127.0.0.1"}
        settings |= {"unix_socket_directories": self.folder}
        if self._tls:
            settings |= {"ssl": "on", "ssl_cert_file": self.certificate, "ssl_key_file": self.folder / "key"}
        options = [f"--{name}={value}" for name, value in settings.items()]

        def answers():
            # After a kill it refuses to start until the last of the old processes has gone.
            if not self._process or self._process.poll() is not None:
                self._process = self._launch("postgres", "-D", self.data, *options)
            with suppress(psycopg.OperationalError):
                return self.sql("SELECT 1")

        wait_until(answers, 120)

    def stop(self, how=signal.SIGINT):
        if self._process:
            self._process.send_signal(how)
            self._process.wait()
            self._process = None

    def kill(self):
        """As a crash would: no process gets to finish anything, or to tell its client."""
        self._process.send_signal(signal.SIGSTOP)
        self.signal_all(signal.SIGKILL)
        self.stop(signal.SIGKILL)

    def signal_all(self, number):
        """SIGSTOP makes a server that accepts connections and answers nothing, until SIGCONT."""
        pid = self._process.pid
        for process in (*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()), pid):
            with suppress(ProcessLookupError):
                os.kill(process, number)

    def sql(self, statement, database="postgres"):
        """Run it as the superuser, and give its rows."""
        address = {"host": str(self.folder), "port": self.port, "user": "postgres", "dbname": database}
        with psycopg.connect(autocommit=True, **address) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, template="template0", options=""):
        """The URL of a new database, for its owner, who is no superuser."""
        name = f"site_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER {OWNER} TEMPLATE {template} {options}")
        return self.url(name)

    def drop_database(self, url):
        self.sql(f"DROP DATABASE {name_in(url)} WITH (FORCE)")

    def url(self, name):
        tls = f"?sslmode=verify-full&sslrootcert={self.certificate}" if self._tls else ""
        return f"postgresql://{OWNER}:{PASSWORD}@127.0.0.1:{self.port}/{name}{tls}"

    def _lay_out(self):
        if self._tls:
            _make_certificate(self.certificate, self.folder / "key")
        for path in (self.folder, *self.folder.iterdir()) if self._user else ():
            os.chown(path, self._user["user"], self._user["group"])
        options = ("--no-sync", "--username=postgres", "--encoding=UTF8", "--locale=C")
        assert self._launch("initdb", *options, self.data).wait() == 0, (self.folder / "log").read_text()
        network = "hostssl" if self._tls else "host"
        (self.data / "pg_hba.conf").write_text(
            f"local all postgres trust\n{network} all all 127.0.0.1/32 scram-sha-256\n"
        )

    def _launch(self, program, *arguments):
        with (self.folder / "log").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen(
                [self._programs / program, *arguments], cwd=self.folder, **streams, **self._user
            )


def name_in(url):
    return psycopg.conninfo.conninfo_to_dict(url)["dbname"]


def _make_certificate(file, key_file):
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
