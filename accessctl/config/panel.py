"""The ``[panel]`` section."""

import ipaddress
from typing import Annotated, Self

from pydantic import Field, model_validator

from accessctl.config.section import Section, SitePath

HostName = Annotated[str, Field(pattern=r"^[\w.\-]+$")]


class PanelSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(default=8420, ge=0, le=65535)
    names: tuple[HostName, ...] = Field(default=(), examples=["door.example.org, without https:// or a port"])
    """What browsers may call this machine, besides its own name and addresses."""
    certificate: SitePath | None = None
    private_key: SitePath | None = None
    proxy: ipaddress.IPv4Address | ipaddress.IPv6Address | None = None
    """The address from which a reverse proxy connects. The proxy handles TLS, and only it is served."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.certificate) != bool(self.private_key):
            raise ValueError("certificate and private_key go together")
        if self.proxy and not self.names:
            raise ValueError('behind a proxy, give the name that browsers use: names = ["door.example.org"]')
        return self

    @property
    def listens_only_locally(self) -> bool:
        return self.host in ("127.0.0.1", "::1", "localhost")

    @property
    def uses_tls(self) -> bool:
        return bool(self.certificate) or not (self.proxy or self.listens_only_locally)
