"""The HTTP server. Clients that connect and then say little or nothing cannot keep others waiting."""

import io
import logging
import socket
import ssl
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cheroot.server import HTTPConnection, HTTPRequest
from cheroot.ssl.builtin import BuiltinSSLAdapter
from cheroot.wsgi import Server

from accessctl.panel.guard import MAX_FORM_BYTES
from accessctl.panel.state import MAX_REQUESTS

MAX_CONNECTIONS = 400
"""Added to the idle connections that are kept alive, this stays below the usual limit of 1,024 open files."""

_TO_HTTPS = (
    b"HTTP/1.0 400 Bad Request\r\nContent-Type: text/html\r\n\r\n"
    b"<script>location.protocol = 'https:'</script>Put https:// before this address.\n"
)

logger = logging.getLogger(__name__)


class Tls(BuiltinSSLAdapter):
    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        """Wrap the socket, but leave the TLS handshake to the connection's own thread.

        Cheroot would do it on the thread that accepts connections, where one silent client would stall all
        others.
        """
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https"}


class _Request(HTTPRequest):
    def send_headers(self) -> None:
        """First discard the rest of a refused upload in pieces. Cheroot would read it into memory whole."""
        self.close_connection |= self.chunked_read
        while int(self.status[:3]) != 413 and getattr(self.rfile, "remaining", False):
            if not self.rfile.read(65_536):
                self.close_connection = True
                break
        super().send_headers()


class _Connection(HTTPConnection):
    RequestHandlerClass = _Request

    def communicate(self) -> bool:
        return self._shake_hands() and super().communicate()  # type: ignore[no-untyped-call]

    def hang_up(self) -> None:
        """Wake the thread that is waiting for this client. That thread closes the connection."""
        with suppress(OSError):
            socket.socket.shutdown(self.socket, socket.SHUT_RDWR)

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


class PanelServer(Server):
    """A server that reads each request on a thread of its own.

    The app handles only a few requests at once, and a request waits for its turn only after all of it has
    arrived. Cheroot's own pool would let a slow client hold a worker from its first byte. Uploads are the
    exception: the app reads them itself, after it has checked who is sending.
    """

    ConnectionClass = _Connection
    expiration_interval = 0.1
    keep_alive_conn_limit = 200
    max_request_header_size = 65_536

    def __init__(self, address: tuple[str, int], app: WSGIApplication) -> None:
        super().__init__(address, self._call_app, 1, server_name="accessctl", request_queue_size=512)
        self._app, self._turns = app, threading.Semaphore(MAX_REQUESTS)
        self._changing = threading.Lock()
        self._active: dict[_Connection, threading.Thread] = {}
        """The connections that a thread is serving, the oldest first."""

    def process_conn(self, conn: _Connection) -> None:
        thread = threading.Thread(target=self._serve, args=[conn], name="panel request", daemon=True)
        with self._changing:
            if len(self._active) >= MAX_CONNECTIONS:
                self._drop_one()
            self._active[conn] = thread
            thread.start()

    def stop(self) -> None:
        """Requests get half a second to finish. Clients that say or read nothing are not waited for."""
        super().stop()
        with self._changing:
            active = dict(self._active)

        def hang_up() -> None:
            for connection in active:
                connection.hang_up()

        timer = threading.Timer(0.5, hang_up)
        timer.start()
        for thread in active.values():
            thread.join(self.shutdown_timeout)
        timer.cancel()

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """Cheroot reports only clients that went away, which is no fault. The app logs its own faults."""
        logger.debug(msg, exc_info=traceback)

    def _drop_one(self) -> None:
        """Make room by dropping the oldest connection of the address that has the most."""
        ((busiest, _),) = Counter(connection.remote_addr for connection in self._active).most_common(1)
        oldest = next(connection for connection in self._active if connection.remote_addr == busiest)
        del self._active[oldest]
        oldest.hang_up()

    def _serve(self, connection: _Connection) -> None:
        keep_open = False
        with suppress(OSError):
            try:
                keep_open = connection.communicate()
            finally:
                with self._changing:
                    self._active.pop(connection, None)
                if keep_open:
                    self.put_conn(connection)
                else:
                    connection.close()

    def _call_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if 0 < (length := int(environ.get("CONTENT_LENGTH") or 0)) <= MAX_FORM_BYTES:
            environ["wsgi.input"] = io.BytesIO(environ["wsgi.input"].read(length))
        with self._turns:
            return self._app(environ, start_response)
