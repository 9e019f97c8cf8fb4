"""Keeps the certificate that the panel serves up to date, without a restart."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509

from accessctl.errors import UserError
from accessctl.panel.authority import VALID_FROM, Authority, alternative_names, panel_hosts
from accessctl.panel.connections import PanelServer, Tls
from accessctl.site.site import Site

_RENEWAL = timedelta(days=60)


class CertificateKeeper:
    """Renews the site's own certificate, or follows the files that config.toml names."""

    def __init__(self, site: Site, server: PanelServer) -> None:
        self._site, self._server = site, server
        self._served: list[bytes] = []

    def step(self) -> None:
        settings = self._site.settings.panel
        certificate = settings.certificate or own_certificate(self._site, datetime.now(UTC))
        key = settings.private_key or certificate
        try:
            if (content := [certificate.read_bytes(), key.read_bytes()]) != self._served:
                self._server.ssl_adapter = Tls(str(certificate), str(key))
                self._served = content
        except OSError as error:
            raise UserError(
                f"The panel cannot use {certificate} with its private key: {error.strerror}. "
                "Both must be PEM files that this user can read, and the key must have no password."
            ) from None


def own_certificate(site: Site, now: datetime) -> Path:
    """The file with the panel's key and certificate.

    A new one is issued if it is about to expire or lacks a name. Names that the authority may not sign for
    are left out, since browsers would refuse the whole certificate.
    """
    path, authority = site.gallery_folder / "panel.pem", Authority.of(site)
    hosts = list(filter(authority.covers, panel_hosts(site)))
    if not _fits(path, authority, hosts, now):
        authority.issue(hosts, max(now, VALID_FROM), path)
    return path


def _fits(path: Path, authority: Authority, hosts: list[str], now: datetime) -> bool:
    try:
        held = x509.load_pem_x509_certificate(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    if held.issuer != authority.certificate.subject:
        return False
    if now < VALID_FROM:
        return True  # This machine has lost the time, but the tablets have not.
    names = held.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    is_current = held.not_valid_before_utc <= now < held.not_valid_after_utc - _RENEWAL
    return is_current and set(names) >= set(alternative_names(hosts))
