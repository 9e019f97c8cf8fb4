"""Visitor passes. A pass opens its doors in its time, and its holder is not a person on record."""

import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from itertools import count
from typing import Any

from sqlalchemy import Connection

from accessctl.actor import SERVICE, Actor, Role
from accessctl.config.hours import Hours
from accessctl.errors import NotFoundError, UserError
from accessctl.site import audit, log
from accessctl.site.doors import profiles, times
from accessctl.site.hashing import hash_secret
from accessctl.site.passes import codes
from accessctl.site.people import erasure
from accessctl.site.people.pins import SECRET_DIGITS
from accessctl.site.site import Site
from accessctl.site.staff.tokens import digest_of
from accessctl.store import events, passes
from accessctl.store.events import Event
from accessctl.store.names import clean_name, name_key
from accessctl.store.passes import Pass as Pass
from accessctl.store.passes import PassKind as PassKind
from accessctl.store.schema import new_id

MAX_LENGTH = timedelta(days=366)
"""A pass lasts no longer than this, and begins no later than this from now."""
MAX_PASSES = 2000
SHORT_ID = 8


class PassState(StrEnum):
    UPCOMING = "upcoming"
    VALID = "valid"
    EXPIRED = "expired"
    REVOKED = "revoked"


@dataclass(frozen=True, slots=True)
class Order:
    """What a new pass is to be. The times are read by ``site.doors.times``."""

    name: str
    doors: Collection[str]
    kind: PassKind
    until: str
    start: str | None = None
    hours: str | None = None


def issue(site: Site, actor: Actor, order: Order) -> tuple[Pass, str]:
    """The pass, and its PIN or the text of its QR code. This is the only time that it can be read."""
    actor.require(Role.ADMIN, "Making a pass")
    new = _checked(site, actor, order)
    digits = f"{secrets.randbelow(10**SECRET_DIGITS):0{SECRET_DIGITS}}"
    hashed = hash_secret(digits) if new.kind is PassKind.PIN else None
    with site.db.write() as connection:
        if passes.count(connection) >= MAX_PASSES:
            raise UserError(f"A site keeps at most {MAX_PASSES:,} passes. Erase some that have ended.")
        if hashed:
            taken = passes.pin_numbers(connection)
            number = next(number for number in count(1) if number not in taken)
            code = f"{codes.PIN_PREFIX}{number}{digits}"
            passes.add(connection, new, pin_number=number, pin_hash=hashed)
        else:
            code = codes.new_qr_text()
            passes.add(connection, new, qr_digest=digest_of(code))
        period = " to ".join(times.in_words(moment, site.zone) for moment in (new.starts_at, new.ends_at))
        _audit(connection, actor, "made a pass", new.id, f": {', '.join(new.doors)}, {period}")
    return new, code


def everything(site: Site, actor: Actor) -> list[Pass]:
    """Those that end last come first."""
    actor.require(Role.VIEWER)
    with site.db.read() as connection:
        return passes.all_passes(connection)


def get(site: Site, actor: Actor, pass_id: str) -> Pass:
    actor.require(Role.VIEWER)
    with site.db.read() as connection:
        return _existing(connection, pass_id)


def named(site: Site, actor: Actor, text: str) -> Pass:
    """By the visitor's name, or by the id or its first characters as they are listed."""
    key = name_key(text)
    found = [one for one in everything(site, actor) if key in (name_key(one.name), one.id, one.id[:SHORT_ID])]
    if not found:
        raise NotFoundError("There is no such pass. To see them all, run: accessctl passes list")
    if len(found) > 1:
        choices = ", ".join(f"{one.id[:SHORT_ID]} ({state_of(one)})" for one in found[:10])
        raise UserError(f"{found[0].name} has several passes. Name one by its id: {choices}.")
    return found[0]


def state_of(one: Pass) -> PassState:
    now = datetime.now(UTC)
    if one.revoked_at:
        return PassState.REVOKED
    if now < one.starts_at:
        return PassState.UPCOMING
    return PassState.VALID if now < one.ends_at else PassState.EXPIRED


def as_row(one: Pass) -> dict[str, Any]:
    """The fields that scripts and the API see."""
    return asdict(one) | {"state": state_of(one)}


def visits(site: Site, actor: Actor, pass_id: str, limit: int | None = None) -> list[Event]:
    """Newest first."""
    actor.require(Role.VIEWER)
    with site.db.read() as connection:
        numbers = passes.uses(connection, pass_id, limit)
        return [event for number in numbers if (event := events.get(connection, number))]


def export(site: Site, actor: Actor, pass_id: str) -> dict[str, Any]:
    """All that is held about the visitor."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        one = _existing(connection, pass_id)
        _audit(connection, actor, "exported a pass", pass_id)
    return as_row(one) | {"log": [log.as_row(event, site.zone) for event in visits(site, actor, pass_id)]}


def revoke(site: Site, actor: Actor, pass_id: str) -> None:
    actor.require(Role.ENROLLER)
    with site.db.write() as connection:
        if not _existing(connection, pass_id).revoked_at:
            passes.revoke(connection, pass_id)
            _audit(connection, actor, "revoked a pass", pass_id)


def erase(site: Site, actor: Actor, pass_id: str) -> None:
    """Remove the pass and the visitor's name for good, so that no backup brings them back."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        erasure.note_erased(site, [_existing(connection, pass_id).id])
        passes.delete(connection, [pass_id])
        # Whoever shows a code to the camera is also seen as a stranger.
        events.delete_pictures(connection, of_members=False)
        _audit(connection, actor, "erased a pass", pass_id)
    erasure.clear_traces(site.db)


def delete_ended(site: Site, before: datetime) -> None:
    """The nightly job's part."""
    with site.db.write() as connection:
        if old := passes.ids(connection, ended_before=before):
            passes.delete(connection, old)
            audit.record(connection, SERVICE, "deleted old passes", detail=str(len(old)))


def _existing(connection: Connection, pass_id: str) -> Pass:
    if one := passes.get(connection, pass_id):
        return one
    raise NotFoundError("There is no such pass. It may have been erased.")


def _audit(connection: Connection, actor: Actor, action: str, pass_id: str, more: str = "") -> None:
    """By id and never by name, so that erasure leaves nothing here."""
    audit.record(connection, actor, action, detail=pass_id[:SHORT_ID] + more)


def _checked(site: Site, actor: Actor, order: Order) -> Pass:
    name, now = clean_name(order.name), datetime.now(UTC)
    if not order.doors:
        raise UserError("Choose at least one door.")
    for profile in profiles.of_doors(site, order.doors):
        if order.kind is PassKind.QR and profile.is_described and not profile.has_camera:
            raise UserError(f"{profile.name} has no camera to show a QR code to. Use a PIN.")
    start = times.read_start(order.start, site.zone)
    end = times.read_end(order.until, site.zone, start)
    if end <= max(start, now):
        fault = "has already passed" if end <= now else "is not after the start"
        raise UserError(f"The end, {times.in_words(end, site.zone)}, {fault}.")
    if end - start > MAX_LENGTH or start - now > MAX_LENGTH:
        raise UserError("A pass lasts for a year at most, and begins within a year. Check the years.")
    try:
        hours = str(Hours.parse_typed(order.hours)) if order.hours else None
    except ValueError as error:
        raise UserError(f"The hours cannot be used: {error}.") from None
    return Pass(
        new_id(), name, order.kind, sorted(set(order.doors)), start, end, hours, actor.name, now, None
    )
