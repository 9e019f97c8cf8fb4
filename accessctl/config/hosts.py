"""The ``[hosts]`` section, which only a server of door hosts reads."""

from pydantic import Field

from accessctl.config.section import Section, SitePath

_MACHINE = r"([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?"
ADDRESS = rf"^{_MACHINE}(,{_MACHINE})*$"
"""A name or an IP address, with or without a port. Several, with commas, name a server and its standbys."""


class HostsSettings(Section):
    address: str | None = Field(default=None, pattern=ADDRESS, examples=["server.lan:5432"])
    authority: SitePath | None = None
    offline_hours: float = Field(default=72, gt=0, le=24 * 90)
