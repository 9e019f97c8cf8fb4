"""The ``[panel]`` section."""

from pydantic import Field

from accessctl.config.section import Section


class PanelSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(default=8420, ge=0, le=65535)
