"""Serves the panel on threads of the service."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from accessctl.config.panel import PanelSettings
from accessctl.errors import UserError
from accessctl.panel.app import create_app
from accessctl.panel.connections import PanelServer, Tls
from accessctl.panel.state import Panel
from accessctl.service.service import Service


@contextmanager
def serving(service: Service) -> Iterator[list[str]]:
    """Yields the lines to print on the console."""
    settings = service.site.settings.panel
    with closing(Panel(service)) as panel:
        server = PanelServer((settings.host, settings.port), create_app(panel))
        remarks = _add_tls(server, service) if settings.uses_tls else []
        try:
            server.prepare()
        except OSError as error:
            taken = "in use" in str(error)
            raise UserError(
                f"The panel cannot listen on {settings.host}, port {settings.port}: "
                f"{'another program has that port' if taken else error}. "
                "Change host or port under [panel] in config.toml."
            ) from None
        thread = threading.Thread(target=server.serve, name="panel")
        thread.start()
        try:
            address = _address(settings, int(server.bind_addr[1]))
            if panel.setup_token:
                remarks.append(f"To create the first admin, open: {address}setup?token={panel.setup_token}")
            yield [f"Panel: {address}", *remarks]
        finally:
            panel.stopping.set()
            server.stop()
            thread.join()


def _address(settings: PanelSettings, port: int) -> str:
    if settings.proxy:
        return f"https://{settings.names[0]}/"
    host = socket.gethostname() if settings.host in ("0.0.0.0", "::") else settings.host
    host = settings.names[0] if settings.names and settings.uses_tls else host
    return f"{'https' if settings.uses_tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}/"


def _add_tls(server: PanelServer, service: Service) -> list[str]:
    settings, remarks = service.site.settings.panel, []
    certificate = settings.certificate
    if not certificate:
        from accessctl.panel.certificate import self_signed

        certificate, fingerprint = self_signed(service.site)
        remarks.append(f"Its certificate is self-signed, so browsers will warn. SHA-256: {fingerprint}")
    try:
        server.ssl_adapter = Tls(str(certificate), str(settings.private_key or certificate))
    except OSError as error:
        raise UserError(
            f"The panel cannot use {certificate} with its private key: {error.strerror}. "
            "Both must be PEM files that this user can read, and the key must have no password."
        ) from None
    return remarks
