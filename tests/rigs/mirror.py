"""A web server on this machine that stands in for the networks' publishers."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from accessctl.published import NETWORKS, PublishedNetwork
from tests.support import shared


class Mirror(ThreadingHTTPServer):
    """Serves ``files`` by name. The first folder in a path, such as /endless/, chooses a way to misbehave."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.asked = []
        self.authorization = None
        self.redirect_to = self.url
        self.released = threading.Event()
        """Answers under /held/ stop halfway until this is set."""
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.closing.set()
        self.released.set()
        self.shutdown()
        self.server_close()

    def publish(self, name, *folders):
        """A made-up network, which is said to be in these folders of this server or at these addresses."""
        data = self.files[f"{name}.onnx"] = hashlib.shake_128(name.encode()).digest(200_000)
        mirrors = tuple(f if "://" in f else f"{self.url}/{f}" for f in folders or ["good"])
        return PublishedNetwork(name, f"{name}.onnx", len(data), hashlib.sha256(data).hexdigest(), mirrors)

    def publish_the_real_ones(self):
        self.files |= {network.file: shared(f"models/{network.file}").read_bytes() for network in NETWORKS}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_CONNECT(self):
        """Named as a proxy, it notes who was wanted and passes nothing on."""
        self.server.asked.append(self.path)
        self.send_error(403)

    def do_GET(self):
        mirror = self.server
        mirror.asked.append(self.path)
        mirror.authorization = self.headers["Authorization"]
        manner, name = self.path.split("/")[1], self.path.split("/")[-1]
        data = mirror.files.get(name)
        with suppress(OSError):
            match manner:
                case _ if manner == "gone" or data is None:
                    self.send_error(404)
                case "moved":
                    self._begin(302, Location=f"{mirror.redirect_to}/good/{name}")
                case "circular":
                    self._begin(302, Location=self.path)
                case "silent":
                    mirror.closing.wait()
                case "endless":
                    self._begin(200)
                    while not mirror.closing.is_set():
                        self.wfile.write(data)
                case "trickling" | "trickling-headers":
                    self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if manner == "trickling" else b"X: "))
                    while not mirror.closing.wait(0.02):
                        self.wfile.write(b"x")
                case _:
                    self._begin(200, **{"Content-Length": len(data)})
                    self.wfile.write(data[: len(data) // 2])
                    if manner == "held":
                        mirror.released.wait()
                    if manner != "cut":
                        self.wfile.write(data[len(data) // 2 :][:: -1 if manner == "altered" else 1])

    def _begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
