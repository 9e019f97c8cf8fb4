"""The people who may use the panel, their passwords and their sessions."""

import unicodedata
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from accessctl.errors import NotFoundError, UserError
from accessctl.site.hashing import hash_secret, verify_secret
from accessctl.site.site import Site
from accessctl.site.staff.tokens import digest_of, new_secret
from accessctl.store import admins, facts
from accessctl.store.admins import STAFF, Admin, Role
from accessctl.store.names import clean_name, name_key

SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1000
SESSION_LENGTH = timedelta(hours=12)

_COOKIE_KEY = "cookie_key"


def everybody(site: Site) -> list[Admin]:
    with site.db.read() as connection:
        return admins.everybody(connection)


def named(site: Site, name: str) -> Admin:
    with site.db.read() as connection:
        if admin := admins.named(connection, name):
            return admin
    raise NotFoundError(f"No admin is called {name!r}. To see who is: accessctl admin list")


def add(site: Site, name: str, role: Role, password: str, only_if_first: bool = False) -> Admin:
    name = clean_name(name)
    hashed = _hash_of_good(password, name)
    with site.db.write() as connection:
        if only_if_first and admins.everybody(connection):
            raise UserError("This site is already set up. Sign in instead.")
        if other := admins.named(connection, name):
            raise UserError(f"An admin is already called {other.name}.")
        admin = admins.add(connection, name, _staff(role), hashed)
        _keep_one_admin(connection)
    return admin


def set_password(site: Site, admin_id: str, password: str) -> Admin:
    """Ends all of their sessions."""
    with site.db.read() as connection:
        admin = _existing(connection, admin_id)
    hashed = _hash_of_good(password, admin.name)
    with site.db.write() as connection:
        admins.update(connection, admin_id, password_hash=hashed)
        admins.delete_sessions_of(connection, admin_id)
    return admin


def set_role(site: Site, admin_id: str, role: Role) -> Admin:
    with site.db.write() as connection:
        admins.update(connection, admin_id, role=_staff(role))
        _keep_one_admin(connection)
        return _existing(connection, admin_id)


def remove(site: Site, admin_id: str) -> Admin:
    with site.db.write() as connection:
        admin = _existing(connection, admin_id)
        admins.delete(connection, admin_id)
        _keep_one_admin(connection)
    return admin


def sign_in(site: Site, name: str, password: str) -> str | None:
    """The secret of a new session, if the password is right."""
    with site.db.read() as connection:
        hashed = admins.password_hash(connection, name)
    if not verify_secret(hashed, _normal(password)):
        return None
    with site.db.write() as connection:
        admin = admins.named(connection, name)
        # The password may have been changed while it was being checked.
        if not admin or admins.password_hash(connection, name) != hashed:
            return None
        secret = new_secret()
        admins.add_session(connection, admin.id, digest_of(secret), datetime.now(UTC) + SESSION_LENGTH)
    return secret


def signed_in(site: Site, secret: str) -> Admin | None:
    with site.db.read() as connection:
        return admins.of_session(connection, digest_of(secret))


def sign_out(site: Site, secret: str) -> None:
    with site.db.write() as connection:
        admins.delete_session(connection, digest_of(secret))


def cookie_key(site: Site) -> str:
    """Made once for each site. It signs cookies, which are worthless without a session's own secret."""
    with site.db.write() as connection:
        if not (key := facts.get(connection, _COOKIE_KEY)):
            facts.put(connection, _COOKIE_KEY, key := new_secret())
    return key


def _hash_of_good(password: str, name: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UserError(
            f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters. A few words work well."
        )
    if len(set(password)) < 4 or name_key(password) == name_key(name):
        raise UserError("That password is too easy to guess. A few unrelated words work well.")
    return hash_secret(_normal(password))


def _normal(password: str) -> str:
    """Keyboards differ in how they compose accents."""
    return unicodedata.normalize("NFKC", password)


def _staff(role: Role) -> Role:
    if role not in STAFF:
        raise UserError(f"The roles are: {', '.join(STAFF)}.")
    return role


def _existing(connection: Connection, admin_id: str) -> Admin:
    for admin in admins.everybody(connection):
        if admin.id == admin_id:
            return admin
    raise NotFoundError("There is no such admin.")


def _keep_one_admin(connection: Connection) -> None:
    if not any(admin.role is Role.ADMIN for admin in admins.everybody(connection)):
        raise UserError("Somebody must have the admin role, or nobody could manage this site.")
