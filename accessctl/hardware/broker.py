"""The connection to an MQTT broker. Nothing here ever waits for it."""

import logging
import ssl
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.subscribeoptions import SubscribeOptions

from accessctl.config.integrations import MqttSettings
from accessctl.errors import UserError
from accessctl.hardware.deadlines import Caller, DeadlineError

Listener = Callable[[str, bool], None]
"""Called with a message's text, and whether it is a retained one."""

_STOP_TIMEOUT = 3

logger = logging.getLogger(__name__)


def make_client(settings: MqttSettings) -> Client:
    """``secure`` must be called before it connects."""
    # Only version 5 can mark a retained message as such for a subscriber who is already connected.
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTProtocolVersion.MQTTv5)
    if settings.username:
        client.username_pw_set(
            settings.username, settings.password.get_secret_value() if settings.password else None
        )
    return client


def secure(client: Client, settings: MqttSettings) -> None:
    """Set up TLS, if the settings ask for it."""
    if settings.tls:
        try:
            client.tls_set_context(ssl.create_default_context(cafile=settings.ca_file))
        except OSError as error:
            raise UserError(f"mqtt.ca_file cannot be used ({error})") from None


class Broker:
    """A connection that reconnects by itself, and then subscribes and sends its retained states again."""

    def __init__(self, settings: MqttSettings) -> None:
        self.settings = settings
        self.availability_topic = f"{settings.topic}/status"
        self._listeners: defaultdict[str, list[Listener]] = defaultdict(list)
        self._retained: dict[str, str] = {self.availability_topic: "online"}
        self._refusal = "it cannot be reached"
        self._is_started = False
        self._client = make_client(settings)
        self._client.will_set(self.availability_topic, "offline", qos=1, retain=True)
        self._client.reconnect_delay_set(1, 10)
        self._client.max_queued_messages_set(1000)
        self._client.on_connect = self._connected
        self._client.on_message = self._received

    def start(self) -> None:
        """Begin to connect. If the CA file is unreadable, ``fault`` says so and a later call tries again."""
        if self._is_started:
            return
        try:
            secure(self._client, self.settings)
        except UserError as error:
            self._refusal = str(error)
            return
        self._is_started, self._refusal = True, "it cannot be reached"
        self._client.connect_async(self.settings.host, self.settings.port, keepalive=20)
        self._client.loop_start()

    def stop(self) -> None:
        self.retain(self.availability_topic, "offline")
        self._client.disconnect()
        with suppress(DeadlineError):
            Caller().call(self._client.loop_stop, time.monotonic() + _STOP_TIMEOUT)

    @property
    def fault(self) -> str | None:
        return None if self._client.is_connected() else f"MQTT broker {self.settings.host}: {self._refusal}"

    def listen(self, topic: str, listener: Listener) -> None:
        """To be called before ``start``."""
        self._listeners[topic].append(listener)

    def announce(self, topic: str, payload: str) -> None:
        """News, which is dropped while the broker is away rather than delivered late."""
        if self._client.is_connected():
            self._client.publish(topic, payload, qos=1)

    def retain(self, topic: str, payload: str) -> None:
        """A state, which is sent when it changes and again on every new connection."""
        if self._retained.get(topic) != payload:
            self._retained[topic] = payload
            if self._client.is_connected():
                self._client.publish(topic, payload, qos=1, retain=True)

    def _connected(self, client: Client, data: Any, flags: Any, reason: Any, properties: Any) -> None:
        self._refusal = (
            f"it refused the connection ({reason})" if reason.is_failure else "the connection was lost"
        )
        if not reason.is_failure:
            for topic in self._listeners:
                client.subscribe(topic, options=SubscribeOptions(retainAsPublished=True))
            for topic, payload in list(self._retained.items()):
                client.publish(topic, payload, qos=1, retain=True)

    def _received(self, client: Client, data: Any, message: MQTTMessage) -> None:
        for listener in self._listeners.get(message.topic, ()):
            try:
                listener(message.payload.decode(errors="replace").strip(), message.retain)
            except Exception:
                logger.exception("A message on %s could not be handled", message.topic)
