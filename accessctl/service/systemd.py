"""Speaks systemd's notify protocol, when systemd is listening."""

import os
import socket
from contextlib import suppress


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.setblocking(False)
            channel.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)
