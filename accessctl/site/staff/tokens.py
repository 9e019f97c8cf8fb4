"""Tokens for scripts, and the pairing of kiosks. A secret can be read only when it is made."""

import hashlib
import re
import secrets
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.errors import NotFoundError, UserError
from accessctl.site import audit
from accessctl.site.site import Site
from accessctl.store import tokens
from accessctl.store.names import clean_name, name_key
from accessctl.store.schema import new_id
from accessctl.store.tokens import Token as Token

PAIRING_MINUTES = 10

_UNMISTAKABLE = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_secret() -> str:
    return secrets.token_hex(32)


def new_code(groups: int) -> str:
    """A secret for somebody to type, such as ABCD-EFGH. Each group of four holds about 20 bits."""
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(groups))


def digest_of(secret: str) -> str:
    """The hash that is stored in place of a secret.

    A fast hash is enough, because the secrets are random. Letter case, spaces and dashes are ignored, because
    people type the codes.
    """
    return hashlib.sha256(re.sub(r"[\s-]", "", secret).upper().encode(errors="replace")).hexdigest()


def all_tokens(site: Site, actor: Actor) -> list[Token]:
    actor.require(Role.ADMIN)
    with site.db.read() as connection:
        return tokens.all_tokens(connection)


def state_of(site: Site, token: Token) -> str:
    if not token.door:
        return "active"
    if token.door not in site.own_door_ids:
        return "its door is gone"
    if token.pair_by:
        return "its code has expired" if token.pair_by < datetime.now(UTC) else "not paired yet"
    return "paired"


def named(site: Site, name_or_id: str) -> Token:
    with site.db.read() as connection:
        for token in tokens.all_tokens(connection):
            if name_or_id == token.id or name_key(name_or_id) == name_key(token.name):
                return token
    raise NotFoundError("There is no such token or kiosk.")


def issue(site: Site, actor: Actor, name: str, role: Role) -> str:
    """Make an API token, and return its secret."""
    actor.require(Role.ADMIN)
    if role is Role.KIOSK:
        raise UserError("A kiosk gets its token by pairing.")
    token = Token(new_id(), clean_name(name), role, datetime.now(UTC), made_by=actor.admin_id)
    with site.db.write() as connection:
        _add(connection, token, secret := new_secret())
        audit.record(connection, actor, "made an API token", detail=f"{token.name}, as {role}")
    return secret


def offer_pairing(site: Site, actor: Actor, name: str, door: str) -> str:
    """Make a pairing code, and return it. Whoever types it on a kiosk in time pairs that kiosk."""
    actor.require(Role.ADMIN)
    site.check_own_door(door)
    now = datetime.now(UTC)
    pair_by = now + timedelta(minutes=PAIRING_MINUTES)
    token = Token(new_id(), clean_name(name), Role.KIOSK, now, door, pair_by, actor.admin_id)
    with site.db.write() as connection:
        _add(connection, token, code := new_code(2))
        audit.record(connection, actor, "made a pairing code", detail=token.name)
    return code


def pair(site: Site, code: str) -> str:
    """Trade a pairing code, once, for the kiosk's secret."""
    with site.db.write() as connection:
        token = tokens.with_digest(connection, digest_of(code))
        if not token or not token.pair_by or token.pair_by < datetime.now(UTC):
            raise UserError("That code is wrong, used or too old. Make a new one in the panel.")
        tokens.mark_paired(connection, token.id, digest_of(secret := new_secret()))
        audit.record(
            connection, Actor(token.name, token.role), "was paired as a kiosk", detail=token.door or ""
        )
    return secret


def holder_of(site: Site, secret: str) -> Token | None:
    """The token that has this secret. A pairing code does not count as one."""
    with site.db.read() as connection:
        token = tokens.with_digest(connection, digest_of(secret))
    return token if token and not token.pair_by else None


def revoke(site: Site, actor: Actor, token_id: str) -> None:
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        token = next((token for token in tokens.all_tokens(connection) if token.id == token_id), None)
        if not token:
            raise NotFoundError("There is no such token or kiosk.")
        _revoke(connection, actor, token)


def revoke_made_by(connection: Connection, actor: Actor, admin_id: str, beyond: Role | None = None) -> None:
    """Revoke an admin's tokens and pairing codes, or only those that the role ``beyond`` could not use.

    A paired kiosk stays, since nobody ever saw its secret.
    """
    for token in tokens.all_tokens(connection):
        needs = Role.ADMIN if token.pair_by else token.role
        if token.made_by == admin_id and needs is not Role.KIOSK and not (beyond and beyond.includes(needs)):
            _revoke(connection, actor, token)


def _revoke(connection: Connection, actor: Actor, token: Token) -> None:
    tokens.delete(connection, token.id)
    audit.record(connection, actor, "revoked a token", detail=token.name)


def _add(connection: Connection, token: Token, secret: str) -> None:
    """Store the token. It replaces an unused pairing code of the same name."""
    for other in tokens.all_tokens(connection):
        if name_key(other.name) == name_key(token.name):
            if not other.pair_by:
                raise UserError(f"A token or kiosk is already called {other.name}.")
            tokens.delete(connection, other.id)
    tokens.add(connection, token, digest_of(secret))
