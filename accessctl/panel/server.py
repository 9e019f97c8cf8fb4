"""Serves the panel on threads of the service."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cheroot.wsgi import Server
from flask import Flask

from accessctl.errors import UserError
from accessctl.service.service import Service


@contextmanager
def serving(service: Service) -> Iterator[list[str]]:
    """Yields the lines to print on the console."""
    settings = service.site.settings.panel
    server = Server((settings.host, settings.port), Flask(__name__))
    try:
        server.prepare()
    except OSError as error:
        raise UserError(
            f"The panel cannot listen on {settings.host}, port {settings.port}: {error}. "
            "Change host or port under [panel] in config.toml."
        ) from None
    thread = threading.Thread(target=server.serve, name="panel")
    thread.start()
    try:
        yield [f"Panel: http://{settings.host}:{server.bind_addr[1]}/"]
    finally:
        server.stop()
        thread.join()
