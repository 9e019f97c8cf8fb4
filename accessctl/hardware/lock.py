"""Drives a relay from a thread of its own, so that relocking waits on nothing else."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from accessctl.errors import UserError
from accessctl.hardware.relays.relay import Relay, check_in_time

ORDER_LIFE_SECONDS = 2.0
"""An order to unlock that has not gone out by then never will."""

_RETRY_SECONDS = 1.0


@dataclass(frozen=True)
class _Unlock:
    seconds: float
    deadline: float
    report: Callable[[bool], None]


class Lock:
    """Locks on starting, on stopping, when time is up and after any failure. Only locking is retried."""

    def __init__(self, relay: Relay, on_fault: Callable[[str | None], None]) -> None:
        """``on_fault`` is told of each failure, and given None on each success."""
        self._relay = relay
        self._on_fault = on_fault
        self._orders: queue.SimpleQueue[_Unlock | str] = queue.SimpleQueue()
        self._lock_at = 0.0
        self._thread = threading.Thread(target=self._run, name="lock", daemon=True)
        self.is_unlocked = False

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._orders.put("stop")
        self._thread.join(10)

    def unlock(self, seconds: float, report: Callable[[bool], None] = lambda fired: None) -> None:
        """Returns at once. ``report`` is called on the lock's thread, and must not wait for anything."""
        self._orders.put(_Unlock(seconds, time.monotonic() + ORDER_LIFE_SECONDS, report))

    def relock(self) -> None:
        self._orders.put("lock")

    def _run(self) -> None:
        while True:
            if time.monotonic() >= self._lock_at:
                self._lock()
            try:
                order = self._orders.get(timeout=min(60, max(0, self._lock_at - time.monotonic())))
            except queue.Empty:
                continue
            if isinstance(order, _Unlock):
                order.report(self._unlock(order))
                continue
            self._lock()
            if order == "stop":
                self._relay.release()
                return

    def _unlock(self, order: _Unlock) -> bool:
        seconds = max(order.seconds, self._lock_at - time.monotonic() if self.is_unlocked else 0)

        def switch_on() -> None:
            check_in_time(order.deadline)
            self._relay.unlock(seconds, order.deadline)

        self.is_unlocked = self._try("unlock", switch_on)
        self._lock_at = time.monotonic() + seconds if self.is_unlocked else 0
        return self.is_unlocked

    def _lock(self) -> None:
        locked = not self._relay.takes_lock_orders or self._try("lock", self._relay.lock)
        self.is_unlocked = False
        self._lock_at = time.monotonic() + (self._relay.lock_again_seconds if locked else _RETRY_SECONDS)

    def _try(self, verb: str, action: Callable[[], None]) -> bool:
        cause = None
        try:
            action()
        except UserError as error:
            cause = str(error)
        except Exception as error:
            # Only the kind is told, as the text might quote a secret.
            cause = f"unexpected {type(error).__name__}"
        self._on_fault(cause and f"the relay failed to {verb}: {cause}")
        return cause is None
