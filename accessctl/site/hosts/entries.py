"""An event on its way from a host to the server, which believes no more of it than it must."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from accessctl.policy.clock import EARLIEST, TOLERANCE
from accessctl.store.events import CREDENTIALS, Event, Kind, Outcome, Relay
from accessctl.store.hosts.registry import Host

MAX_ENTRIES = 300
"""In one batch."""
MAX_PORTRAIT_BYTES = 500_000
MAX_TEXT_LENGTH = 600
"""Reports index a refusal's reason, and PostgreSQL indexes at most 2,704 bytes."""

_REQUESTS = (*CREDENTIALS, Kind.EXIT, Kind.REMOTE, Kind.HOLD_OPEN)
_OUTCOMES = {Kind.ALARM: (Outcome.ALARM, Outcome.NOTICE), Kind.HOLD_OPEN: (Outcome.REFUSED, Outcome.NOTICE)}

Id = Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{1,64}$")]
_Text = Annotated[str, AfterValidator(lambda text: text[:MAX_TEXT_LENGTH])]


class Entry(BaseModel):
    """The columns of ``events``, and what is kept beside an event."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False)

    id: Id
    time: AwareDatetime
    door: Id | None = None
    kind: Kind
    outcome: Outcome
    reason: _Text
    person_id: Id | None = None
    recognized: bool = False
    score: float | None = None
    decided_by: Annotated[str, Field(max_length=300)] = ""
    cover: _Text = ""
    seconds: float | None = None
    relay: Relay | None = None
    opened: bool = False
    threshold: float | None = None
    liveness: _Text = ""
    face_size: Annotated[int, Field(ge=0, lt=10**6)] | None = None
    actor: _Text | None = None
    nearest_id: Id | None = None
    pass_id: Id | None = None
    unknown_card: Annotated[str, Field(pattern=r"^[0-9]{1,200}$")] | None = None
    portrait: Annotated[bytes, Field(max_length=MAX_PORTRAIT_BYTES)] | None = None

    def as_event(self, host: Host, now: datetime) -> Event:
        """A host speaks only for its own doors, and only of what a door does. All else becomes an alarm."""
        event = Event(**{name: value for name, value in self if name not in ("unknown_card", "portrait")})
        event = replace(event, actor=self.actor if self.kind is Kind.REMOTE else None)
        # Retention would delete an entry from a clock that was never set, and keep one from the future.
        if not timedelta(0) <= self.time - EARLIEST <= now + TOLERANCE - EARLIEST:
            event = replace(event, time=now)
        if self.kind is Kind.ALARM and self.door is None and self._is_possible:
            reason, name = f"{host.name}: {self.reason}", f"{host.name}: {self.decided_by}"
            return Event(None, self.kind, self.outcome, reason, decided_by=name, time=event.time, id=self.id)
        if self.door in host.doors and self._is_possible:
            return event.with_relay(self.relay) if self.relay else event
        what = f"{self.kind} at {self.door or 'no door'}, {self.outcome}: {self.reason}"
        return replace(
            complaint(host, f"logged what is not its to log ({what})"), time=event.time, id=self.id
        )

    @property
    def _is_possible(self) -> bool:
        if self.relay:
            return self.kind in _REQUESTS
        return self.outcome in _OUTCOMES.get(self.kind, (Outcome.REFUSED,) if self.kind in _REQUESTS else ())


def complaint(host: Host, what: str) -> Event:
    return Event(
        None, Kind.ALARM, Outcome.ALARM, f"the host {host.name} {what}", decided_by=f"host {host.name}"
    )
