"""Installs the schema ``link`` on the server, and gives each host a role that can only call its functions.

The schema holds nothing that cannot be made again, so it is in no migration and no backup. When its text
changes it is dropped and made anew, and every host then checks its whole copy.
"""

import base64
import hashlib
import hmac
import json
import secrets
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, text

from accessctl import shipped
from accessctl.errors import UserError
from accessctl.store import migrations
from accessctl.store.hosts.registry import Host

ROLE_PREFIX = "accessctl_host_"
SPARE_CONNECTIONS = 25
"""For the server's own service, panel and commands."""

_SCRIPTS = [Path(__file__).with_name(f"{name}.sql") for name in ("changes", "reading", "writing")]
_FOR_REMOVED = ("hello", "note_wiped")
_CONNECTIONS_A_HOST = 4
"""It uses one. After an outage, the server may not yet have noticed that earlier ones are dead."""
_SCRAM_ROUNDS = 4096
_OLDEST_SERVER = 14

_LABEL = text(
    "SELECT obj_description(to_regnamespace('link'), 'pg_namespace'), "
    "sum(pg_trigger.oid::bigint)::text AS triggers "
    "FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid "
    "WHERE starts_with(tgname, 'link_') AND tgenabled <> 'D' AND relnamespace = to_regnamespace('public')"
)
_FOR_HOSTS = text(
    "SELECT oid::regprocedure::text AS signature, proname AS name "
    "FROM pg_proc WHERE pronamespace = 'link'::regnamespace AND prosecdef"
)
_DISCONNECT = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = :role"
_DATABASE = text("SELECT current_database()")


@cache
def release() -> str:
    """What a host and its server must share: the version, the schema, the scripts and the built-in model."""
    from importlib.metadata import version

    parts = [path.read_bytes() for path in (*_SCRIPTS, shipped.MODELS / "calibration.json")]
    checksum = hashlib.sha256(b"".join(parts)).hexdigest()[:8]
    return f"{version('accessctl')} (format {migrations.known_revisions()[-1]}, build {checksum})"


def role_of(host_id: str) -> str:
    return ROLE_PREFIX + host_id


def verifier_of(password: str) -> str:
    """The SCRAM-SHA-256 verifier of RFC 5803, which PostgreSQL takes in place of the password."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, _SCRAM_ROUNDS)
    client_key, server_key = (hmac.digest(salted, key, "sha256") for key in (b"Client Key", b"Server Key"))
    parts = (
        base64.b64encode(part).decode() for part in (salt, hashlib.sha256(client_key).digest(), server_key)
    )
    return "SCRAM-SHA-256${}:{}${}:{}".format(_SCRAM_ROUNDS, *parts)


def check_server(connection: Connection, host_count: int) -> None:
    """Raise if this server cannot serve that many hosts."""
    server = connection.execute(
        text(
            "SELECT rolcreaterole OR rolsuper AS makes_roles, current_user AS role, "
            "current_setting('ssl')::boolean AS has_tls, current_schema() AS schema, "
            "current_setting('max_connections')::int AS connections, "
            "current_setting('server_version_num')::int / 10000 AS version, "
            "has_schema_privilege('public', current_schema(), 'CREATE') AS is_open "
            "FROM pg_roles WHERE rolname = current_user"
        )
    ).one()
    if server.version < _OLDEST_SERVER:
        raise UserError(f"Hosts need PostgreSQL {_OLDEST_SERVER} or later, and this is {server.version}.")
    if server.is_open:
        raise UserError(
            "Any role, and so any host, could add its own code to the site's database. "
            f"In that database, run: REVOKE CREATE ON SCHEMA {server.schema} FROM PUBLIC"
        )
    if not server.makes_roles:
        raise UserError(
            f"Each host gets a role of its own. In PostgreSQL, run: ALTER ROLE {server.role} CREATEROLE"
        )
    if not server.has_tls:
        raise UserError("Hosts connect only over TLS. Set ssl = on in postgresql.conf, with a certificate.")
    if server.schema != "public":
        raise UserError(
            f"Hosts need the site's tables in the schema public, and they are in {server.schema}."
        )
    if server.connections < (needed := host_count + SPARE_CONNECTIONS):
        raise UserError(
            f"{host_count} hosts need max_connections of at least {needed} in postgresql.conf, and it is "
            f"{server.connections}. Raise it, and restart PostgreSQL."
        )


def is_installed(connection: Connection) -> bool:
    """Whether the schema is this release's, with the very triggers that it was installed with.

    If a table was made anew, as by ``pg_restore``, its rows may have changed with no trigger to note it.
    """
    label, triggers = connection.execute(_LABEL).one()
    return label == json.dumps({"release": release(), "triggers": triggers})


def install(connection: Connection, hosts: Sequence[Host]) -> None:
    """The hosts' roles have no rights in it until ``fit_role``."""
    for host in hosts:
        disconnect(connection, host.id)
    _run(connection, "DROP SCHEMA IF EXISTS link CASCADE; CREATE SCHEMA link")
    for script in _SCRIPTS:
        _run(connection, "%s", script.read_text())
    _run(connection, "REVOKE ALL ON ALL FUNCTIONS IN SCHEMA link FROM PUBLIC")
    _run(connection, "REVOKE TEMPORARY ON DATABASE %I FROM PUBLIC", connection.scalar(_DATABASE))
    for function in connection.execute(_FOR_HOSTS).all():
        # Otherwise a caller could have its own operators run with the owner's rights.
        _run(connection, "ALTER FUNCTION %s SET search_path = pg_catalog, pg_temp", function.signature)
    label = json.dumps({"release": release(), "triggers": connection.execute(_LABEL).one().triggers})
    _run(connection, "COMMENT ON SCHEMA link IS %L", label)


