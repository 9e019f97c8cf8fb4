"""An RTSP camera that sends its viewers elsewhere, as recorders and load balancers do."""

import base64
import re
import socket
import socketserver
import time
from contextlib import contextmanager

import pytest

from tests.hardware.cameras import trouble_of
from tests.rigs.web import WebDevice

LOGIN = base64.b64encode(b"me:secret").decode()


class Rtsp(socketserver.StreamRequestHandler):
    """Asks for a login. To any, it answers with a redirect if it has a target, and else that it forbids."""

    def handle(self):
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while request := "".join(iter(lambda: self.rfile.readline().decode().lstrip("\r\n"), "")):
            self.server.orders.append(request)
            if "Authorization" not in request:
                answer = '401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"'
            else:
                answer = f"302 Moved\r\nLocation: {self.server.target}" if self.server.target else "403 No"
            number = re.search(r"CSeq: \d+", request)[0]
            whole = f"RTSP/1.0 {answer}\r\n{number}\r\n\r\n".encode()
            for piece in whole[:7], whole[7:30], whole[30:]:
                self.wfile.write(piece)
                time.sleep(0.01)


@contextmanager
def camera(target=None, certificate=None):
    with WebDevice(None, certificate, Rtsp) as device:
        device.target = target
        yield device


def test_another_host_is_not_given_the_login():
    with camera() as other, camera(f"rtsp://localhost:{other.server_port}/door") as first:
        cause = trouble_of(f"rtsp://me:secret@{first.host}/door").cause
    assert other.orders and LOGIN not in str(other.orders)
    assert f"redirects to rtsp://localhost:{other.server_port}" in cause


def test_another_port_of_the_same_host_is():
    with camera() as other, camera(f"rtsp://{other.host}/door") as first:
        assert "403" in trouble_of(f"rtsp://me:secret@{first.host}/door").cause
    assert LOGIN in str(other.orders)


def test_an_encrypted_cameras_login_is_never_sent_in_the_clear(certificate):
    with camera() as plain, camera(f"rtsp://{plain.host}/door", certificate) as secure:
        address = f"rtsps://me:secret@{secure.host}/door"
        assert "pinned" in trouble_of(address, camera_certificate_sha256=certificate.sha256).cause
        assert not plain.orders
        assert "wants a login" in trouble_of(address).cause
        assert LOGIN not in str(plain.orders)


@pytest.mark.parametrize(
    ("target", "cause"), [("rtsp://{}/door", "over and over"), ("file:clip", "not video")]
)
def test_a_redirect_that_leads_nowhere_is_named(target, cause):
    with camera() as first:
        first.target = target.format(first.host)
        assert cause in trouble_of(f"rtsp://me:secret@{first.host}/door").cause
