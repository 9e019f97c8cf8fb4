"""RTSP cameras: over TCP, over UDP where they offer nothing else, and over TLS."""

import errno
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import av

from accessctl.hardware.certificates import connect_tls
from accessctl.hardware.video import decoding, faults
from accessctl.hardware.video.address import StreamAddress
from accessctl.hardware.video.faults import CameraError
from accessctl.hardware.video.tunnel import ENTRANCE_HOST, RedirectedError, tunnel

MAX_REDIRECTS = 4

_OPTIONS = decoding.QUICK_START | {"allowed_media_types": "video", "rtsp_transport": "tcp"}
_UDP_OPTIONS = {"rtsp_transport": "udp", "buffer_size": str(4 << 20)}


def captures(address: StreamAddress, certificate: str | None) -> decoding.Captures:
    asked = address
    for _ in range(MAX_REDIRECTS + 1):
        try:
            with _opened(address, certificate) as container:
                yield from decoding.decode(container, stamped=True)
        except RedirectedError as redirect:
            address = _destination(address, redirect, certificate)
        except av.error.HTTPUnauthorizedError:
            if address.login or not asked.login:
                raise
            raise CameraError(
                f"it redirects to {address.label}, which wants a login and was not given the camera's",
                "If you trust that address, use it in place of the camera's.",
            ) from None
    raise CameraError("it redirects over and over", "Check the stream's path, and restart the camera.")


def _destination(source: StreamAddress, redirect: RedirectedError, certificate: str | None) -> StreamAddress:
    """The login goes only to the same host, and never from an encrypted address to a plain one."""
    if certificate:
        raise CameraError(
            "it redirects to another address, where its pinned certificate would not be checked",
            "Use the address that it redirects to.",
        )
    target = StreamAddress.parse(redirect.location)
    if not target or not target.scheme.startswith("rtsp"):
        raise faults.NOT_VIDEO.error()
    # The camera was asked under the tunnel's address, so that is what it calls itself.
    if target.endpoint == (ENTRANCE_HOST, redirect.entrance_port):
        return replace(source, rest=target.rest)
    if target.endpoint[0] == ENTRANCE_HOST:
        name = source.endpoint[0]
        target = replace(
            target, host=target.host.replace(ENTRANCE_HOST, f"[{name}]" if ":" in name else name)
        )
    is_trusted = target.endpoint[0] == source.endpoint[0] and target.is_encrypted >= source.is_encrypted
    return replace(target, quoted_login=source.quoted_login) if is_trusted and not target.login else target


@contextmanager
def _opened(address: StreamAddress, certificate: str | None) -> Iterator[av.container.InputContainer]:
    with ExitStack() as stack:
        entrance = stack.enter_context(tunnel(stack.enter_context(_connect(address, certificate))))
        try:
            container = _open(replace(address, scheme="rtsp", host=entrance))
        except av.FFmpegError as error:
            stack.close()
            # A camera without TCP either says so, or answers as if it had been asked for UDP.
            may_want_udp = error.errno == errno.EPROTONOSUPPORT or isinstance(error, av.InvalidDataError)
            if address.is_encrypted or not may_want_udp:
                raise
            # UDP cannot pass through the tunnel, but the camera has just shown that it does not redirect.
            container = _open(address, **_UDP_OPTIONS)
        yield stack.enter_context(container)


def _connect(address: StreamAddress, certificate: str | None) -> socket.socket:
    if address.is_encrypted:
        return connect_tls(address.endpoint, certificate, decoding.STREAM_TIMEOUT)
    return socket.create_connection(address.endpoint, decoding.STREAM_TIMEOUT)


def _open(address: StreamAddress, **options: str) -> av.container.InputContainer:
    give_up = time.monotonic() + decoding.STREAM_TIMEOUT
    try:
        return av.open(address.url, "r", "rtsp", _OPTIONS | options, timeout=decoding.STREAM_TIMEOUT)
    except av.FFmpegError:
        if time.monotonic() < give_up:
            raise
        raise faults.SILENT.error() from None  # FFmpeg reports an answer that never came as invalid data.
