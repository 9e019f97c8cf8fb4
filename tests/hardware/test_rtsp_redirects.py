"""An RTSP camera that sends its viewers elsewhere, as recorders and load balancers do."""

import base64
import re
import socket
import socketserver
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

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
                asked = urlsplit(request.split()[1])
                target = (self.server.target or "").replace("ASKED", asked.netloc)
                is_moved = target and asked.path != "/new"
                answer = f"302 Moved\r\nLocation: {target}" if is_moved else "403 No"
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


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_another_port_of_the_same_host_is(name):
    """Whatever its name, a camera sees that it is asked as 127.0.0.1."""
    with camera() as other, camera(f"rtsp://{other.host}/door") as first:
        assert "403" in trouble_of(f"rtsp://me:secret@{name}:{first.server_port}/door").cause
    assert LOGIN in str(other.orders)


@pytest.mark.parametrize("is_encrypted", [False, True])
def test_a_camera_may_redirect_to_the_host_by_which_it_was_asked(certificate, is_encrypted):
    with camera("rtsp://ASKED/new", certificate if is_encrypted else None) as only:
        assert "403" in trouble_of(f"rtsp{'s' * is_encrypted}://me:secret@{only.host}/door").cause
    assert "/new" in only.orders[-1] and LOGIN in only.orders[-1]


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
