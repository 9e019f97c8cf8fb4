"""Serves the panel on threads of the service."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from accessctl.config.panel import PanelSettings
from accessctl.errors import UserError
from accessctl.panel import hosts
from accessctl.panel.app import create_app
from accessctl.panel.connections import PanelServer
from accessctl.panel.state import Panel
from accessctl.service.service import Service
from accessctl.service.worker import Worker

_CERTIFICATE_SECONDS = 5


@contextmanager
def serving(service: Service) -> Iterator[list[str]]:
    """Yields the lines to print on the console."""
    settings = service.site.settings.panel
    with closing(Panel(service)) as panel, ExitStack() as running:
        server = PanelServer((settings.host, settings.port), create_app(panel))
        remarks = _add_tls(running, server, service) if settings.uses_tls else []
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
            yield [f"Kiosk: {address}kiosk" if service.site.is_host else f"Panel: {address}", *remarks]
        finally:
            panel.stopping.set()
            server.stop()
            thread.join()


def _address(settings: PanelSettings, port: int) -> str:
    on_network = hosts.network_url(settings.model_copy(update={"port": port}))
    return on_network or hosts.url_of(settings.host, port, "https" if settings.uses_tls else "http")


def _add_tls(running: ExitStack, server: PanelServer, service: Service) -> list[str]:
    from accessctl.panel.authority import Authority, panel_hosts
    from accessctl.panel.certificate import CertificateKeeper

    keeper = CertificateKeeper(service.site, server)
    keeper.step()
    worker = Worker(service.alarms, None, "panel certificate", keeper.step, pause=_CERTIFICATE_SECONDS)
    worker.start()
    running.callback(worker.stop)
    if service.site.settings.panel.certificate:
        return []
    authority = Authority.of(service.site)
    remarks = [f"Browsers warn until they trust the site's own authority. SHA-256: {authority.fingerprint}"]
    if newer := [host for host in panel_hosts(service.site) if not authority.covers(host)]:
        remarks.append(f"It was made before this machine had {' or '.join(newer)}. See Admins, Kiosks.")
    return remarks
