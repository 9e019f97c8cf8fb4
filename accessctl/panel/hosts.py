"""The names and addresses of this machine: those that the panel answers to, and the one to give a phone."""

import ipaddress
import socket
from urllib.parse import urlsplit

from accessctl.config.panel import PanelSettings

_EVERY_ADDRESS = ("0.0.0.0", "::")


def own_names(settings: PanelSettings) -> set[str]:
    names = {"localhost", socket.gethostname(), _mdns_name(), settings.host, *settings.names}
    return {name.lower() for name in names}


def is_own(settings: PanelSettings, host_header: str) -> bool:
    """Whether the panel should answer a request with this Host header.

    Unknown names are refused, because another site could point its own name at this machine. On a network,
    any IP address is accepted: addresses change, and no other site can have one as its name.
    """
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        return name in own_names(settings) or ipaddress.ip_address(name).is_loopback or settings.uses_tls
    except ValueError:
        return False


def network_hosts(settings: PanelSettings) -> list[str]:
    """The names and addresses by which other devices can reach the panel, the likeliest first.

    The bare host name is not among them. Few tablets resolve it, and an authority that may sign for a
    machine called ``shop`` could sign for every site that ends in ``.shop``.
    """
    if not (settings.uses_tls or settings.proxy):
        return []
    addresses = _addresses() if settings.host in _EVERY_ADDRESS else [settings.host]
    hosts = settings.names if settings.proxy else [*settings.names, *addresses, _mdns_name()]
    return list(dict.fromkeys(host.lower() for host in hosts))


def network_url(settings: PanelSettings, host_header: str = "") -> str | None:
    """The panel's address for a phone or tablet, ending in a slash. None if it serves only this machine.

    A machine may be on several networks, so the ``host_header`` of somebody who reached it is preferred.
    """
    if settings.listens_only_locally and not settings.proxy:
        return None
    hosts, used = network_hosts(settings), urlsplit(f"//{host_header}")
    host = used.hostname if used.hostname in hosts else hosts[0]
    if settings.proxy:
        return url_of(host, used.port if used.hostname == host else None)
    return url_of(host, used.port or settings.port)


def url_of(host: str, port: int | None, scheme: str = "https") -> str:
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{f':{port}' if port else ''}/"


def _mdns_name() -> str:
    return f"{socket.gethostname().partition('.')[0]}.local"


def _addresses() -> list[str]:
    """Only IPv4, since a machine's IPv6 addresses come and go."""
    import ifaddr

    found = (str(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4)
    return [address for address in found if not address.startswith(("127.", "169.254."))]
