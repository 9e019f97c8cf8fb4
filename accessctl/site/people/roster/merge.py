"""Previews a roster, and imports exactly what a preview showed."""

import time
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.errors import UserError
from accessctl.site import audit
from accessctl.site.cards import cards
from accessctl.site.people.roster import erased
from accessctl.site.people.roster.holdings import Holdings
from accessctl.site.people.roster.plan import Change, Options, Plan, abridged, make_plan
from accessctl.site.people.roster.sheet import Sheet
from accessctl.site.people.rules import insert_group
from accessctl.site.site import Site
from accessctl.store import facts, roster, rules
from accessctl.store.roster import Record
from accessctl.store.schema import new_id

_BATCH = 250
"""Doors wait while a batch is written."""
_PROGRESS = "unfinished_import"
_PERSONAL = ("name", "member ID", "email", "new card")
"""The audit log says that these changed but not to what, since an erasure could not reach them there."""


def preview(site: Site, actor: Actor, sheet: Sheet, options: Options | None = None) -> Plan:
    """A sync token's preview is audited, since it shows records that the token can see in no other way."""
    plan = _plan(site, actor, sheet, options)
    if actor.role is Role.SYNC:
        audit.note(site, actor, "previewed a roster", detail=plan.summary)
    return plan


def apply(
    site: Site, actor: Actor, sheet: Sheet, options: Options | None = None, previewed: str | None = None
) -> Plan:
    """Changes nothing if ``previewed`` is given, and is not the fingerprint of what it would do."""
    plan = _plan(site, actor, sheet, options)
    if plan.problems or previewed not in (None, plan.fingerprint):
        # The refusal may name people, as a preview does.
        audit.note(site, actor, "sent a roster that was refused", detail=plan.summary)
    check_previewed(plan, previewed)
    carry_out(site, actor, plan)
    return plan


def unfinished(site: Site) -> str | None:
    """How far the latest import has got, if it is still running or was cut short."""
    with site.db.read() as connection:
        return facts.get(connection, _PROGRESS)


def check_previewed(plan: Plan, fingerprint: str | None) -> None:
    if not plan.problems and fingerprint is not None and fingerprint != plan.fingerprint:
        raise UserError(
            "Nothing was imported, because the roster or the records have changed since the preview."
        )


def carry_out(site: Site, actor: Actor, plan: Plan) -> None:
    """Changes nothing if the plan has a problem.

    A large one is written in batches, with each person whole, and those who lose access first.
    If that is cut short, importing the roster again finishes it.
    """
    actor.require(Role.SYNC)
    if plan.problems:
        raise UserError("\n".join(["Nothing was imported.", *abridged(plan.problems)]))
    changes = _with_ids([change for change in plan.changes if change.action != "keep"])
    # In the order of ids, a batch touches few pages of each index.
    changes.sort(key=lambda change: (not change.after.has_left, not change.before, change.after.id))
    done, total = 0, len(changes)
    try:
        with site.db.write() as connection:
            _check_unchanged(connection, changes[:_BATCH], plan.new_groups)
            group_ids = {key: insert_group(connection, actor, name) for key, name in plan.new_groups.items()}
            erased.note_import(connection, plan.erased)
            if total > _BATCH:
                audit.record(connection, actor, "began to import a roster", detail=plan.summary)
            _write(connection, actor, changes[:_BATCH], group_ids)
            _note_progress(connection, actor, plan, _BATCH, total)
        for done in range(_BATCH, total, _BATCH):
            time.sleep(0.002)  # Gives a waiting door its turn to write.
            with site.db.write() as connection:
                _check_unchanged(connection, changes[done : done + _BATCH], plan.new_groups)
                _write(connection, actor, changes[done : done + _BATCH], group_ids)
                _note_progress(connection, actor, plan, done + _BATCH, total)
    except (UserError, KeyboardInterrupt) as error:
        kind = type(error) if isinstance(error, UserError) else UserError
        result = f"Only {done:,} of the {total:,} changes were imported" if done else "Nothing was imported"
        raise kind(f"{result}. {str(error) or 'It was interrupted.'} Import the roster again.") from None


def _plan(site: Site, actor: Actor, sheet: Sheet, options: Options | None) -> Plan:
    actor.require(Role.SYNC)
    with site.db.read() as connection:
        held = Holdings.read(connection)
    return make_plan(sheet, held, options or Options())


def _note_progress(connection: Connection, actor: Actor, plan: Plan, done: int, total: int) -> None:
    """In the batch's own transaction, so that it is true after a power cut too."""
    if done < total:
        facts.put(connection, _PROGRESS, f"{done:,} of its {total:,} changes")
    else:
        facts.delete(connection, _PROGRESS)
        audit.record(connection, actor, "imported a roster", detail=plan.summary)


def _with_ids(changes: Sequence[Change]) -> list[Change]:
    """New people's ids rise with their lines, since a roster is usually in the order of another index."""
    ids = iter(sorted(new_id() for change in changes if not change.before))
    return [
        one
        if one.before
        else Change(one.action, one.line, None, Record(next(ids), *one.after[1:]), one.new_cards, [])
        for one in changes
    ]


def _check_unchanged(
    connection: Connection, changes: Sequence[Change], new_groups: Mapping[str, str]
) -> None:
    """An admin or another import may have written since the plan was made."""
    expected = {change.before.id: change.before for change in changes if change.before}
    newcomers = [
        one.after for one in changes if not one.before or one.before.member_id != one.after.member_id
    ]
    groups = {*new_groups, *rules.group_ids(connection)}
    if (
        {record.id: record for record in roster.records(connection, expected)} != expected
        or roster.is_any_taken(connection, newcomers)
        or not all(change.after.group_ids <= groups for change in changes)
    ):
        raise UserError("Somebody changed the records meanwhile.")


def _write(
    connection: Connection, actor: Actor, changes: Sequence[Change], new_group_ids: Mapping[str, str]
) -> None:
    def as_stored(record: Record) -> Record:
        group_ids = frozenset(new_group_ids.get(group, group) for group in record.group_ids)
        return record if group_ids == record.group_ids else record._replace(group_ids=group_ids)

    stored = [(change, as_stored(change.after)) for change in changes]
    roster.add_all(connection, [after for change, after in stored if not change.before])
    roster.update_all(connection, [(change.before, after) for change, after in stored if change.before])
    cards.give_in_bulk(
        connection, actor, [(after.id, card) for one, after in stored for card in one.new_cards]
    )
    details = {change.before.id: _for_audit(change) for change in changes if change.before}
    audit.record_each(connection, actor, "changed by a roster", details)


def _for_audit(change: Change) -> str:
    said = [one.field if one.field in _PERSONAL else str(one) for one in change.differences]
    return "; ".join(said) + ", being missing from it" * (change.action == "lapse")
