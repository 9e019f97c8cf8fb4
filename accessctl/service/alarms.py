"""What is wrong just now. Alarms are raised and told even when the database cannot log them."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from accessctl.errors import StoreError, UserError
from accessctl.site import entry
from accessctl.site.site import Site
from accessctl.store.events import Event, Kind, Outcome

DATABASE = "database"

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Alarm:
    door: str | None
    name: str
    message: str
    since: datetime


class Alarms:
    def __init__(self, site: Site, publish: Callable[[Event], None]) -> None:
        self._site = site
        self._publish = publish
        self._changing = threading.Lock()
        self._active: dict[tuple[str | None, str], Alarm] = {}
        self._unlogged: deque[Event] = deque(maxlen=1000)

    def active(self) -> list[Alarm]:
        with self._changing:
            return list(self._active.values())

    def is_raised(self, door: str | None, name: str) -> bool:
        return (door, name) in self._active

    def set(self, door: str | None, name: str, message: str | None) -> None:
        """Raise an alarm or, with no message, clear it. Only a change is told. Never waits."""
        with self._changing:
            if bool(message) == self.is_raised(door, name):
                return
            if message:
                event = Event(door, Kind.ALARM, Outcome.ALARM, message, decided_by=name)
                self._active[door, name] = Alarm(door, name, message, event.time)
            else:
                cleared = self._active.pop((door, name))
                event = Event(
                    door, Kind.ALARM, Outcome.NOTICE, f"cleared: {cleared.message}", decided_by=name
                )
            self._unlogged.append(event)
        self._publish(event)

    @contextmanager
    def guard(self, door: str | None, name: str) -> Iterator[None]:
        """Turn whatever the block raises into an alarm, which its next success clears."""
        try:
            yield
        except StoreError as error:
            self.set(None, DATABASE, str(error))
        except (UserError, OSError) as error:
            self.set(door, name, f"{name} failed: {error}")
        except Exception as error:
            if not self.is_raised(door, name):
                log.exception("%s failed", name)
            self.set(door, name, f"{name} failed: unexpected {type(error).__name__}")
        else:
            self.set(door, name, None)

    def write_to_log(self) -> None:
        """The database's own alarm is among these, so logging them all shows that it works again."""
        while self._unlogged:
            entry.record(self._site, self._unlogged[0])
            self._unlogged.popleft()
        self.set(None, DATABASE, None)
