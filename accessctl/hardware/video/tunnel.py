"""Lends a camera's connection to FFmpeg, which would check no certificate and follow any redirect."""

import re
import selectors
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

ENTRANCE_HOST = "127.0.0.1"

_REDIRECT = re.compile(rb"(?m)^\s*RTSP/\S*\s+\+?0*3\d\d")
_LOCATION = re.compile(rb"(?im)^Location:[ \t]*(\S*)\s")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_POLL_SECONDS = 0.2
_CHUNK = 1 << 16
"""More than a TLS record holds, so that no bytes stay behind in the TLS layer."""


class RedirectedError(Exception):
    """The camera named another address, which FFmpeg was not told: it would take the login along."""

    def __init__(self, location: str, entrance_port: int) -> None:
        super().__init__()
        self.location, self.entrance_port = location, entrance_port


class _Handshake:
    """Watches the camera's answers up to the first SETUP, after which FFmpeg follows no redirect."""

    def __init__(self) -> None:
        self._answer, self._is_over = b"", False
        self.is_redirected = False

    @property
    def location(self) -> str:
        found = _LOCATION.search(self._answer)
        return found[1].decode(errors="replace") if found else ""

    @property
    def has_failed(self) -> bool:
        is_whole = self.is_redirected and _END_OF_HEADERS.search(self._answer)
        return bool(is_whole) or len(self._answer) > _CHUNK

    def note_request(self, data: bytes) -> None:
        self._is_over |= data.startswith(b"SETUP ")

    def lets_pass(self, data: bytes) -> bool:
        if not self._is_over:
            self._answer += data
            if found := _REDIRECT.search(self._answer):
                self._answer, self.is_redirected = self._answer[found.start() :].lstrip(), True
        return not self.is_redirected


@contextmanager
def tunnel(camera: socket.socket) -> Iterator[str]:
    """A loopback host and port, whose first and only client speaks to the camera."""
    closing, handshake = threading.Event(), _Handshake()
    with socket.create_server((ENTRANCE_HOST, 0)) as entrance:
        entrance.settimeout(camera.gettimeout())
        arguments = entrance, camera, closing, handshake
        thread = threading.Thread(target=_serve, args=arguments, name="tunnel", daemon=True)
        thread.start()
        try:
            yield f"{ENTRANCE_HOST}:{entrance.getsockname()[1]}"
        finally:
            closing.set()
            thread.join()
            if handshake.is_redirected:
                raise RedirectedError(handshake.location, entrance.getsockname()[1])


def _serve(
    entrance: socket.socket, camera: socket.socket, closing: threading.Event, handshake: _Handshake
) -> None:
    # On any error the client's end closes, and FFmpeg reports that the camera ended the connection.
    with suppress(OSError), entrance.accept()[0] as client, selectors.DefaultSelector() as selector:
        client.settimeout(camera.gettimeout())
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        camera.setblocking(False)
        selector.register(client, selectors.EVENT_READ, client)
        selector.register(camera, selectors.EVENT_READ, camera)
        while not (closing.is_set() or handshake.has_failed):
            for key, _ in selector.select(_POLL_SECONDS):
                with suppress(ssl.SSLWantReadError):
                    if not (data := key.data.recv(_CHUNK)):
                        return
                    if key.data is client:
                        handshake.note_request(data)
                        camera.sendall(data)
                    elif handshake.lets_pass(data):
                        client.sendall(data)
