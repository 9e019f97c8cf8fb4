"""The service's connection to its MQTT broker, and what Home Assistant is told over it."""

import time
from collections.abc import Callable, Mapping

from accessctl.config.integrations import MqttSettings
from accessctl.hardware.broker import Broker
from accessctl.service.alarms import Alarms
from accessctl.service.door import Door
from accessctl.service.home_assistant import HomeAssistant
from accessctl.service.worker import Worker
from accessctl.site.site import Site
from accessctl.store.events import Event

_GRACE_SECONDS = 5
"""How long the first connection may take before its absence is an alarm."""


class MqttLink:
    """Keeps Home Assistant up to date, and raises an alarm while the broker cannot be reached."""

    def __init__(
        self, settings: MqttSettings, site: Site, alarms: Alarms, doors: Callable[[], Mapping[str, Door]]
    ) -> None:
        self.broker, self._site, self._alarms, self._doors = Broker(settings), site, alarms, doors
        self._assistant: HomeAssistant | None = None
        self._worker = Worker(alarms, None, "MQTT", self._update, pause=0.25)

    def start(self) -> None:
        self._grace_ends_at = time.monotonic() + _GRACE_SECONDS
        self._worker.start()

    def stop(self) -> None:
        self._worker.stop()
        self.broker.stop()

    def tell(self, event: Event) -> None:
        if self._assistant:
            self._assistant.tell(event)

    def _update(self) -> None:
        self._assistant = self._assistant or HomeAssistant(self.broker, self._site.id)
        self._assistant.follow(self._doors())
        self.broker.start()
        is_due = time.monotonic() > self._grace_ends_at
        self._alarms.set(None, "broker", self.broker.fault if is_due else None)
        self._assistant.update(self._alarms.active())
