"""Queries on the tokens of scripts and kiosks. Only a token's digest is stored."""

from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from accessctl.actor import Role
from accessctl.store.panel_schema import tokens


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    name: str
    role: Role
    created_at: datetime
    door: str | None = None
    """Where a kiosk stands."""
    pair_by: datetime | None = None
    """Set while this is still a pairing code, which is good for nothing but pairing."""
    made_by: str | None = None
    """The id of the admin who made it in the panel."""


_TOKENS = select(*(tokens.c[field.name] for field in fields(Token)))
_WITH_DIGEST = _TOKENS.where(tokens.c.digest == bindparam("digest"))


def all_tokens(connection: Connection) -> list[Token]:
    return [_token(row) for row in connection.execute(_TOKENS.order_by(tokens.c.created_at))]


def with_digest(connection: Connection, digest: str) -> Token | None:
    row = connection.execute(_WITH_DIGEST, {"digest": digest}).first()
    return _token(row) if row else None


def add(connection: Connection, token: Token, digest: str) -> None:
    connection.execute(tokens.insert().values(digest=digest, **asdict(token)))


def mark_paired(connection: Connection, token_id: str, digest: str) -> None:
    connection.execute(tokens.update().where(tokens.c.id == token_id).values(digest=digest, pair_by=None))


def delete(connection: Connection, token_id: str) -> None:
    connection.execute(tokens.delete().where(tokens.c.id == token_id))


def _token(row: Row[*tuple[Any, ...]]) -> Token:
    token_id, name, role, *rest = row
    return Token(token_id, name, Role(role), *rest)
