"""Queries on a host's copy: making its tables agree with rows from the server, and erasing from it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from functools import cache
from typing import Any

from sqlalchemy import (
    Connection,
    Date,
    Select,
    String,
    Table,
    Time,
    bindparam,
    exists,
    func,
    literal_column,
    select,
)

from accessctl.store import faces as face_queries
from accessctl.store import scrubbing
from accessctl.store.credential_schema import cards, pass_doors, passes, unknown_cards, visitors
from accessctl.store.host_schema import wanted_templates
from accessctl.store.schema import (
    Utc,
    doors,
    events,
    faces,
    groups,
    holidays,
    memberships,
    names,
    nearest_members,
    people,
    pictures,
    rules,
    templates,
)

Row = dict[str, Any]

_BATCH = 5000
"""Fewer than the parameters that one statement may have."""
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)
_PARSERS: dict[type, Callable[[str], object]] = {
    Date: date.fromisoformat,
    Time: time.fromisoformat,
    Utc: lambda text: datetime.fromisoformat(text).replace(tzinfo=UTC),
}


@dataclass(frozen=True)
class Copied:
    """A table that hosts copy."""

    table: Table
    subject: str | None = None
    """The column that names the person or pass whose row it is. Without one, the table comes whole."""
    blanks: Row = field(default_factory=dict)
    """For the columns that the server withholds, and that cannot be null."""


COPIED = (
    Copied(doors, blanks={"is_configured": True}),
    Copied(groups, blanks={"name": ""}),
    Copied(rules),
    Copied(holidays, blanks={"name": ""}),
    Copied(people, "id", {"created_at": _NEVER}),
    Copied(names, "person_id", {"key": ""}),
    Copied(memberships, "person_id"),
    Copied(cards, "person_id", {"created_at": _NEVER}),
    Copied(faces, "person_id", {"portrait": b""}),
    Copied(passes, "id", {"made_by": "", "created_at": _NEVER}),
    Copied(visitors, "pass_id"),
    Copied(pass_doors, "pass_id"),
)
"""Each comes after those that it refers to."""

_REFERRED_TO = (groups, people, faces, passes)
"""Their rows are changed in place. A changed row of any other table is deleted and written anew."""

_IN_THE_LOG = exists().where(events.c.person_id == people.c.id) | exists().where(
    nearest_members.c.person_id == people.c.id
)
_IDS = bindparam("ids", expanding=True, type_=String)
_LOGGED = select(people.c.id).where(_IN_THE_LOG, people.c.id.in_(_IDS))
_NAMELESS = ~exists().where(names.c.person_id == people.c.id)
_BARE = {"suspended": True} | dict.fromkeys(
    (
        "lapsed_at",
        "valid_from",
        "valid_from_time",
        "valid_until",
        "valid_until_time",
        "pin_number",
        "pin_hash",
    )
)


@dataclass(slots=True)
class _Difference:
    table: Table
    gone: list[Row]
    changed: list[Row]
    new: list[Row]


Differences = dict[Table, _Difference]


def compare(
    connection: Connection, rows: Mapping[str, list[Row] | None], subjects: Sequence[str] | None
) -> Differences:
    """What would make these the only rows of these people and passes, or with None of all.

    Tables that ``rows`` does not name are left alone. This is the slow half, and it keeps no door waiting.
    """
    return {
        one.table: _compare(connection, one, _parsed(one.table, rows[one.table.name]), subjects)
        for one in COPIED
        if one.table.name in rows
    }


def apply(connection: Connection, differences: Differences) -> bool:
    """True if anything personal was deleted."""
    if people in differences:
        _keep_logged_ids(connection, differences[people])
    for difference in reversed(differences.values()):
        _delete(connection, difference)
    for difference in differences.values():
        _write(connection, difference)
    if of_faces := differences.get(faces):
        _follow_faces(connection, of_faces)
    personal = [one for one in (names, cards, visitors) if one in differences and differences[one].gone]
    for table in personal:
        scrubbing.rewrite(connection, table)
    return bool(personal or (of_faces and of_faces.gone))


def wanted_faces(connection: Connection, limit: int) -> dict[str, str]:
    """The owners of the faces whose templates are yet to be fetched, by face. A person's come together."""
    query = select(faces.c.id, faces.c.person_id).join_from(wanted_templates, faces)
    rows = connection.execute(query.order_by(literal_column("wanted_templates.rowid")).limit(limit))
    return {row.id: row.person_id for row in rows}


def count_wanted(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(wanted_templates)).scalar_one()


def store_templates(
    connection: Connection, version: str, by_face: Mapping[str, bytes], owners: Mapping[str, str]
) -> None:
    for table in (templates, wanted_templates):
        connection.execute(table.delete().where(table.c.face_id.in_(by_face)))
    rows = [{"face_id": face_id, "version": version, "template": data} for face_id, data in by_face.items()]
    connection.execute(templates.insert(), rows)
    face_queries.note_changes(connection, {owners[face_id] for face_id in by_face})


