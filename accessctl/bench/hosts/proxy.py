"""The network between a door host and its server: a TCP relay on this machine that fails to order."""

import socket
import struct
import threading
import time
from contextlib import suppress
from typing import Self

_LOOPBACK = "127.0.0.1"
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class Proxy:
    """Passes connections to ``port`` on to ``server_port``, for the length of a ``with`` block."""

    def __init__(self, server_port: int) -> None:
        self._server_port = server_port
        self._listener = socket.create_server((_LOOPBACK, 0))
        self.port: int = self._listener.getsockname()[1]
        self._open: set[socket.socket] = set()
        self._flows, self._is_cut, self._delay = threading.Event(), False, 0.0
        self._flows.set()

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        _shut(self._listener)
        self.cut()

    def cut(self) -> None:
        """End every connection, and each new one, as a firewall that rejects would."""
        self._is_cut = True
        for end in self._open.copy():
            _shut(end)
        self._flows.set()

    def black_hole(self) -> None:
        """Pass nothing on and end nothing, as a pulled cable would. What was sent arrives after ``heal``."""
        self._flows.clear()

    def slow(self, seconds: float) -> None:
        """Hold up everything for this long, in each direction."""
        self._delay = seconds

    def heal(self) -> None:
        self._is_cut, self._delay = False, 0.0
        self._flows.set()

    def _accept(self) -> None:
        with self._listener, suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, suppress(OSError):
            self._flows.wait()
            with socket.create_connection((_LOOPBACK, self._server_port)) as server:
                self._open.update((client, server))
                if not self._is_cut:
                    back = threading.Thread(target=self._pass_on, args=(server, client), daemon=True)
                    back.start()
                    self._pass_on(client, server)
                    back.join()
                self._open.difference_update((client, server))

    def _pass_on(self, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65_536):
                time.sleep(self._delay)
                self._flows.wait()
                target.sendall(data)
        self._flows.wait()  # Nor does news of a connection's end get through a black hole.
        _shut(source)
        _shut(target)


def _shut(end: socket.socket) -> None:
    with suppress(OSError):
        end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        end.shutdown(socket.SHUT_RDWR)
