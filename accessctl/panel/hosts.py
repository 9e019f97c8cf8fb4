"""Which names the panel answers to, so that another site's name cannot be pointed at it."""

import ipaddress
import socket
from urllib.parse import urlsplit

from accessctl.config.panel import PanelSettings


def own_names(settings: PanelSettings) -> set[str]:
    machine = socket.gethostname()
    names = {"localhost", machine, f"{machine.partition('.')[0]}.local", settings.host, *settings.names}
    return {name.lower() for name in names}


def is_own(settings: PanelSettings, host_header: str) -> bool:
    """On a network any address will do, as addresses change and no other site can have one for a name."""
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        return name in own_names(settings) or ipaddress.ip_address(name).is_loopback or settings.uses_tls
    except ValueError:
        return False
