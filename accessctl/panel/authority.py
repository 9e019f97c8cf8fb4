"""The site's own certificate authority, which a tablet is told to trust once.

It can vouch only for the names and addresses that the panel had when it was made. So whoever steals its key
cannot pass for any other site, or for the router, to a device that trusts it.
"""

import ipaddress
import logging
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self, cast

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from accessctl.panel.hosts import network_hosts
from accessctl.site.site import Site, written_whole

VALID_FROM, VALID_UNTIL = datetime(2025, 1, 1, tzinfo=UTC), datetime(2075, 1, 1, tzinfo=UTC)
"""Fixed, since a machine without a clock module may first start in 1970."""

_SERVER_LIFE = timedelta(days=397)
"""Apple's devices refuse a server's certificate that lasts much longer."""
_FOR_SERVERS = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
_PEM = serialization.Encoding.PEM

_making = threading.RLock()

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Authority:
    certificate: x509.Certificate
    _key: ec.EllipticCurvePrivateKey

    @classmethod
    def of(cls, site: Site) -> Self:
        """The site's authority, which is made on first use.

        After that it is replaced only by an admin or if it is damaged, since every kiosk would have to trust
        the new one.
        """
        with _making:
            try:
                pem = _private_file(site).read_bytes()
                key = cast(ec.EllipticCurvePrivateKey, serialization.load_pem_private_key(pem, None))
                authority = cls(x509.load_pem_x509_certificate(pem), key)
            except FileNotFoundError:
                return cls.make(site)
            except ValueError:
                logger.warning("The certificate authority was damaged. Kiosks must install the new one.")
                return cls.make(site)
            authority._publish(site)
            return authority

    @classmethod
    def make(cls, site: Site) -> Self:
        """Make a new one for the panel's present names and addresses, in place of any other."""
        key = ec.generate_private_key(ec.SECP256R1())
        serial = x509.random_serial_number()
        # Devices list authorities by name, and mix up two that share one.
        name = _subject(f"accessctl authority {serial % 16**6:06X}")
        certificate = (
            x509.CertificateBuilder(name, name, key.public_key(), serial, VALID_FROM, VALID_UNTIL)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(_key_usage(is_authority=True), critical=True)
            .add_extension(x509.NameConstraints(map(_subtree, panel_hosts(site)), None), critical=True)
            .add_extension(_FOR_SERVERS, critical=False)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .sign(key, hashes.SHA256())
        )
        authority = cls(certificate, key)
        with _making:
            _write(_private_file(site), _with_key(certificate, key))
            authority._publish(site)
        return authority

    @property
    def pem(self) -> bytes:
        """The certificate alone, which anybody may have."""
        return self.certificate.public_bytes(_PEM)

    @property
    def fingerprint(self) -> str:
        return self.certificate.fingerprint(hashes.SHA256()).hex(":").upper()

    def covers(self, host: str) -> bool:
        constraints = self.certificate.extensions.get_extension_for_class(x509.NameConstraints).value
        return _subtree(host) in (constraints.permitted_subtrees or ())

    def issue(self, hosts: Iterable[str], now: datetime, path: Path) -> None:
        """Write a new key and a server's certificate for these names and addresses."""
        key, start = ec.generate_private_key(ec.SECP256R1()), now - timedelta(days=1)
        subject, serial = _subject("accessctl panel"), x509.random_serial_number()
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        certificate = (
            x509.CertificateBuilder(
                self.certificate.subject, subject, key.public_key(), serial, start, start + _SERVER_LIFE
            )
            .add_extension(alternative_names(hosts), critical=False)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(_key_usage(is_authority=False), critical=True)
            .add_extension(_FOR_SERVERS, critical=False)
            .add_extension(issuer, critical=False)
            .sign(self._key, hashes.SHA256())
        )
        _write(path, _with_key(certificate, key))

    def _publish(self, site: Site) -> None:
        """Keep a copy without the key, for programs such as Prometheus."""
        path = site.gallery_folder / "authority.crt"
        if not path.exists() or path.read_bytes() != self.pem:
            _write(path, self.pem)


def panel_hosts(site: Site) -> list[str]:
    """Every name and address that the panel's certificate should have."""
    return sorted({"localhost", "127.0.0.1", *network_hosts(site.settings.panel)})


def alternative_names(hosts: Iterable[str]) -> x509.SubjectAlternativeName:
    return x509.SubjectAlternativeName(map(_general_name, hosts))


def _general_name(host: str) -> x509.IPAddress | x509.DNSName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())


def _subtree(host: str) -> x509.GeneralName:
    name = _general_name(host)
    return x509.IPAddress(ipaddress.ip_network(name.value)) if isinstance(name, x509.IPAddress) else name


def _subject(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])


def _key_usage(is_authority: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=not is_authority,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )


def _private_file(site: Site) -> Path:
    return site.gallery_folder / "authority-private.pem"


def _with_key(certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> bytes:
    """The certificate and its key for one file, so that a power cut cannot leave a mismatched pair."""
    secret = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(_PEM) + secret


def _write(path: Path, content: bytes) -> None:
    with written_whole(path) as partial:
        partial.write_bytes(content)