def fit_role(connection: Connection, host: Host) -> None:
    """Make or change the host's role, so that it has the rights that the host's standing gives."""
    role, exists = role_of(host.id), _has_role(connection, host.id)
    # A role may change its own password, and by never committing that could make each ALTER ROLE wait.
    connection.execute(text(f"{_DISCONNECT} AND backend_xid IS NOT NULL"), {"role": role})
    if host.verifier is None:
        if exists:
            _run(connection, "ALTER ROLE %1$I NOLOGIN PASSWORD NULL; DROP OWNED BY %1$I", role)
        return
    if not exists:
        # Only a member of a role may end its connections.
        _run(connection, "CREATE ROLE %1$I; GRANT %1$I TO CURRENT_USER", role)
    limit = 1 if host.removed_at else _CONNECTIONS_A_HOST
    _run(connection, "ALTER ROLE %I LOGIN CONNECTION LIMIT %s PASSWORD %L", role, limit, host.verifier)
    functions = connection.execute(_FOR_HOSTS)
    allowed = ", ".join(one.signature for one in functions if not host.removed_at or one.name in _FOR_REMOVED)
    _run(connection, "REVOKE ALL ON ALL FUNCTIONS IN SCHEMA link FROM %I", role)
    _run(
        connection,
        "GRANT USAGE ON SCHEMA link TO %1$I; GRANT EXECUTE ON FUNCTION %2$s TO %1$I",
        role,
        allowed,
    )


def disconnect(connection: Connection, host_id: str) -> None:
    connection.execute(text(_DISCONNECT), {"role": role_of(host_id)})


def drop_role(connection: Connection, host_id: str) -> None:
    """It stays, unable to log in, if a copy of the site in another database of this server still names it."""
    _run(
        connection,
        "DO $$ BEGIN DROP ROLE IF EXISTS %I; EXCEPTION WHEN dependent_objects_still_exist THEN NULL; END $$",
        role_of(host_id),
    )


def _has_role(connection: Connection, host_id: str) -> bool:
    return bool(connection.scalar(text("SELECT to_regrole(:role) IS NOT NULL"), {"role": role_of(host_id)}))


def _run(connection: Connection, template: str, *values: object) -> None:
    """For statements that take no parameters. PostgreSQL's ``format`` quotes each %I and %L."""
    query = text("SELECT format(:template, VARIADIC CAST(:values AS text[]))")
    script = connection.execute(query, {"template": template, "values": list(map(str, values))}).scalar_one()
    connection.exec_driver_sql(script.replace("%", "%%"))
