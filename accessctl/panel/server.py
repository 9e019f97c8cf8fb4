"""Serves the panel on threads of the service."""

import logging
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from cheroot.server import HTTPConnection, HTTPRequest
from cheroot.ssl.builtin import BuiltinSSLAdapter
from cheroot.wsgi import Server

from accessctl.config.panel import PanelSettings
from accessctl.errors import UserError
from accessctl.panel.app import create_app
from accessctl.panel.state import THREADS, Panel
from accessctl.service.service import Service

_TO_HTTPS = (
    b"HTTP/1.0 400 Bad Request\r\nContent-Type: text/html\r\n\r\n"
    b"<script>location.protocol = 'https:'</script>Put https:// before this address.\n"
)

logger = logging.getLogger(__name__)


@contextmanager
def serving(service: Service) -> Iterator[list[str]]:
    """Yields the lines to print on the console."""
    settings = service.site.settings.panel
    with closing(Panel(service)) as panel:
        server = _Server(settings, create_app(panel))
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


def _add_tls(server: Server, service: Service) -> list[str]:
    settings, remarks = service.site.settings.panel, []
    certificate = settings.certificate
    if not certificate:
        from accessctl.panel.certificate import self_signed

        certificate, fingerprint = self_signed(service.site)
        remarks.append(f"Its certificate is self-signed, so browsers will warn. SHA-256: {fingerprint}")
    try:
        server.ssl_adapter = _Tls(str(certificate), str(settings.private_key or certificate))
    except OSError as error:
        raise UserError(
            f"The panel cannot use {certificate} with its private key: {error.strerror}. "
            "Both must be PEM files that this user can read, and the key must have no password."
        ) from None
    return remarks


class _Tls(BuiltinSSLAdapter):
    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        """Cheroot shakes hands on the thread that accepts, where one silent client would stall them all."""
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https"}


class _Request(HTTPRequest):
    def send_headers(self) -> None:
        """Cheroot would read what is left of a refused upload into memory in one piece."""
        self.close_connection |= self.chunked_read
        while int(self.status[:3]) != 413 and getattr(self.rfile, "remaining", False):
            if not self.rfile.read(65_536):
                self.close_connection = True
                break
        super().send_headers()


class _Connection(HTTPConnection):
    RequestHandlerClass = _Request

    def communicate(self) -> bool:
        self.server.busy.add(self.socket)
        try:
            return self._shake_hands() and super().communicate()  # type: ignore[no-untyped-call]
        finally:
            self.server.busy.discard(self.socket)

    def _shake_hands(self) -> bool:
        try:
            if isinstance(self.socket, ssl.SSLSocket):
                self.socket.do_handshake()
        except OSError as error:
            if getattr(error, "reason", None) == "HTTP_REQUEST":
                with suppress(OSError):
                    socket.socket.recv(self.socket, 65_536)
                    socket.socket.sendall(self.socket, _TO_HTTPS)
            return False
        return True


class _Server(Server):
    ConnectionClass = _Connection
    expiration_interval = 0.1
    keep_alive_conn_limit = 200
    max_request_header_size = 65_536

    def __init__(self, settings: PanelSettings, app: Any) -> None:
        address = (settings.host, settings.port)
        super().__init__(address, app, THREADS, server_name="accessctl", request_queue_size=128)
        self.busy: set[socket.socket] = set()

    def stop(self) -> None:
        """Without waiting for browsers that have connected and say nothing, or have stopped reading."""
        hang_up = threading.Timer(0.5, self._hang_up)
        hang_up.start()
        super().stop()
        hang_up.cancel()

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """What cheroot reports is clients that went away. The app logs its own faults."""
        logger.debug(msg, exc_info=traceback)

    def _hang_up(self) -> None:
        for connection in list(self.busy):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
