"""Relays that take orders over HTTP: Shelly, Tasmota, and any other."""

import math
from functools import cached_property
from typing import Any

import httpx

from accessctl.config.devices import HttpLock, ShellyLock, TasmotaLock
from accessctl.hardware.deadlines import http_deadlines
from accessctl.hardware.relays.relay import ANSWER_TIMEOUT, SEND_TIMEOUT, Relay, RelayError


class _WebRelay(Relay):
    def __init__(self, **options: Any) -> None:
        super().__init__()
        self._options = options

    @cached_property
    def _client(self) -> httpx.Client:
        """Made by the first order, so that settings which httpx refuses are a fault of this relay alone."""
        # A proxy named in the environment has no business between a door and its relay, and a small
        # relay drops idle connections without saying so.
        limits = httpx.Limits(max_keepalive_connections=0)
        return httpx.Client(timeout=ANSWER_TIMEOUT, trust_env=False, limits=limits, **self._options)

    def release(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    def _call(self, url: str, send_by: float, method: str = "GET", **options: Any) -> httpx.Response:
        try:
            with http_deadlines(send_by, SEND_TIMEOUT + ANSWER_TIMEOUT) as extensions:
                response = self._client.request(method, url, extensions=extensions, **options)
        except httpx.TimeoutException:
            raise RelayError("no answer in time") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise RelayError(f"it cannot be reached ({type(error).__name__})") from None
        if not response.is_success:
            hint = ": check its password" if response.status_code in (401, 403) else ""
            raise RelayError(f"it answered HTTP {response.status_code}{hint}")
        return response

    def _ask(self, url: str, send_by: float, **query: Any) -> dict[str, Any]:
        try:
            return dict(self._call(url, send_by, params=query).json())
        except (ValueError, TypeError):
            raise RelayError("its answer is not what this kind of relay gives") from None


class ShellyRelay(_WebRelay):
    """Generation 2 and later."""

    def __init__(self, settings: ShellyLock) -> None:
        password = settings.password
        auth = httpx.DigestAuth("admin", password.get_secret_value()) if password else None
        super().__init__(base_url=f"http://{settings.host}", auth=auth)
        self._channel = settings.channel

    def _switch_on(self, seconds: float, send_by: float) -> None:
        self._switch(send_by, on=True, toggle_after=round(seconds, 1))

    def _switch_off(self) -> None:
        self._switch(math.inf, on=False)

    def _switch(self, send_by: float, **order: Any) -> None:
        if "was_on" not in self._ask("/rpc/Switch.Set", send_by, id=self._channel, **order):
            raise RelayError("the Shelly did not confirm")


class TasmotaRelay(_WebRelay):
    def __init__(self, settings: TasmotaLock) -> None:
        password = settings.password
        login = {"user": "admin", "password": password.get_secret_value()} if password else {}
        super().__init__(base_url=f"http://{settings.host}")
        self._login = login
        self._channel = settings.channel
        self._starts_off = False

    def _switch_on(self, seconds: float, send_by: float) -> None:
        timer = f"PulseTime{self._channel}"
        if timer not in self._command(f"{timer} {pulse_time(seconds)}", send_by):
            raise RelayError("Tasmota did not set its timer: check its password")
        self._power("ON", send_by)

    def _switch_off(self) -> None:
        self._power("OFF", math.inf)
        if not self._starts_off:
            # By default it would come back on after a power cut during a pulse.
            self._starts_off = "PowerOnState" in self._command("PowerOnState 0", math.inf)

    def _power(self, state: str, send_by: float) -> None:
        answer = self._command(f"Power{self._channel} {state}", send_by)
        if answer.get(f"POWER{self._channel}", answer.get("POWER")) != state:
            raise RelayError(f"Tasmota did not confirm {state}: check its channel and password")

    def _command(self, command: str, send_by: float) -> dict[str, Any]:
        return self._ask("/cm", send_by, **self._login, cmnd=command)


def pulse_time(seconds: float) -> int:
    """Tasmota counts tenths of a second up to 111, and from 112 whole seconds plus 100. 0 is no timer."""
    return min(111, max(1, round(10 * seconds))) if seconds < 12 else 100 + round(seconds)


class HttpRelay(_WebRelay):
    lock_again_seconds = math.inf  # It may be a motor on a battery.

    def __init__(self, settings: HttpLock) -> None:
        token = settings.authorization
        super().__init__(headers={"Authorization": token.get_secret_value()} if token else {})
        self._settings = settings
        self.takes_lock_orders = settings.lock_url is not None

    def _switch_on(self, seconds: float, send_by: float) -> None:
        url = self._settings.unlock_url.get_secret_value().replace("{seconds}", str(math.ceil(seconds)))
        self._call(url, send_by, self._settings.method)

    def _switch_off(self) -> None:
        if self._settings.lock_url:
            self._call(self._settings.lock_url.get_secret_value(), math.inf, self._settings.method)
