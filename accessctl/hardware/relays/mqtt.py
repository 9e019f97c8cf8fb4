"""A relay that takes orders through an MQTT broker."""

import math
import time
from collections.abc import Callable

from paho.mqtt.client import Client
from paho.mqtt.subscribeoptions import SubscribeOptions

from accessctl.config.devices import MqttLock
from accessctl.config.integrations import MqttSettings
from accessctl.hardware.broker import make_client, secure
from accessctl.hardware.deadlines import check_in_time
from accessctl.hardware.relays.relay import ANSWER_TIMEOUT, Relay, RelayError


class MqttRelay(Relay):
    """Each order has a connection of its own, so none can wait in a queue and open the door later."""

    def __init__(self, settings: MqttLock, broker: MqttSettings) -> None:
        super().__init__()
        self._settings = settings
        self._broker = broker

    def _switch_on(self, seconds: float, send_by: float) -> None:
        # Brokers keep messages of a higher quality for relays that are away.
        self._order(self._settings.on, send_by, qos=0)

    def _switch_off(self) -> None:
        self._order(self._settings.off, math.inf, qos=1)

    def _order(self, payload: str, send_by: float, qos: int) -> None:
        states: list[bytes] = []
        client = make_client(self._broker)
        secure(client, self._broker)
        client.on_message = lambda client, data, message: states.append(bytes(message.payload))
        try:
            client.connect_timeout = ANSWER_TIMEOUT
            client.connect(self._broker.host, self._broker.port)
            _await(client, client.is_connected, "the broker did not accept the connection")
            if topic := self._settings.state_topic:
                # A retained "off" is the relay's last word, but a retained "on" may be from any time.
                skip_retained = SubscribeOptions.RETAIN_DO_NOT_SEND if payload == self._settings.on else 0
                client.subscribe(topic, options=SubscribeOptions(retainHandling=skip_retained))
            check_in_time(send_by)
            sent = client.publish(self._settings.topic, payload, qos)
            _await(client, sent.is_published, "the broker did not take the order")
            if topic:
                _await(client, lambda: payload.encode() in states, f"it did not confirm on {topic}")
        except (OSError, RuntimeError) as error:
            raise RelayError(f"the broker cannot be reached ({error})") from None
        finally:
            client.disconnect()


def _await(client: Client, done: Callable[[], bool], otherwise: str) -> None:
    give_up = time.monotonic() + ANSWER_TIMEOUT
    while not done():
        if client.loop(0.05) or time.monotonic() > give_up:
            raise RelayError(otherwise)
