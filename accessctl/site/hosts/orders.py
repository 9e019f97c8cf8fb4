"""Unlocks a host's door from the server. The order is good for a few seconds, and is given out only once."""

import time
from datetime import UTC, datetime
from typing import Any

from accessctl.actor import Actor, Role
from accessctl.errors import NotFoundError, UnavailableError
from accessctl.hardware import timekeeping
from accessctl.site import audit
from accessctl.site.doors.remote import ANSWER_TIMEOUT, ORDER_TIMEOUT, POLL_SECONDS
from accessctl.site.hosts import registry
from accessctl.site.site import Site
from accessctl.store import events, unlock_orders
from accessctl.store.events import Event, Outcome
from accessctl.store.hosts import arrivals, exchange
from accessctl.store.schema import new_id
from accessctl.store.unlock_orders import UnlockOrder


def unlock(site: Site, actor: Actor, door: str, given_at: float | None = None) -> Event:
    """Have the door's host decide on an order given at this monotonic time, and wait for the lock."""
    deadline = (time.monotonic() if given_at is None else given_at) + ORDER_TIMEOUT
    actor.require(Role.ADMIN, "Unlocking")
    if not (host := registry.door_hosts(site).get(door)):
        raise NotFoundError("No host has that door.")
    order_id = new_id()
    with site.db.write() as connection:
        exchange.add_order(connection, order_id, host.id, door, actor.name, deadline - time.monotonic())
        audit.record(connection, actor, "asked to unlock a door", detail=f"{door}: sent to {host.name}")
    try:
        while time.monotonic() < deadline and _is_waiting(site, order_id):
            time.sleep(POLL_SECONDS)
    finally:
        was_withdrawn = _is_waiting(site, order_id) and _withdraw(site, order_id)
    if was_withdrawn:
        raise UnavailableError(
            f"Not unlocked: the host {host.name} did not take the order in time, so it was withdrawn."
        )
    if event := _await_answer(site, host.id, order_id):
        return event
    raise UnavailableError(
        f"No answer came from the host {host.name}, so it is not known whether the door was unlocked. "
        "The order can no longer unlock it. If it did, the log will show that once the host's events arrive."
    )


def hand_over(site: Site, orders: list[dict[str, Any]], asked_at: float) -> None:
    """The host's part: leave the orders for its doors, as a command on that machine would.

    The server counted ``seconds_left`` at some moment after the uptime ``asked_at``. So the deadline
    can only be early, however long the answer took and whatever the two machines' clocks show.
    """
    counted_from, now = time.monotonic() - (timekeeping.uptime() - asked_at), datetime.now(UTC)
    with site.db.write() as connection:
        for order in orders:
            deadline = counted_from + order["seconds_left"]
            local = UnlockOrder(
                order["id"], order["door"], order["actor"], now, timekeeping.boot_id(), deadline
            )
            unlock_orders.add(connection, local)


def _is_waiting(site: Site, order_id: str) -> bool:
    with site.db.read() as connection:
        return exchange.is_waiting(connection, order_id)


def _withdraw(site: Site, order_id: str) -> bool:
    with site.db.write() as connection:
        return exchange.withdraw_order(connection, order_id)


def _await_answer(site: Site, host_id: str, order_id: str) -> Event | None:
    event, give_up = None, time.monotonic() + ANSWER_TIMEOUT
    while time.monotonic() < give_up and (event is None or event.outcome is Outcome.UNCONFIRMED):
        time.sleep(POLL_SECONDS)
        with site.db.read() as connection:
            number = arrivals.number_of(connection, host_id, order_id)
            event = events.get(connection, number) if number else None
    return event
