"""Adding, changing, testing and removing the places that alerts go to."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.config.alert_kinds import MEANINGS, USUAL_KINDS, AlertKind
from accessctl.errors import NotFoundError, UserError
from accessctl.hardware.deadlines import Caller
from accessctl.site import audit, log
from accessctl.site.alerts import sending
from accessctl.site.site import Site
from accessctl.store import alert_channels
from accessctl.store.alert_channels import Channel as Channel
from accessctl.store.names import clean_name, name_key
from accessctl.store.schema import new_id

MAX_CHANNELS = 20


@dataclass(frozen=True, slots=True)
class ShownChannel:
    """A channel without its address."""

    id: str
    name: str
    service: str
    kinds: list[AlertKind]
    doors: list[str]
    """Empty for every door."""
    with_names: bool
    sent_at: datetime | None
    """When an alert was last delivered to it."""


def shown(site: Site, actor: Actor) -> list[ShownChannel]:
    actor.require(Role.ADMIN)
    return [_shown(channel) for channel in with_addresses(site)]


def with_addresses(site: Site) -> list[Channel]:
    """Every channel with its secret address. Only the service, which sends the alerts, should use this."""
    with site.db.read() as connection:
        return alert_channels.all_channels(connection)


def add(
    site: Site,
    actor: Actor,
    name: str,
    url: str,
    kinds: Collection[AlertKind] = USUAL_KINDS,
    doors: Collection[str] = (),
    with_names: bool = False,
) -> ShownChannel:
    """Add a channel. It gets alerts about what happens from now on, and none about the past."""
    actor.require(Role.ADMIN)
    name, url = clean_name(name), url.strip()
    choice = _kinds(kinds), _doors(site, doors), with_names
    channel = Channel(new_id(), name, url, sending.service_of(url), *choice, log.newest_number(site))
    with site.db.write() as connection:
        others = alert_channels.all_channels(connection)
        if len(others) >= MAX_CHANNELS:
            raise UserError(f"Alerts can go to at most {MAX_CHANNELS} places.")
        if any(name_key(other.name) == name_key(name) for other in others):
            raise UserError(f"Alerts already go to a place called {name}.")
        alert_channels.add(connection, channel)
        audit.record(connection, actor, "added a channel for alerts", detail=_in_words(channel))
    return _shown(channel)


def change(
    site: Site,
    actor: Actor,
    name_or_id: str,
    kinds: Collection[AlertKind] | None = None,
    doors: Collection[str] | None = None,
    with_names: bool | None = None,
) -> ShownChannel:
    """Change which alerts a channel gets from now on. An argument that is left out changes nothing."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        before = _find(connection, name_or_id)
        after = replace(
            before,
            kinds=before.kinds if kinds is None else _kinds(kinds),
            doors=before.doors if doors is None else _doors(site, doors),
            with_names=before.with_names if with_names is None else with_names,
        )
        if after != before:
            alert_channels.update(
                connection, after.id, kinds=after.kinds, doors=after.doors, with_names=after.with_names
            )
            audit.record(connection, actor, "changed a channel for alerts", detail=_in_words(after))
    return _shown(after)


def remove(site: Site, actor: Actor, name_or_id: str) -> None:
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        channel = _find(connection, name_or_id)
        alert_channels.delete(connection, channel.id)
        audit.record(connection, actor, "removed a channel for alerts", detail=channel.name)


def send_test(site: Site, actor: Actor, name_or_id: str) -> None:
    """Sends at once, and raises ``UserError`` with the cause if that fails."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        channel = _find(connection, name_or_id)
        audit.record(connection, actor, "tested a channel for alerts", detail=channel.name)
    body = "\n".join(["Alerts work. You will hear when:", *(f"- {MEANINGS[kind]}" for kind in channel.kinds)])
    try:
        sending.send(channel.url, sending.Message("accessctl: test alert", body, "success"), Caller())
    except UserError as cause:
        raise UserError(f"The test was not delivered: {cause}.") from None


def note_told(site: Site, channel_id: str, up_to: int, has_sent: bool) -> None:
    """Record the last log entry that the channel has dealt with, so that it resumes there after a restart."""
    with site.db.write() as connection:
        sent = {"sent_at": datetime.now(UTC)} if has_sent else {}
        alert_channels.update(connection, channel_id, told_up_to=up_to, **sent)


def _find(connection: Connection, name_or_id: str) -> Channel:
    for channel in alert_channels.all_channels(connection):
        if name_or_id == channel.id or name_key(name_or_id) == name_key(channel.name):
            return channel
    raise NotFoundError("There is no such channel for alerts.")


def _kinds(kinds: Collection[AlertKind]) -> list[AlertKind]:
    if not kinds:
        raise UserError("Choose at least one kind of alert.")
    return [kind for kind in AlertKind if kind in kinds]


def _doors(site: Site, doors: Collection[str]) -> list[str]:
    for door in doors:
        site.check_door(door)
    return sorted(set(doors))


def _in_words(channel: Channel) -> str:
    doors = ", ".join(channel.doors) or "every door"
    return f"{channel.name}: {', '.join(channel.kinds)} at {doors}{', with names' * channel.with_names}"


def _shown(channel: Channel) -> ShownChannel:
    return ShownChannel(*(getattr(channel, field.name) for field in fields(ShownChannel)))
