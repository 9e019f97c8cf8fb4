"""Downloads one file of a known size, and gives up quickly on a server that does not deliver it."""

import os
import queue
import threading
import time
from contextlib import closing

import httpx

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched

OFFLINE_VARIABLE = "ACCESSCTL_OFFLINE"
"""While this environment variable is set, nothing is downloaded from any host but this machine."""

CONNECT_TIMEOUT = 5.0
STALL_TIMEOUT = 8.0
"""The seconds in which each further ``_MIN_BYTES`` must arrive, the first ones included."""

_MIN_BYTES = 32_000
_MAX_REDIRECTS = 5
_THIS_MACHINE = ("127.0.0.1", "::1", "localhost")


class DownloadError(UserError):
    """Its message goes on from the server's name, as in "... answered 404"."""


class UnreachableError(DownloadError):
    """The server would fail in the same way for any other file."""


def download(url: str, size: int, progress: Progress = unwatched) -> bytes:
    """At most ``size`` bytes. The caller checks that they are the right ones.

    A socket's timeout covers neither a name look-up nor a server that sends a byte now and then.
    So another thread receives the file, and this one keeps the time.
    """
    pieces: queue.SimpleQueue[bytes | DownloadError | None] = queue.SimpleQueue()
    abandoned = threading.Event()
    threading.Thread(
        target=_receive, args=(url, size, pieces, abandoned), name="download", daemon=True
    ).start()
    received, goal, deadline = bytearray(), _MIN_BYTES, time.monotonic() + STALL_TIMEOUT
    try:
        while (piece := pieces.get(timeout=max(deadline - time.monotonic(), 0))) is not None:
            if isinstance(piece, DownloadError):
                raise piece
            received += piece
            progress(len(received), size)
            if len(received) >= goal:
                goal, deadline = len(received) + _MIN_BYTES, time.monotonic() + STALL_TIMEOUT
    except queue.Empty:
        raise UnreachableError("is too slow" if received else "did not answer") from None
    finally:
        abandoned.set()
    return bytes(received)


def _receive(
    url: str, size: int, pieces: queue.SimpleQueue[bytes | DownloadError | None], abandoned: threading.Event
) -> None:
    try:
        with _client(url) as client, closing(_open(client, url)) as response:
            for piece in response.iter_raw():
                if response.num_bytes_downloaded > size:
                    raise DownloadError("sent a different file")
                if abandoned.is_set():
                    return
                pieces.put(piece)
        pieces.put(None)
    except Exception as error:
        pieces.put(_explained(error))


def _client(url: str) -> httpx.Client:
    return httpx.Client(
        timeout=httpx.Timeout(STALL_TIMEOUT, connect=CONNECT_TIMEOUT),
        headers={"Accept-Encoding": "identity"},
        trust_env=httpx.URL(url).host not in _THIS_MACHINE,  # A proxy cannot reach this machine's own.
    )


def _open(client: httpx.Client, url: str) -> httpx.Response:
    """Follows redirects itself, because httpx would read the body of each, however long."""
    request = client.build_request("GET", url)
    for _ in range(_MAX_REDIRECTS + 1):
        if os.environ.get(OFFLINE_VARIABLE) and request.url.host not in _THIS_MACHINE:
            raise UnreachableError(f"is off limits while {OFFLINE_VARIABLE} is set")
        response = client.send(request, stream=True)
        if response.is_success:
            return response
        response.close()
        if not response.next_request:
            status = response.status_code
            raise DownloadError(f"answered {status} {httpx.codes.get_reason_phrase(status)}".strip())
        request = response.next_request
    raise DownloadError("redirects without end")


def _explained(error: Exception) -> DownloadError:
    """Never quotes the error, which may hold an address with a password."""
    match error:
        case DownloadError():
            return error
        case httpx.TimeoutException():
            return UnreachableError("did not answer")
        case httpx.ConnectError() if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return UnreachableError("has a certificate that is not trusted, or this machine's clock is wrong")
        case httpx.ConnectError():
            return UnreachableError("cannot be reached")
        case httpx.ProxyError():
            return UnreachableError("cannot be reached through the proxy")
        case httpx.TransportError():
            return DownloadError("broke off the download")
    return DownloadError(f"could not be asked ({type(error).__name__})")
