"""The certificate that the panel makes for itself when it is given none."""

import ipaddress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from accessctl.panel.hosts import own_names
from accessctl.site.site import Site, written_whole

_LIFE = timedelta(days=820)
"""Apple's devices refuse a certificate that lasts more than 825 days."""
_RENEWAL = timedelta(days=60)


def self_signed(site: Site) -> tuple[Path, str]:
    """The file with the key and certificate, and the fingerprint. It is kept, so browsers warn only once."""
    path = site.gallery_folder / "panel.pem"
    settings = site.settings.panel
    names = x509.SubjectAlternativeName(
        map(_entry, sorted({*own_names(settings), settings.host, "127.0.0.1"}))
    )
    if not (certificate := _still_good(path, names)):
        certificate = _make(path, names)
    return path, certificate.fingerprint(hashes.SHA256()).hex(":").upper()


def _still_good(path: Path, names: x509.SubjectAlternativeName) -> x509.Certificate | None:
    try:
        held = x509.load_pem_x509_certificate(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    same = held.extensions.get_extension_for_class(x509.SubjectAlternativeName).value == names
    return held if same and datetime.now(UTC) < held.not_valid_after_utc - _RENEWAL else None


def _make(path: Path, names: x509.SubjectAlternativeName) -> x509.Certificate:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "accessctl")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + _LIFE)
        .add_extension(names, critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    with written_whole(path) as partial:
        secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        partial.write_bytes(certificate.public_bytes(pem) + secret)
    return certificate


def _entry(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name.encode("idna").decode())
