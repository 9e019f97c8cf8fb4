"""The ``[mqtt]`` and ``[[webhooks]]`` sections."""

from typing import Annotated

from pydantic import Field

from accessctl.config.devices import Host, Topic
from accessctl.config.section import Secret, Section, SitePath


class MqttSettings(Section):
    host: Host
    port: int = Field(default=1883, ge=1, le=65535)
    username: str | None = None
    password: Secret | None = None
    tls: bool = False
    ca_file: SitePath | None = None
    topic: Topic = "accessctl"
    discovery_prefix: Topic = "homeassistant"
    remote_unlock: bool = False


class WebhookSettings(Section):
    url: Secret
    secret: Annotated[Secret, Field(min_length=16)]
