"""Decides each access request on the records as they are, and logs it in the same transaction."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from accessctl.policy import decision as policy
from accessctl.policy.decision import Decision
from accessctl.policy.records import Records
from accessctl.policy.request import AccessRequest, Way
from accessctl.site import audit, log
from accessctl.site.doors import clock
from accessctl.site.hosts import lease
from accessctl.site.site import Site
from accessctl.store import cards, doors, events, passes, people, rules
from accessctl.store.events import Event, Kind, Outcome, Relay
from accessctl.visits.verdict import Verdict

MAX_PICTURES = 500

_DECIDED_BY = {Way.PIN: "PIN", Way.CARD: "card", Way.PASS: "pass"}

logger = logging.getLogger(__name__)


def request_of(door: str, verdict: Verdict, deadline: float) -> AccessRequest:
    """What a visit asks for."""
    return AccessRequest(door, Way.FACE, deadline, str(verdict.reason), verdict.person, verdict.passed)


def decide(
    site: Site,
    request: AccessRequest,
    verdict: Verdict | None = None,
    portrait: Callable[[], bytes] | None = None,
) -> Event:
    """The lock may move if what comes back has ``Relay.ORDERED``; by then it is on disk.

    ``verdict`` is the camera's evidence, which is logged with the decision. ``portrait`` is called only if a
    picture is to be kept.
    """
    with site.db.write() as connection:
        records, decision = _consult(site, connection, request)
        event = log.append(site, connection, _event(connection, request, decision, verdict))
        if request.unknown_card:
            cards.add_unknown(connection, event, request.unknown_card)
        if request.actor:
            answer = f"refused ({decision.reason})" if not decision.allowed else "allowed"
            detail = f"{request.door}: {answer}{' in shadow mode' * decision.is_shadow}"
            audit.record(connection, request.actor, "asked to unlock a door", detail=detail)
        if portrait and _keeps_picture(site, event):
            events.add_picture(connection, event, portrait())
            events.keep_newest_pictures(connection, MAX_PICTURES)
    _explain(request, records, decision)
    return event


def rehearse(site: Site, request: AccessRequest, verdict: Verdict | None = None) -> Event:
    """What ``decide`` would say now, with nothing written."""
    with site.db.read() as connection:
        records, decision = _consult(site, connection, request)
        event = _event(connection, request, decision, verdict)
    _explain(request, records, decision)
    return event


def would_unlock(site: Site, request: AccessRequest) -> bool:
    with site.db.read() as connection:
        return _consult(site, connection, request)[1].unlocks


def note_answer(site: Site, event: Event) -> None:
    """Store what the lock did about a decision."""
    with site.db.write() as connection:
        events.update(connection, event.number, relay=event.relay, outcome=event.outcome)


def note_opened(site: Site, event: Event) -> None:
    """Store that the contact saw the door open on this grant."""
    with site.db.write() as connection:
        events.update(connection, event.number, opened=True)


def _consult(site: Site, connection: Connection, request: AccessRequest) -> tuple[Records, Decision]:
    door, now, standing = doors.get(connection, request.door), clock.now(site, connection), None
    if person := request.person_id and people.get(connection, request.person_id):
        permits = rules.permits(connection, person.id, door.id, bool(door.shares_rules))
        standing = person.standing(permits)
    days = (now.local.date() - timedelta(days=1), now.local.date())
    holidays = [day for day in days if rules.is_holiday(connection, day)]
    hold_open = site.settings.doors[door.id].hold_open if request.way is Way.HOLD_OPEN else ()
    records = Records(door.mode, standing, holidays, hold_open, door.open_until)
    if site.is_host and lease.fault_in(site, connection, door.id):
        records = replace(records, is_out_of_date=True)
    if request.card_id and standing:
        card = cards.get(connection, request.card_id)
        records = replace(records, is_revoked=card is None or card.revoked_at is not None)
    if request.pass_id and (held := passes.get(connection, request.pass_id)):
        records = replace(records, pass_terms=held.terms, is_revoked=held.revoked_at is not None)
    return records, policy.decide(request, records, now)


def _event(
    connection: Connection, request: AccessRequest, decision: Decision, verdict: Verdict | None
) -> Event:
    person = people.get(connection, request.person_id) if request.person_id else None
    event = Event(
        request.door,
        Kind(request.way),
        Outcome.REFUSED,
        str(decision.reason),
        person.id if person else None,
        recognized=request.person_id is not None,
        decided_by=_DECIDED_BY.get(request.way, ""),
        person=person.name if person else None,
        actor=request.actor.name if request.actor else None,
    )
    if request.id:
        event = replace(event, id=request.id)
    if request.pass_id and (held := passes.get(connection, request.pass_id)):
        event = replace(event, pass_id=held.id, visitor=held.name)
    if verdict:
        event = _with_evidence(connection, event, verdict)
    if not decision.allowed:
        return event
    return event.with_relay(Relay.ORDERED if decision.unlocks else Relay.SHADOW)


def _with_evidence(connection: Connection, event: Event, verdict: Verdict) -> Event:
    nearest = people.get(connection, verdict.candidate) if verdict.candidate and not verdict.person else None
    return replace(
        event,
        score=verdict.score,
        decided_by=verdict.decided_by,
        cover=str(verdict.occlusion),
        seconds=verdict.seconds,
        threshold=verdict.threshold,
        liveness=verdict.liveness,
        face_size=verdict.face_size,
        nearest_id=nearest.id if nearest else None,
        nearest=nearest.name if nearest else None,
    )


def _keeps_picture(site: Site, event: Event) -> bool:
    retention = site.settings.retention
    period = retention.member_picture_days if event.person_id else retention.stranger_picture_hours
    return period > 0 and not event.allowed


def _explain(request: AccessRequest, records: Records, decision: Decision) -> None:
    """For ``--verbose``. Names stay out, because erasure cannot reach the system's journal."""
    answer = f"allowed by the rule: {decision.rule}" if decision.allowed else f"refused: {decision.reason}"
    facts = [f"the door is in {records.mode} mode"]
    if standing := records.standing:
        hours = " and ".join(
            f"{permit.hours}{' with holidays' * permit.on_holidays}" for permit in standing.permits
        )
        facts.append(f"member {(request.person_id or '')[:8]} has these hours here: {hours or 'none'}")
        facts += [f"their first day is {standing.valid_from}"] if standing.valid_from else []
        facts += [f"their last day is {standing.valid_until}"] if standing.valid_until else []
    facts += [f"{day} is a holiday" for day in records.holidays]
    logger.debug("%s: %s request %s (%s)", request.door, request.way, answer, "; ".join(facts))
