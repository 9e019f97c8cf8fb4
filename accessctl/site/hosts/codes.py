"""Makes a host's join code: a new password, where the server is, and the certificate to know it by."""

import re
import secrets
import ssl
from dataclasses import replace
from pathlib import Path

from accessctl.errors import UserError
from accessctl.site.hosts.membership import MAX_AUTHORITY_BYTES, Membership
from accessctl.site.site import Site
from accessctl.store.hosts import installing
from accessctl.store.hosts.registry import Host
from accessctl.store.postgres_address import ServerAddress

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def with_new_password(site: Site, host: Host) -> tuple[Host, str]:
    """The host as it is to be stored, and its join code."""
    own, settings = ServerAddress(site.database_url or "").parameters, site.settings.hosts
    # An address that checks no certificate is this machine's own way in, such as localhost, and no host's.
    checked = _address_in(own.get("host", ""), own.get("port", "")) if "sslrootcert" in own else None
    if not (address := settings.address or checked):
        raise UserError(
            'Say where hosts find PostgreSQL: address = "server.lan" under [hosts] in config.toml.'
        )
    membership = Membership(
        id=host.id,
        name=host.name,
        doors=list(host.doors),
        address=address,
        database=own.get("dbname") or own.get("user", ""),
        role=installing.role_of(host.id),
        password=secrets.token_hex(32),
        authority=_read_authority(settings.authority or own.get("sslrootcert")),
    )
    return replace(host, verifier=installing.verifier_of(membership.password)), membership.as_code()


def _address_in(machines: str, ports: str) -> str | None:
    """None for a socket, which no other machine can use."""
    if not machines or machines[0] in "/@":
        return None
    names = [f"[{name}]" if ":" in name else name for name in machines.split(",")]
    numbers = ports.split(",") if "," in ports else [ports] * len(names)
    return ",".join(f"{name}:{number or 5432}" for name, number in zip(names, numbers, strict=False))


def _read_authority(path: Path | str | None) -> str:
    """Only the certificates, since the same file may hold the server's private key."""
    advice = "Under [hosts] in config.toml, set authority to the file of PostgreSQL's certificate."
    if path in (None, "system"):
        raise UserError(f"Hosts must be able to check that they talk to this server. {advice}")
    try:
        pem = "\n".join(_CERTIFICATE.findall(Path(path or "").read_text(errors="replace")))
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError, TypeError):
        raise UserError(f"{path} holds no certificate in PEM form. {advice}") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}). {advice}") from None
    if len(pem) > MAX_AUTHORITY_BYTES:
        raise UserError(f"{path} holds too many certificates for a join code. {advice}")
    return pem + "\n"
