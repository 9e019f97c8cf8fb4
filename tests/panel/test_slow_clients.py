"""Connections that say little or nothing keep no admin from signing in and locking down."""

import socket
from contextlib import ExitStack

import pytest

from accessctl.panel import connections
from accessctl.policy.records import Mode
from accessctl.site.doors import modes
from tests.panel.running import running

POST = b"POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\nname="
UNFINISHED = {
    "silent": b"",
    "headers": b"GET /login HTTP/1.1\r\nHost: local",
    "sign-in": POST % (b"/login", b"application/x-www-form-urlencoded", 500),
    "upload": POST % (b"/api/v1/identify", b"multipart/form-data; boundary=x", 5_000_000),
}


@pytest.fixture(autouse=True)
def _never_time_out(monkeypatch):
    """Otherwise a stalled panel would recover by itself, and the tests would have to be timed."""
    init = connections.PanelServer.__init__

    def patient(server, *arguments):
        init(server, *arguments)
        server.timeout = 3600

    monkeypatch.setattr(connections.PanelServer, "__init__", patient)


def hold_open(stack, panel, count, said):
    url = panel.stranger().base_url
    held = [stack.enter_context(socket.create_connection((url.host, url.port), 30)) for _ in range(count)]
    for connection in held:
        connection.sendall(said)
    return held


def lock_down(panel):
    panel.signed_in().do("/doors/front/mode", mode="lockdown")
    assert modes.state_of(panel.site, "front").mode is Mode.LOCKDOWN


@pytest.mark.parametrize("kind", UNFINISHED)
def test_two_hundred_unfinished_requests(panel, kind):
    with ExitStack() as stack:
        hold_open(stack, panel, 200, UNFINISHED[kind])
        lock_down(panel)


def test_two_hundred_unfinished_tls_handshakes(site):
    with running(site, rest='host = "127.0.0.2"') as panel, ExitStack() as stack:
        hold_open(stack, panel, 200, b"\x16\x03\x01")
        lock_down(panel)


def test_beyond_the_limit_the_oldest_connections_are_dropped(panel, monkeypatch):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 20)
    with ExitStack() as stack:
        oldest, *_ = hold_open(stack, panel, 60, b"")
        lock_down(panel)
        assert oldest.recv(100) == b""