def bare_ids(connection: Connection) -> list[str]:
    """The people of whom only the id is left, because the log names them."""
    return list(connection.scalars(select(people.c.id).where(_NAMELESS)))


def erase(connection: Connection, person_ids: Sequence[str]) -> None:
    """Any picture of somebody who was not recognized may be of them, and any unknown card may be theirs."""
    for batch in _batches(person_ids):
        connection.execute(people.delete().where(people.c.id.in_(batch)))
    connection.execute(pictures.delete().where(pictures.c.person_id.is_(None)))
    connection.execute(unknown_cards.delete())
    scrubbing.rewrite(connection, unknown_cards)


def delete_unused_ids(connection: Connection) -> None:
    connection.execute(people.delete().where(_NAMELESS, ~_IN_THE_LOG))


def _parsed(table: Table, rows: list[Row] | None) -> list[Row]:
    parsers = {
        column.name: _PARSERS[type(column.type)] for column in table.c if type(column.type) in _PARSERS
    }
    return [
        row | {name: parse(row[name]) for name, parse in parsers.items() if row.get(name)}
        for row in rows or ()
    ]


def _keep_logged_ids(connection: Connection, difference: _Difference) -> None:
    """Somebody who has lost their access may be in unsent events, which must still say who it was."""
    logged = {row.id for row in _among(connection, _LOGGED, [row["id"] for row in difference.gone])}
    difference.gone = [row for row in difference.gone if row["id"] not in logged]
    difference.changed += [{"id": person_id, **_BARE} for person_id in logged]


def _compare(
    connection: Connection, copied: Copied, wanted: list[Row], subjects: Sequence[str] | None
) -> _Difference:
    table, subject = copied.table, copied.subject
    key = table.primary_key.columns.keys()
    columns = tuple(dict.fromkeys([*key, *(wanted[0] if wanted else ()), *filter(None, [subject])]))
    if subject and subjects is not None:
        found = _among(connection, _query(table, columns, subject), subjects)
    else:
        found = list(connection.execute(_query(table, columns, None)))
    held = {row[: len(key)]: dict(zip(columns, row, strict=True)) for row in found}
    changed, new = [], []
    for row in wanted:
        if (old := held.pop(tuple(row[name] for name in key), None)) is None:
            new.append(copied.blanks | row)
        elif old != row:
            changed.append(row if table in _REFERRED_TO else copied.blanks | row)
    return _Difference(table, list(held.values()), changed, new)


@cache
def _query(table: Table, columns: Sequence[str], subject: str | None) -> Select[*tuple[Any, ...]]:
    """Making a query takes longer than running it."""
    query = select(*(table.c[name] for name in columns))
    return query.where(table.c[subject].in_(_IDS)) if subject else query


def _among(connection: Connection, query: Select[*tuple[Any, ...]], ids: Sequence[str]) -> list[Any]:
    return [row for batch in _batches(ids) for row in connection.execute(query, {"ids": batch})]


def _delete(connection: Connection, difference: _Difference) -> None:
    table = difference.table
    if rows := difference.gone + ([] if table in _REFERRED_TO else difference.changed):
        connection.execute(table.delete().where(*_by_key(table)), [_key_of(table, row) for row in rows])


def _write(connection: Connection, difference: _Difference) -> None:
    table, changed, new = difference.table, difference.changed, difference.new
    if table not in _REFERRED_TO:
        new = changed + new
    elif changed:
        update, keys = table.update().where(*_by_key(table)), [_key_of(table, row) for row in changed]
        # A PIN's number may have passed from one of these rows to another.
        if "pin_number" in table.c and len(changed) > 1:
            connection.execute(update.values(pin_number=None), keys)
        # Setting a key, even to itself, makes SQLite look through every table that refers to it.
        values = [{name: row[name] for name in row if not table.c[name].primary_key} for row in changed]
        connection.execute(update, [key | own for key, own in zip(keys, values, strict=True)])
    if new:
        connection.execute(table.insert(), new)


def _follow_faces(connection: Connection, difference: _Difference) -> None:
    """A changed template stays in use until its successor has come."""
    face_queries.note_changes(connection, {row["person_id"] for row in difference.gone})
    if rows := sorted(difference.new + difference.changed, key=lambda row: row["person_id"]):
        insert = wanted_templates.insert().prefix_with("OR IGNORE")
        connection.execute(insert, [{"face_id": row["id"]} for row in rows])


def _by_key(table: Table) -> list[Any]:
    return [column == bindparam(f"of_{column.name}") for column in table.primary_key]


def _key_of(table: Table, row: Row) -> Row:
    return {f"of_{column.name}": row[column.name] for column in table.primary_key}


def _batches(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
