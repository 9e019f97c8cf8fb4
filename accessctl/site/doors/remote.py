"""Unlocking from another process. The order passes through the database, and is good for a few seconds."""

import math
import time
from datetime import UTC, datetime

from accessctl.actor import Actor, Role
from accessctl.errors import UnavailableError, UserError
from accessctl.hardware import timekeeping
from accessctl.policy.request import AccessRequest, Way
from accessctl.site import log
from accessctl.site.site import Site
from accessctl.store import unlock_orders
from accessctl.store.events import Event, Outcome, Relay
from accessctl.store.schema import new_id
from accessctl.store.unlock_orders import UnlockOrder

ORDER_TIMEOUT = 5.0
"""An order that the service has not decided within this many seconds of its command opens nothing."""
REASON = "asked to unlock"

ANSWER_TIMEOUT = 12.0
POLL_SECONDS = 0.05
_FAILURES = {
    Relay.ORDERED: "The lock was told to unlock, but no answer is on record.",
    Relay.FAILED: "The relay did not confirm the unlock.",
    Relay.CANCELLED: "Not unlocked: the door was told to lock before the order went out.",
    Relay.SHADOW: "Not unlocked: in shadow mode nothing unlocks.",
}


def unlock(site: Site, actor: Actor, door: str, given_at: float | None = None) -> Event:
    """Have the running service decide on an order given at this monotonic time, and wait for the lock."""
    deadline = (time.monotonic() if given_at is None else given_at) + ORDER_TIMEOUT
    actor.require(Role.ADMIN, "Unlocking")
    site.check_door(door)
    if door not in site.own_door_ids:
        from accessctl.site.hosts import orders

        return orders.unlock(site, actor, door, given_at)
    order = UnlockOrder(new_id(), door, actor.name, datetime.now(UTC), timekeeping.boot_id(), deadline)
    before = log.newest_number(site)
    with site.db.write() as connection:
        unlock_orders.add(connection, order)
    try:
        while time.monotonic() < deadline and order in _waiting(site, door):
            time.sleep(POLL_SECONDS)
    finally:
        was_withdrawn = order in _waiting(site, door) and _remove(site, order)
    if was_withdrawn:
        raise UnavailableError(
            "Not unlocked: the service did not take the order in time, so it was withdrawn. Is it running?"
        )
    return _outcome(site, order, before)


def take_orders(site: Site, door: str) -> list[AccessRequest]:
    """The service's part. Each order is given out once, with the deadline that its sender set."""
    return [
        AccessRequest(
            door, Way.REMOTE, _deadline_of(order), REASON, actor=Actor(order.actor, Role.ADMIN), id=order.id
        )
        for order in _waiting(site, door)
        if _remove(site, order)
    ]


def check_unlocked(event: Event) -> None:
    """Raise an error that says why an order did not unlock the door, unless it did."""
    if not event.allowed:
        raise UserError(f"Not unlocked: {event.reason}.")
    if event.relay in _FAILURES:
        raise UserError(_FAILURES[event.relay])


def _waiting(site: Site, door: str) -> list[UnlockOrder]:
    with site.db.read() as connection:
        return unlock_orders.waiting(connection, door)


def _remove(site: Site, order: UnlockOrder) -> bool:
    with site.db.write() as connection:
        return unlock_orders.remove(connection, order.id)


def _deadline_of(order: UnlockOrder) -> float:
    """The monotonic clock starts again with each boot, and stands still while the machine sleeps."""
    age = abs((datetime.now(UTC) - order.sent_at).total_seconds())
    return order.deadline if order.boot_id == timekeeping.boot_id() and age <= ORDER_TIMEOUT else -math.inf


def _outcome(site: Site, order: UnlockOrder, before: int) -> Event:
    event, give_up = None, time.monotonic() + ANSWER_TIMEOUT
    while time.monotonic() < give_up and (event is None or event.outcome is Outcome.UNCONFIRMED):
        time.sleep(POLL_SECONDS)
        event = next((entry for entry in log.written_after(site, before) if entry.id == order.id), None)
    if event is None:
        raise UnavailableError("The service took the order and logged no decision. It can no longer unlock.")
    return event
