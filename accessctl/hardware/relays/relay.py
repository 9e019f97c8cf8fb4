"""What a relay must do, and the one that only pretends."""

import logging
import time
from abc import ABC, abstractmethod

from accessctl.errors import UserError

PATIENCE_SECONDS = 1.5

log = logging.getLogger(__name__)


class RelayError(UserError):
    """The relay did not confirm. It may be in either state. The message holds no secret."""


class Relay(ABC):
    takes_lock_orders = True
    lock_again_seconds = 30.0
    """Repeating the order locks a relay that missed it, and finds a dead one before a member does."""

    @abstractmethod
    def unlock(self, seconds: float, deadline: float) -> None:
        """Switch on, arming any timer that the relay has. Send nothing after the monotonic deadline."""

    @abstractmethod
    def lock(self) -> None:
        """Switch off. Harmless when it is off already."""

    def release(self) -> None:  # noqa: B027
        """Let go of the device."""


def check_in_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise RelayError("it could not be reached in time")


class SimulatedRelay(Relay):
    def __init__(self, door: str) -> None:
        self._door = door
        self.is_on = False

    def unlock(self, seconds: float, deadline: float) -> None:
        if not self.is_on:
            log.info("%s: [simulated lock] UNLOCKED", self._door)
        self.is_on = True

    def lock(self) -> None:
        if self.is_on:
            log.info("%s: [simulated lock] locked", self._door)
        self.is_on = False
