"""Tokens for scripts, and the pairing of kiosks. A secret can be read only when it is made."""

import hashlib
import re
import secrets
from datetime import UTC, datetime, timedelta

from accessctl.errors import NotFoundError, UserError
from accessctl.site.site import Site
from accessctl.store import tokens
from accessctl.store.admins import STAFF, Role
from accessctl.store.names import clean_name, name_key
from accessctl.store.schema import new_id
from accessctl.store.tokens import Token

PAIRING_MINUTES = 10

_UNMISTAKABLE = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_secret() -> str:
    return secrets.token_hex(32)


def new_code(groups: int) -> str:
    """A secret to be typed, of about 20 bits a group."""
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(groups))


def digest_of(secret: str) -> str:
    """Random secrets need no slow hash. Case, spaces and dashes do not count, as codes are typed."""
    return hashlib.sha256(re.sub(r"[\s-]", "", secret).upper().encode(errors="replace")).hexdigest()


def all_tokens(site: Site) -> list[Token]:
    with site.db.read() as connection:
        return tokens.all_tokens(connection)


def issue(site: Site, name: str, role: Role) -> str:
    if role not in STAFF:
        raise UserError("A kiosk gets its token by pairing.")
    _add(site, Token(new_id(), clean_name(name), role, datetime.now(UTC)), secret := new_secret())
    return secret


def offer_pairing(site: Site, name: str, door: str) -> str:
    """The code to type on the kiosk."""
    site.check_door(door)
    now = datetime.now(UTC)
    token = Token(new_id(), clean_name(name), Role.KIOSK, now, door, now + timedelta(minutes=PAIRING_MINUTES))
    _add(site, token, code := new_code(2))
    return code


def pair(site: Site, code: str) -> tuple[Token, str]:
    """Trade a pairing code, once, for the kiosk's secret."""
    with site.db.write() as connection:
        token = tokens.with_digest(connection, digest_of(code))
        if not token or not token.pair_by or token.pair_by < datetime.now(UTC):
            raise UserError("That code is wrong, used or too old. Make a new one in the panel.")
        tokens.mark_paired(connection, token.id, digest_of(secret := new_secret()))
    return token, secret


def holder_of(site: Site, secret: str) -> Token | None:
    with site.db.read() as connection:
        token = tokens.with_digest(connection, digest_of(secret))
    return token if token and not token.pair_by else None


def revoke(site: Site, id_or_name: str) -> Token:
    with site.db.write() as connection:
        for token in tokens.all_tokens(connection):
            if id_or_name == token.id or name_key(id_or_name) == name_key(token.name):
                tokens.delete(connection, token.id)
                return token
    raise NotFoundError("There is no such token or kiosk.")


def _add(site: Site, token: Token, secret: str) -> None:
    with site.db.write() as connection:
        for other in tokens.all_tokens(connection):
            if name_key(other.name) == name_key(token.name):
                if not other.pair_by:
                    raise UserError(f"A token or kiosk is already called {other.name}.")
                tokens.delete(connection, other.id)
        tokens.add(connection, token, digest_of(secret))
