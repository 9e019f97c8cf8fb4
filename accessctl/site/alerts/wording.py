"""Puts news into the words of one message."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from accessctl.config.alert_kinds import AlertKind
from accessctl.errors import StoreError
from accessctl.site.alerts.outbox import Matter
from accessctl.site.alerts.sending import Message
from accessctl.site.doors import profiles
from accessctl.site.people import people
from accessctl.site.site import Site
from accessctl.store.events import Event, Kind, Outcome

_MAX_TITLE_LENGTH = 100


def compose(site: Site, matters: Sequence[Matter], with_names: bool) -> Message:
    """One message about all these matters.

    Its title gives the most urgent of them. It never names a member, since titles show on a locked phone.
    """
    raised = [event for matter in matters for event in matter.latest if event.outcome is Outcome.ALARM]
    leading = next((matter for matter in matters if matter.raised), matters[0])
    title = _news(site, _worth_telling(leading)[0], with_names=False)
    if len(title) > _MAX_TITLE_LENGTH:
        title = title[: _MAX_TITLE_LENGTH - 1] + "…"
    if len(matters) > 1:
        title += f" (and {len(matters) - 1} more)"
    body = "\n".join(line for matter in matters for line in _lines(site, matter, with_names))
    is_urgent = raised and leading.kind in (AlertKind.FORCED, AlertKind.ATTACK)
    return Message(title, body, "failure" if is_urgent else "warning" if raised else "info")


def _lines(site: Site, matter: Matter, with_names: bool) -> Iterator[str]:
    events = _worth_telling(matter)
    for event in events:
        yield f"{_when(site, event)} {_news(site, event, with_names)}"
    if matter.raised > 1:
        yield f"This alarm was raised {matter.raised:,} times. The log has each."
    elif not matter.raised and matter.untold > len(events):
        yield f"The log has {matter.untold - len(events):,} more like this."


def _worth_telling(matter: Matter) -> list[Event]:
    """The entries to list. For an alarm, these are the last time that it was raised and what followed."""
    events = list(matter.latest)
    starts = [index for index, event in enumerate(events) if event.outcome is Outcome.ALARM]
    return events[starts[-1] :] if starts else events


def _news(site: Site, event: Event, with_names: bool) -> str:
    what = event.reason
    if event.decision:
        what = f"{_who(site, event, with_names)} was {event.decision} ({event.reason})"
    elif event.kind is Kind.INVITATION:
        what = f"{_who(site, event, with_names)} {event.reason}"
    if event.actor:
        what += f", by {event.actor}"
    return f"{profiles.name_of(site, event.door) if event.door else 'accessctl'}: {what}"


def _who(site: Site, event: Event, with_names: bool) -> str:
    """The name is looked up as the message is sent, so that somebody erased meanwhile is not named."""
    if with_names:
        with suppress(StoreError):
            if name := people.name_of(site, event.person_id):
                return name
    return "a member" if event.recognized else "a request" if event.actor else "somebody"


def _when(site: Site, event: Event) -> str:
    local = event.time.astimezone(site.zone)
    is_today = local.date() == datetime.now(site.zone).date()
    return f"{local:%H:%M}" if is_today else f"{local:%Y-%m-%d %H:%M}"
