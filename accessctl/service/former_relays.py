"""Goes on switching off each relay that left config.toml unconfirmed, with an alarm until it confirms."""

from accessctl.config.locks import Wiring
from accessctl.hardware.lock import Lock, LockState
from accessctl.hardware.relays import make_relay
from accessctl.service.alarms import Alarms
from accessctl.service.worker import Worker
from accessctl.site.doors import former_relays
from accessctl.site.doors.alarms import FORMER_RELAY
from accessctl.site.doors.former_relays import FormerRelay
from accessctl.site.site import Site


class _Retry:
    """Orders one relay off, over and over."""

    def __init__(self, former: FormerRelay, site: Site) -> None:
        self.wiring = wiring = former.wiring(site.folder)
        self.fault: str | None = None
        self._lock: Lock | None = None
        if not isinstance(wiring, Wiring):
            self.fault = str(wiring)
        elif not former_relays.is_in_use(wiring, site.settings):
            relay = make_relay(former.door, wiring.lock, wiring.mqtt)
            self._lock = Lock(relay, lambda verb, fault: setattr(self, "fault", fault))
            self._lock.start()

    @property
    def is_off(self) -> bool:
        return self._lock is not None and self._lock.state is LockState.LOCKED

    def end(self) -> None:
        if self._lock:
            self._lock.close()


class FormerRelays:
    """An admin who has seen to a relay acknowledges its alarm, which ends the retries too."""

    def __init__(self, site: Site, alarms: Alarms) -> None:
        self._site, self._alarms = site, alarms
        self._retries: dict[FormerRelay, _Retry] = {}
        self._alarmed: set[FormerRelay] = set()
        self._worker = Worker(alarms, None, "former relays", self._step, pause=0.5)

    def start(self) -> None:
        self._worker.start()

    def stop(self) -> None:
        self._worker.stop()
        for retry in self._retries.values():
            retry.end()

    def _step(self) -> None:
        for former in former_relays.stored(self._site.folder):
            if former not in self._retries:
                self._retries[former] = _Retry(former, self._site)
        for former in [former for former in self._retries if self._is_settled(former)]:
            former.forget()
            self._retries.pop(former).end()
            self._alarmed.discard(former)
        waiting = {former.door for former in self._retries}
        for alarm in self._alarms.active():
            if alarm.name == FORMER_RELAY and alarm.door not in waiting:
                self._alarms.set(alarm.door, FORMER_RELAY, None)
        for former, retry in self._retries.items():
            # Only once for each, so that no acknowledgement is undone.
            if retry.fault and former not in self._alarmed:
                message = (
                    f"its former relay may still be on ({retry.fault}). "
                    "It is told to switch off until it confirms, or until this is acknowledged"
                )
                self._alarms.set(former.door, FORMER_RELAY, message, is_news=True)
                self._alarmed.add(former)

    def _is_settled(self, former: FormerRelay) -> bool:
        retry = self._retries[former]
        is_acknowledged = former in self._alarmed and not self._alarms.is_raised(former.door, FORMER_RELAY)
        return retry.is_off or is_acknowledged or former_relays.is_in_use(retry.wiring, self._site.settings)
